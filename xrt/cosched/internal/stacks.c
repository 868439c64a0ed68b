#include "xrt/cosched/internal/stacks.h"

#include <errno.h>

#include "xrt/platform/internal/context.h"
#include "xrt/platform/internal/pages.h"
#include "xrt/wait/internal/alloc.h"
#include "xrt/wait/internal/error.h"

enum { MIN_SIZE = 16 << 10, SLAB_BYTES = 16 << 20, SLAB_STACKS = 64, COLOURS = 16 };
enum { MANY_STACKS = 8192 };
enum { VALGRIND_STACK_REGISTER = 0x1501, VALGRIND_STACK_DEREGISTER = 0x1502 };

typedef struct xrt_slab {
  xrt_link link;
  xrt_arena_chunk* chunk;  // Where this description comes from.
  char* pages;
  size_t stride;    // A guard and a stack.
  size_t length;    // In stacks, as are the rest.
  size_t capacity;  // Those still mapped: fewer if it has holes.
  size_t carved;    // Those below this number have their guard.
  size_t taken;     // In use or warm.
  xrt_stack* cold;
  xrt_stack stacks[];
} xrt_slab;

static bool is_shortage(int error) { return error == ENOMEM || error == EAGAIN; }

static void fail_to_map(int error) {
  if (is_shortage(error)) {
    fail(XERR_MEMORY, "no stack: out of memory, address space or mappings (see vm.max_map_count)");
  } else {
    xrt_set_error(XERR_IO, error, "mapping a stack");
  }
}

static xrt_stack_pool* find_pool(const xrt_stacks* stacks, size_t size) {
  for (xrt_link* link = stacks->pools.last; link; link = link->previous) {
    xrt_stack_pool* pool = container_of(link, xrt_stack_pool, link);
    if (pool->size == size) return pool;
  }
  return NULL;
}

static xrt_stack_pool* add_pool(xrt_stacks* stacks, size_t size) {
  xrt_stack_pool* pool = xrt_alloc(sizeof *pool, "out of memory for a pool of stacks");
  if (!pool) return NULL;
  *pool = (xrt_stack_pool){.size = size};
  list_append(&stacks->pools, &pool->link);
  return pool;
}

static void drop_pool_if_empty(xrt_stacks* stacks, xrt_stack_pool* pool) {
  if (pool->mapped) return;
  list_remove(&stacks->pools, &pool->link);
  xrt_arena_leave(&pool->arena);
  xrt_free(pool);
}

// The functions with an `error` put the errno value of a failed mapping there, and set the last
// error only when the allocator fails.
static xrt_slab* add_slab(xrt_stack_pool* pool, size_t length, int* error) {
  xrt_arena_chunk* chunk;
  bool is_one_of_many = length == SLAB_STACKS && pool->mapped >= MANY_STACKS;
  xrt_slab* slab = xrt_arena_alloc(&pool->arena, sizeof *slab + length * sizeof(xrt_stack),
                                   is_one_of_many, &chunk, "out of memory for a slab of stacks");
  if (!slab) return NULL;
  size_t stride = xrt_page_size() + pool->size;
  *slab = (xrt_slab){.chunk = chunk,
                     .pages = xrt_pages_map(length * stride),
                     .stride = stride,
                     .length = length,
                     .capacity = length};
  if (!slab->pages) {
    *error = errno;
    xrt_arena_free(chunk, slab);
    return NULL;
  }
  list_append(&pool->slabs, &slab->link);
  pool->mapped += length;
  return slab;
}

// Unmapping can fail at the limit on mappings.
static bool unmap_stacks(const xrt_slab* slab, size_t first, size_t count) {
  return xrt_pages_unmap(slab->pages + first * slab->stride, count * slab->stride);
}

static void tell_valgrind_of_end(const xrt_stack* stack) {
  xrt_valgrind_request(
      (uintptr_t[XRT_VALGRIND_WORDS]){VALGRIND_STACK_DEREGISTER, stack->valgrind_id});
}

// Unmaps each run of stacks between the holes, in which others may have mapped something since.
static void drop_slab(xrt_stack_pool* pool, xrt_slab* slab) {
  for (size_t first = 0, end = 0; first < slab->length; first = ++end) {
    for (; end < slab->carved && slab->stacks[end].base; end++) {
      tell_valgrind_of_end(&slab->stacks[end]);
    }
    if (end == slab->carved) end = slab->length;
    if (end > first && !unmap_stacks(slab, first, end - first)) {
      xrt_pages_discard(slab->pages + first * slab->stride, (end - first) * slab->stride);
    }
  }
  list_remove(&pool->slabs, &slab->link);
  pool->mapped -= slab->capacity;
  xrt_arena_free(slab->chunk, slab);
}

// Unmaps the free stacks of a slab that has some, and others in use.
static void shrink_slab(xrt_stack_pool* pool, xrt_slab* slab) {
  size_t unmapped = slab->length - slab->carved;
  if (unmapped && !unmap_stacks(slab, slab->carved, unmapped)) return;
  slab->length = slab->carved;
  for (; slab->cold && unmap_stacks(slab, (size_t)(slab->cold - slab->stacks), 1); unmapped++) {
    tell_valgrind_of_end(slab->cold);
    slab->cold->base = NULL;
    slab->cold = slab->cold->next;
  }
  slab->capacity -= unmapped;
  pool->mapped -= unmapped;
  if (slab->taken == slab->capacity) list_remove(&pool->slabs, &slab->link);
}

