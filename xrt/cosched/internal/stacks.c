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
  size_t stride;  // A guard and a stack.
  size_t length;  // In stacks, as are the rest.
  size_t carved;  // Those below this number have their guard.
  size_t holes;   // Those of them that have been unmapped by themselves.
  size_t taken;   // In use or warm.
  xrt_stack* cold;
  xrt_stack stacks[];
} xrt_slab;

static bool is_shortage(int error) { return error == ENOMEM || error == EAGAIN; }

static void fail_to_map(int error) {
  if (is_shortage(error)) {
    fail(XERR_MEMORY, "no stack: out of " XRT_PAGE_RESOURCES);
  } else {
    xrt_set_error(XERR_IO, error, "mapping a stack");
  }
}

// ---- Pools.

static size_t rounded(size_t size) {
  size_t page = xrt_page_size();
  return ((size < MIN_SIZE ? MIN_SIZE : size) + page - 1) / page * page;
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
  if (stacks->recent_pool == pool) stacks->recent_size = 0;
  list_remove(&stacks->pools, &pool->link);
  xrt_arena_leave(&pool->arena);
  xrt_free(pool);
}

static void remove_spares(xrt_stacks* stacks, xrt_stack_pool* pool, size_t count) {
  pool->spare -= count;
  pool->idle_spare -= min_size(pool->idle_spare, count);
  stacks->spare_bytes -= count * pool->size;
}

// ---- Slabs.

// A slab is in the list that its state calls for, so a change goes between these two.
static xrt_list* list_of(xrt_stack_pool* pool, const xrt_slab* slab) {
  return slab->taken ? &pool->used_slabs : &pool->cold_slabs;
}

static void unlist(xrt_stack_pool* pool, xrt_slab* slab) {
  if (slab->cold) list_remove(list_of(pool, slab), &slab->link);
}

static void relist(xrt_stack_pool* pool, xrt_slab* slab) {
  if (slab->cold) list_append(list_of(pool, slab), &slab->link);
}

// The functions with an `error` put the errno value of a failed mapping there, and set the last
// error only when the allocator fails.
static xrt_slab* add_slab(xrt_stack_pool* pool, size_t length, int* error) {
  xrt_arena_chunk* chunk;
  bool is_one_of_many = length == SLAB_STACKS && pool->mapped >= MANY_STACKS;
  xrt_slab* slab = xrt_arena_alloc(&pool->arena, sizeof *slab + length * sizeof(xrt_stack),
                                   is_one_of_many, &chunk, "out of memory for a slab of stacks");
  if (!slab) return NULL;
  size_t stride = xrt_guard_size() + pool->size;
  *slab = (xrt_slab){
      .chunk = chunk, .pages = xrt_pages_map(length * stride), .stride = stride, .length = length};
  if (!slab->pages) {
    *error = errno;
    xrt_arena_free(chunk, slab);
    return NULL;
  }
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
  unlist(pool, slab);
  if (pool->uncarved == slab) pool->uncarved = NULL;
  pool->mapped -= slab->length - slab->holes;
  xrt_arena_free(slab->chunk, slab);
}

static bool carve(xrt_stack_pool* pool, xrt_slab* slab) {
  char* guard = slab->pages + slab->carved * slab->stride;
  size_t guard_size = slab->stride - pool->size;
  if (!xrt_pages_guard(guard, guard_size)) return false;
  char* base = guard + guard_size;
  uintptr_t id = xrt_valgrind_request((uintptr_t[XRT_VALGRIND_WORDS]){
      VALGRIND_STACK_REGISTER, (uintptr_t)base, (uintptr_t)base + pool->size - 1});
  size_t size = pool->size - slab->carved % COLOURS * XRT_CACHE_LINE;
  xrt_stack* stack = &slab->stacks[slab->carved++];
  *stack = (xrt_stack){slab->cold, pool, slab, base, (uint32_t)size, (uint32_t)id};
  unlist(pool, slab);
  slab->cold = stack;
  relist(pool, slab);
  pool->uncarved = slab->carved < slab->length ? slab : NULL;
  return true;
}

