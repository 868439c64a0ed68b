#define _POSIX_C_SOURCE 200809L

#include "xrt/cosched/internal/stacks.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "xrt/cosched/internal/context.h"
#include "xrt/cosched/internal/pages.h"
#include "xrt/wait/internal/alloc.h"
#include "xrt/wait/internal/error.h"

enum { MIN_SIZE = 16 << 10, SLAB_BYTES = 16 << 20, SLAB_STACKS = 64, COLOURS = 16 };
enum { VALGRIND_STACK_REGISTER = 0x1501, VALGRIND_STACK_DEREGISTER = 0x1502 };

typedef struct xrt_slab {
  xrt_link link;
  char* pages;
  size_t stride;    // A guard and a stack.
  size_t capacity;  // In stacks.
  size_t carved;    // Those below this number have their guard.
  size_t taken;     // In use or warm.
  xrt_stack* cold;
  xrt_stack stacks[];
} xrt_slab;

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

static void fail_to_map(void) {
  if (errno == ENOMEM || errno == EAGAIN) {
    fail(XERR_MEMORY, "no stack: out of memory, or of mappings (see vm.max_map_count)");
  } else {
    xrt_set_error(XERR_IO, errno, "mapping a stack");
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
  if (pool->slab_count) return;
  list_remove(&stacks->pools, &pool->link);
  xrt_free(pool);
}

static xrt_slab* add_slab(xrt_stack_pool* pool) {
  size_t stride = page_size() + pool->size;
  size_t capacity = min_size(SLAB_STACKS, 1 + SLAB_BYTES / stride);
  xrt_slab* slab =
      xrt_alloc(sizeof *slab + capacity * sizeof(xrt_stack), "out of memory for a slab of stacks");
  if (!slab) return NULL;
  *slab =
      (xrt_slab){.pages = xrt_pages_map(capacity * stride), .stride = stride, .capacity = capacity};
  if (!slab->pages) {
    fail_to_map();
    xrt_free(slab);
    return NULL;
  }
  list_append(&pool->slabs, &slab->link);
  pool->slab_count++;
  return slab;
}

static void drop_slab(xrt_stack_pool* pool, xrt_slab* slab) {
  for (size_t i = 0; i < slab->carved; i++) {
    xrt_valgrind_request((uintptr_t[6]){VALGRIND_STACK_DEREGISTER, slab->stacks[i].valgrind_id});
  }
  // At the limit on mappings even unmapping can fail, which must cost no more than addresses.
  size_t size = slab->capacity * slab->stride;
  if (munmap(slab->pages, size) != 0) xrt_pages_forget(slab->pages, size);
  list_remove(&pool->slabs, &slab->link);
  pool->slab_count--;
  xrt_free(slab);
}

static bool carve(xrt_stack_pool* pool, xrt_slab* slab) {
  char* guard = slab->pages + slab->carved * slab->stride;
  size_t guard_size = slab->stride - pool->size;
  if (!xrt_pages_guard(guard, guard_size)) {
    fail_to_map();
    return false;
  }
  char* base = guard + guard_size;
  uintptr_t id = xrt_valgrind_request(
      (uintptr_t[6]){VALGRIND_STACK_REGISTER, (uintptr_t)base, (uintptr_t)base + pool->size - 1});
  size_t size = pool->size - slab->carved % COLOURS * XRT_CACHE_LINE;
  slab->cold = &slab->stacks[slab->carved++];
  *slab->cold = (xrt_stack){NULL, pool, slab, base, (uint32_t)size, (uint32_t)id};
  return true;
}

static xrt_stack* take_cold(xrt_stack_pool* pool) {
  xrt_link* link = pool->slabs.last;
  xrt_slab* slab = link ? container_of(link, xrt_slab, link) : add_slab(pool);
  if (!slab) return NULL;
  if (!slab->cold && !carve(pool, slab)) {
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

static XRT_NOINLINE xrt_stack* acquire_slowly(xrt_stacks* stacks, size_t size) {
  size_t page = page_size();
  size = ((size < MIN_SIZE ? MIN_SIZE : size) + page - 1) / page * page;
  xrt_stack_pool* pool = find_pool(stacks, size);
  if (!pool && !(pool = add_pool(stacks, size))) return NULL;
  xrt_stack* stack = pool->warm ? take_warm(stacks, pool) : take_cold(pool);
  drop_pool_if_empty(stacks, pool);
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
    xrt_pages_forget(stack->base, pool->size);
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