static bool carve(xrt_stack_pool* pool, xrt_slab* slab) {
  char* guard = slab->pages + slab->carved * slab->stride;
  size_t guard_size = slab->stride - pool->size;
  if (!xrt_pages_guard(guard, guard_size)) return false;
  char* base = guard + guard_size;
  uintptr_t id = xrt_valgrind_request((uintptr_t[XRT_VALGRIND_WORDS]){
      VALGRIND_STACK_REGISTER, (uintptr_t)base, (uintptr_t)base + pool->size - 1});
  size_t size = pool->size - slab->carved % COLOURS * XRT_CACHE_LINE;
  slab->cold = &slab->stacks[slab->carved++];
  *slab->cold = (xrt_stack){NULL, pool, slab, base, (uint32_t)size, (uint32_t)id};
  return true;
}

// A new slab doubles the pool, up to `most` stacks, so that a few coroutines take little room.
static xrt_stack* take_cold(xrt_stack_pool* pool, size_t most, int* error) {
  xrt_link* link = pool->slabs.last;
  xrt_slab* slab = link ? container_of(link, xrt_slab, link)
                        : add_slab(pool, pool->mapped ? min_size(pool->mapped, most) : 1, error);
  if (!slab) return NULL;
  if (!slab->cold && !carve(pool, slab)) {
    *error = errno;
    if (slab->taken == 0) drop_slab(pool, slab);
    return NULL;
  }
  xrt_stack* stack = slab->cold;
  slab->cold = stack->next;
  if (++slab->taken == slab->capacity) list_remove(&pool->slabs, &slab->link);
  return stack;
}

static xrt_stack* take_warm(xrt_stacks* stacks, xrt_stack_pool* pool) {
  xrt_stack* stack = pool->warm;
  pool->warm = stack->next;
  stacks->warm_bytes -= pool->size;
  return stack;
}

static xrt_stack* take_any(xrt_stacks* stacks, size_t size, size_t most, int* error) {
  *error = 0;
  xrt_stack_pool* pool = find_pool(stacks, size);
  if (!pool && !(pool = add_pool(stacks, size))) return NULL;
  xrt_stack* stack = pool->warm ? take_warm(stacks, pool) : take_cold(pool, most, error);
  drop_pool_if_empty(stacks, pool);
  return stack;
}

static XRT_NOINLINE xrt_stack* acquire_slowly(xrt_stacks* stacks, size_t size) {
  size_t page = xrt_page_size();
  size = ((size < MIN_SIZE ? MIN_SIZE : size) + page - 1) / page * page;
  int error;
  xrt_stack* stack =
      take_any(stacks, size, min_size(SLAB_STACKS, 1 + SLAB_BYTES / (page + size)), &error);
  if (is_shortage(error)) {  // One stack may still fit, in the room of those that we keep.
    xrt_stacks_unmap_unused(stacks);
    stack = take_any(stacks, size, 1, &error);
  }
  if (error) fail_to_map(error);
  return stack;
}

xrt_stack* xrt_stack_acquire(xrt_stacks* stacks, size_t size) {
  xrt_stack_pool* pool = find_pool(stacks, size);
  return likely(pool && pool->warm) ? take_warm(stacks, pool) : acquire_slowly(stacks, size);
}

static void return_to_slab(xrt_stack* stack) {
  xrt_stack_pool* pool = stack->pool;
  xrt_slab* slab = stack->slab;
  if (slab->taken-- == slab->capacity) list_append(&pool->slabs, &slab->link);
  if (slab->taken == 0) {
    drop_slab(pool, slab);
  } else {
    xrt_pages_discard(stack->base, pool->size);
    stack->next = slab->cold;
    slab->cold = stack;
  }
}

void xrt_stack_discard(xrt_stacks* stacks, xrt_stack* stack) {
  xrt_stack_pool* pool = stack->pool;
  return_to_slab(stack);
  drop_pool_if_empty(stacks, pool);
}

void xrt_stacks_trim(xrt_stacks* stacks, size_t bytes) {
  for (xrt_link* link = stacks->pools.first; link && stacks->warm_bytes > bytes;) {
    xrt_stack_pool* pool = container_of(link, xrt_stack_pool, link);
    link = link->next;
    while (pool->warm && stacks->warm_bytes > bytes) return_to_slab(take_warm(stacks, pool));
    drop_pool_if_empty(stacks, pool);
  }
}

void xrt_stacks_unmap_unused(xrt_stacks* stacks) {
  xrt_stacks_trim(stacks, 0);
  for (xrt_link* link = stacks->pools.first; link; link = link->next) {
    xrt_stack_pool* pool = container_of(link, xrt_stack_pool, link);
    for (xrt_link *each = pool->slabs.first, *next; each; each = next) {
      next = each->next;
      shrink_slab(pool, container_of(each, xrt_slab, link));
    }
  }
}