// ---- Reserving.

xrt_stack_pool* xrt_stacks_find_spare(xrt_stacks* stacks, size_t size) {
  xrt_stack_pool* pool =
      stacks->recent_size == size ? stacks->recent_pool : find_pool(stacks, rounded(size));
  if (!pool) return NULL;
  stacks->recent_size = size;
  stacks->recent_pool = pool;
  return pool->spare ? pool : NULL;
}

// A new slab doubles the pool, up to `most` stacks, so that a few coroutines take little room.
static bool add_cold(xrt_stack_pool* pool, size_t most, int* error) {
  xrt_slab* slab = pool->uncarved
                       ? pool->uncarved
                       : add_slab(pool, pool->mapped ? min_size(pool->mapped, most) : 1, error);
  if (!slab) return false;
  if (carve(pool, slab)) return true;
  *error = errno;
  if (slab->carved == 0) drop_slab(pool, slab);
  return false;
}

static xrt_stack_pool* add_spare(xrt_stacks* stacks, size_t size, size_t most, int* error) {
  *error = 0;
  xrt_stack_pool* pool = find_pool(stacks, size);
  if (!pool && !(pool = add_pool(stacks, size))) return NULL;
  if (!add_cold(pool, most, error)) {
    drop_pool_if_empty(stacks, pool);
    return NULL;
  }
  stack_unreserve(stacks, pool);
  return pool;
}

xrt_stack_pool* xrt_stacks_add_spare(xrt_stacks* stacks, size_t size) {
  size = rounded(size);
  size_t most = min_size(SLAB_STACKS, 1 + SLAB_BYTES / (xrt_guard_size() + size));
  int error;
  xrt_stack_pool* pool = add_spare(stacks, size, most, &error);
  if (is_shortage(error)) {  // One stack may still fit, in the room of those that we keep.
    xrt_stacks_unmap_spare(stacks);
    pool = add_spare(stacks, size, 1, &error);
  }
  if (error) fail_to_map(error);
  return pool;
}

// ---- Taking and returning.

static xrt_stack* take_warm(xrt_stacks* stacks, xrt_stack_pool* pool) {
  xrt_stack* stack = pool->warm;
  pool->warm = stack->next;
  pool->idle_warm = min_size(pool->idle_warm, --pool->warm_count);
  stacks->warm_bytes -= pool->size;
  return stack;
}

// From a slab that is in use anyway, if there is one.
static xrt_stack* take_cold(xrt_stack_pool* pool) {
  xrt_link* link = pool->used_slabs.last ? pool->used_slabs.last : pool->cold_slabs.last;
  xrt_slab* slab = container_of(link, xrt_slab, link);
  xrt_stack* stack = slab->cold;
  unlist(pool, slab);
  slab->cold = stack->next;
  slab->taken++;
  relist(pool, slab);
  return stack;
}

xrt_stack* xrt_stack_take(xrt_stacks* stacks, xrt_stack_pool* pool) {
  return likely(pool->warm) ? take_warm(stacks, pool) : take_cold(pool);
}

// Unmaps a slab if it is all cold, the spare stacks take more than `bytes`, and its pool is left
// with `needed` of them.
static bool drop_if_surplus(xrt_stacks* stacks, xrt_stack_pool* pool, xrt_slab* slab, size_t bytes,
                            size_t needed) {
  size_t count = slab->carved - slab->holes;
  if (slab->taken || stacks->spare_bytes <= bytes || pool->spare < count + needed) return false;
  remove_spares(stacks, pool, count);
  drop_slab(pool, slab);
  return true;
}

// For a stack that counts as free already. Its slab may go, as above.
static void make_cold(xrt_stacks* stacks, xrt_stack* stack, size_t bytes, size_t needed) {
  xrt_stack_pool* pool = stack->pool;
  xrt_slab* slab = stack->slab;
  unlist(pool, slab);
  stack->next = slab->cold;
  slab->cold = stack;
  slab->taken--;
  relist(pool, slab);
  if (!drop_if_surplus(stacks, pool, slab, bytes, needed))
    xrt_pages_discard(stack->base, pool->size);
}

