// A scheduler's stacks, for its thread only. They are carved from slabs, each above a guard page.
//
// A released stack stays warm, memory and all, while there is room in the cache. Otherwise its
// memory is given back and its addresses stay in the slab, which is unmapped once it is all free:
// unmapping single stacks would split the mapping and run into the limit on their number. That is
// done only when address space has run out.

#ifndef XRT_COSCHED_INTERNAL_STACKS_H_
#define XRT_COSCHED_INTERNAL_STACKS_H_

#include "xrt/cosched/internal/arena.h"
#include "xrt/platform/internal/base.h"
#include "xrt/wait/internal/list.h"

#define XRT_STACK_DEFAULT ((size_t)128 << 10)
#define XRT_STACK_MAX ((size_t)1 << 30)
#define XRT_STACK_CACHE (1024 * XRT_STACK_DEFAULT)

// The stacks of one size.
typedef struct xrt_stack_pool {
  xrt_link link;
  size_t size;
  struct xrt_stack* warm;
  xrt_list slabs;    // Those with a free stack.
  xrt_arena* arena;  // For the slabs' descriptions, once there are many.
  size_t mapped;     // Stacks in all its slabs, free or not.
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
  size_t warm_bytes;
} xrt_stacks;

// A stack of `size` bytes, rounded up, or NULL with the last error set.
xrt_stack* xrt_stack_acquire(xrt_stacks* stacks, size_t size);

// Caches `stack` if there is room. The caller may go on running on it until its next acquire.
XRT_INLINE bool stack_keep_warm(xrt_stacks* stacks, xrt_stack* stack) {
  xrt_stack_pool* pool = stack->pool;
  if (stacks->warm_bytes + pool->size > XRT_STACK_CACHE) return false;
  stacks->warm_bytes += pool->size;
  stack->next = pool->warm;
  pool->warm = stack;
  return true;
}

// Gives back the memory of a stack that nobody runs on.
void xrt_stack_discard(xrt_stacks* stacks, xrt_stack* stack);

// Unmaps every stack that is not in use, the cached ones too.
void xrt_stacks_unmap_unused(xrt_stacks* stacks);

// Shrinks the cache to `bytes`. With 0, and no stack in use, nothing is left to free.
void xrt_stacks_trim(xrt_stacks* stacks, size_t bytes);

#endif  // XRT_COSCHED_INTERNAL_STACKS_H_
