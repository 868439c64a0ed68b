// A scheduler's stacks, for its thread only. They are carved from slabs, each above a guard page.
//
// A spawn only *reserves* a stack, which is all that can fail. The coroutine takes one when it
// starts, and gets the one that was used last. So a wave of short coroutines touches one stack.
//
// A free stack is *warm* if it still has its memory, and otherwise *cold*. A cold one's addresses
// stay in its slab, which is unmapped once it is all cold: unmapping single stacks would split the
// mapping and run into the limit on their number. That is done only when address space has run out.

#ifndef XRT_COSCHED_INTERNAL_STACKS_H_
#define XRT_COSCHED_INTERNAL_STACKS_H_

#include "xrt/cosched/internal/arena.h"
#include "xrt/platform/internal/base.h"
#include "xrt/wait/internal/list.h"

#define XRT_STACK_DEFAULT ((size_t)128 << 10)
#define XRT_STACK_MAX ((size_t)1 << 30)

// The stacks of one size.
typedef struct xrt_stack_pool {
  xrt_link link;
  size_t size;
  size_t spare;  // Free stacks beyond those that are reserved.
  struct xrt_stack* warm;
  size_t warm_count;
  size_t idle_spare, idle_warm;  // The least that those two counts have been since the last sweep.
  xrt_list used_slabs;           // Those with a cold stack, and another that is not.
  xrt_list cold_slabs;           // Those that are all cold.
  struct xrt_slab* uncarved;     // One with room for more stacks, or NULL.
  xrt_arena* arena;              // For the slabs' descriptions, once there are many.
  size_t mapped;                 // Stacks in all its slabs, carved or not.
} xrt_stack_pool;

typedef struct xrt_stack {
  struct xrt_stack* next;  // While it is free.
  xrt_stack_pool* pool;
  struct xrt_slab* slab;
  char* base;     // NULL once it has been unmapped by itself.
  uint32_t size;  // A little less than the pool's, so that stack tops spread over the cache's sets.
  uint32_t valgrind_id;
} xrt_stack;

// All zeroes is empty.
typedef struct {
  xrt_list pools;
  size_t warm_bytes, spare_bytes;  // Of all the pools.
  size_t recent_size;              // As the last spawn asked for it, or 0.
  xrt_stack_pool* recent_pool;
} xrt_stacks;

// ---- Reserving.

// The pool that serves `size`, if it has a spare stack. Otherwise NULL.
xrt_stack_pool* xrt_stacks_find_spare(xrt_stacks* stacks, size_t size);

XRT_INLINE xrt_stack_pool* stacks_find_spare(xrt_stacks* stacks, size_t size) {
  if (likely(stacks->recent_size == size && stacks->recent_pool->spare)) return stacks->recent_pool;
  return xrt_stacks_find_spare(stacks, size);
}

// Adds a spare stack of `size` bytes, rounded up. Returns its pool, or NULL with the last error
// set.
xrt_stack_pool* xrt_stacks_add_spare(xrt_stacks* stacks, size_t size);

// The pool has a spare stack.
XRT_INLINE void stack_reserve(xrt_stacks* stacks, xrt_stack_pool* pool) {
  pool->idle_spare = min_size(pool->idle_spare, --pool->spare);
  stacks->spare_bytes -= pool->size;
}

// For a reservation that is not needed after all.
XRT_INLINE void stack_unreserve(xrt_stacks* stacks, xrt_stack_pool* pool) {
  pool->spare++;
  stacks->spare_bytes += pool->size;
}

// ---- Taking and returning.

// Turns a reservation into a stack.
xrt_stack* xrt_stack_take(xrt_stacks* stacks, xrt_stack_pool* pool);

// The caller may go on running on `stack` until the next is taken or given back.
XRT_INLINE void stack_keep_warm(xrt_stacks* stacks, xrt_stack* stack) {
  xrt_stack_pool* pool = stack->pool;
  stack->next = pool->warm;
  pool->warm = stack;
  pool->warm_count++;
  stacks->warm_bytes += pool->size;
  stack_unreserve(stacks, pool);
}

// Gives back the memory of a stack that nobody runs on, and then does xrt_stacks_unmap_cold().
void xrt_stack_discard(xrt_stacks* stacks, xrt_stack* stack, size_t bytes);

// ---- Giving back. None of these touches a stack that is in use, or breaks a reservation.

// Unmaps the pool's cold slabs until the spare stacks of all pools take `bytes`.
void xrt_stacks_unmap_cold(xrt_stacks* stacks, xrt_stack_pool* pool, size_t bytes);

// Shrinks the warm stacks and the spare ones to `bytes` each. With 0, and no stack in use or
// reserved, nothing is left to free.
void xrt_stacks_trim(xrt_stacks* stacks, size_t bytes);

// The same, but only by those that have not been needed since the last sweep. Returns whether it
// has kept any for that reason.
bool xrt_stacks_sweep(xrt_stacks* stacks, size_t bytes);

// Unmaps every spare stack.
void xrt_stacks_unmap_spare(xrt_stacks* stacks);

#endif  // XRT_COSCHED_INTERNAL_STACKS_H_
