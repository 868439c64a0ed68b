#include "xrt/cosched/internal/arena.h"

#include "xrt/platform/internal/pages.h"
#include "xrt/wait/internal/alloc.h"
#include "xrt/wait/internal/list.h"
#include "xrt/wait/internal/lock.h"

// A block leaves a page or two resident, so it has to be far larger than that.
enum { BLOCK_SIZE = 1 << 20 };

// The lock covers the arena and its blocks. It is held with no other.
struct xrt_arena {
  xrt_lock lock;
  xrt_list open;  // The blocks that have room. At most one of them is empty.
  size_t block_count;
  bool has_owner;
};

struct xrt_arena_block {
  xrt_link link;
  xrt_arena* arena;
  void* free_list;  // Each object on it begins with a pointer to the next.
  size_t capacity;  // In objects, as are the rest.
  size_t touched;   // Those from this number on have never been used.
  size_t taken;
  _Alignas(max_align_t) char objects[];
};

void xrt_free_pages_too(void* memory, size_t size) {
  if (size >= BLOCK_SIZE) {
    size_t page = xrt_page_size();
    size_t head = (page - (uintptr_t)memory % page) % page;
    xrt_pages_discard((char*)memory + head, (size - head) / page * page);
  }
  xrt_free(memory);
}

// With the lock held: takes an object from a block that has room.
static void* take_object(xrt_arena_block* block, size_t size) {
  void* object = block->free_list;
  if (object) {
    block->free_list = *(void**)object;
  } else {
    object = block->objects + block->touched++ * size;
  }
  if (++block->taken == block->capacity) list_remove(&block->arena->open, &block->link);
  return object;
}

void* xrt_arena_alloc(xrt_arena** arena, size_t size, bool has_many, xrt_arena_block** block,
                      const char* cause) {
  *block = NULL;
  if (!has_many) return xrt_alloc(size, cause);
  if (!*arena) {
    if (!(*arena = xrt_alloc(sizeof **arena, cause))) return NULL;
    **arena = (xrt_arena){.has_owner = true};
  }
  xrt_arena* self = *arena;
  lock_acquire(&self->lock);
  if (self->open.first) {
    *block = container_of(self->open.first, xrt_arena_block, link);
  } else {
    lock_release(&self->lock);
    if (!(*block = xrt_alloc(BLOCK_SIZE, cause))) return NULL;
    **block = (xrt_arena_block){.arena = self, .capacity = (BLOCK_SIZE - sizeof **block) / size};
    lock_acquire(&self->lock);
    list_append(&self->open, &(*block)->link);
    self->block_count++;
  }
  void* object = take_object(*block, size);
  lock_release(&self->lock);
  return object;
}

// With the lock held, which it releases: frees `empty` unless that is NULL, and then the arena if
// nothing is left of it.
static void unlock_and_free(xrt_arena* self, xrt_arena_block* empty) {
  if (empty) {
    list_remove(&self->open, &empty->link);
    self->block_count--;
  }
  bool is_over = !self->has_owner && self->block_count == 0;
  lock_release(&self->lock);
  if (empty) xrt_free_pages_too(empty, BLOCK_SIZE);
  if (is_over) xrt_free(self);
}

void xrt_arena_free(xrt_arena_block* block, void* object) {
  if (!block) {
    xrt_free(object);
    return;
  }
  xrt_arena* self = block->arena;
  lock_acquire(&self->lock);
  *(void**)object = block->free_list;
  block->free_list = object;
  if (block->taken-- == block->capacity) list_append(&self->open, &block->link);
  // The owner keeps its last block with room, or one object could cost a block each time.
  bool is_kept = self->has_owner && self->open.first == self->open.last;
  unlock_and_free(self, block->taken == 0 && !is_kept ? block : NULL);
}

void xrt_arena_leave(xrt_arena** arena) {
  xrt_arena* self = *arena;
  if (!self) return;
  *arena = NULL;
  lock_acquire(&self->lock);
  self->has_owner = false;
  xrt_arena_block* empty = NULL;
  for (xrt_link* link = self->open.first; link && !empty; link = link->next) {
    xrt_arena_block* block = container_of(link, xrt_arena_block, link);
    if (block->taken == 0) empty = block;
  }
  unlock_and_free(self, empty);
}