void xrt_stack_discard(xrt_stacks* stacks, xrt_stack* stack, size_t bytes) {
  xrt_stack_pool* pool = stack->pool;
  stack_unreserve(stacks, pool);
  make_cold(stacks, stack, bytes, 0);
  xrt_stacks_unmap_cold(stacks, pool, bytes);
}

// ---- Giving back.

// Leaves the pool at least `needed` spare stacks, and may free it.
static void unmap_cold(xrt_stacks* stacks, xrt_stack_pool* pool, size_t bytes, size_t needed) {
  for (xrt_link* link; (link = pool->cold_slabs.last);) {
    if (!drop_if_surplus(stacks, pool, container_of(link, xrt_slab, link), bytes, needed)) break;
  }
  drop_pool_if_empty(stacks, pool);
}

void xrt_stacks_unmap_cold(xrt_stacks* stacks, xrt_stack_pool* pool, size_t bytes) {
  unmap_cold(stacks, pool, bytes, 0);
}

static bool trim(xrt_stacks* stacks, size_t bytes, bool only_idle) {
  bool are_any_needed = false;
  for (xrt_link* link = stacks->pools.first; link;) {
    xrt_stack_pool* pool = container_of(link, xrt_stack_pool, link);
    link = link->next;
    size_t needed_warm = only_idle ? pool->warm_count - pool->idle_warm : 0;
    size_t needed_spare = only_idle ? pool->spare - pool->idle_spare : 0;
    while (pool->warm_count > needed_warm && stacks->warm_bytes > bytes) {
      make_cold(stacks, take_warm(stacks, pool), bytes, needed_spare);
    }
    if (only_idle) {
      pool->idle_warm = pool->warm_count;
      pool->idle_spare = pool->spare;
    }
    are_any_needed |= needed_warm || needed_spare;
    unmap_cold(stacks, pool, bytes, needed_spare);
  }
  return are_any_needed && (stacks->warm_bytes > bytes || stacks->spare_bytes > bytes);
}

void xrt_stacks_trim(xrt_stacks* stacks, size_t bytes) { trim(stacks, bytes, false); }

bool xrt_stacks_sweep(xrt_stacks* stacks, size_t bytes) { return trim(stacks, bytes, true); }

// Unmaps the slab's spare stacks one by one.
static void shrink_slab(xrt_stacks* stacks, xrt_stack_pool* pool, xrt_slab* slab) {
  xrt_list* list = list_of(pool, slab);
  while (slab->cold && pool->spare && unmap_stacks(slab, (size_t)(slab->cold - slab->stacks), 1)) {
    tell_valgrind_of_end(slab->cold);
    slab->cold->base = NULL;
    slab->cold = slab->cold->next;
    slab->holes++;
    pool->mapped--;
    remove_spares(stacks, pool, 1);
  }
  if (slab->cold) return;
  list_remove(list, &slab->link);
  if (slab->taken == 0) drop_slab(pool, slab);
}

static void shrink_slabs(xrt_stacks* stacks, xrt_stack_pool* pool, const xrt_list* slabs) {
  for (xrt_link *each = slabs->first, *next; each; each = next) {
    next = each->next;
    shrink_slab(stacks, pool, container_of(each, xrt_slab, link));
  }
}

void xrt_stacks_unmap_spare(xrt_stacks* stacks) {
  xrt_stacks_trim(stacks, 0);
  for (xrt_link* link = stacks->pools.first; link;) {
    xrt_stack_pool* pool = container_of(link, xrt_stack_pool, link);
    link = link->next;
    xrt_slab* last = pool->uncarved;
    if (last && unmap_stacks(last, last->carved, last->length - last->carved)) {
      pool->mapped -= last->length - last->carved;
      last->length = last->carved;
      pool->uncarved = NULL;
    }
    shrink_slabs(stacks, pool, &pool->cold_slabs);
    shrink_slabs(stacks, pool, &pool->used_slabs);
    drop_pool_if_empty(stacks, pool);
  }
}
