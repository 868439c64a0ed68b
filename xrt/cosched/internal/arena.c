#include "xrt/cosched/internal/arena.h"

#include "xrt/platform/internal/pages.h"
#include "xrt/wait/internal/alloc.h"
#include "xrt/wait/internal/list.h"
#include "xrt/wait/internal/lock.h"

enum {
  CHUNK_SIZE = 16 << 10,  // What one object that lives on keeps resident.
  BLOCK_SIZE = 1 << 20,   // Even a freed block leaves a page or two resident, so it is far larger.
  BLOCK_CHUNKS = BLOCK_SIZE / CHUNK_SIZE - 2,  // The rest is for its header, and for alignment.
};

// The lock covers the arena, its blocks and their chunks. It is held with no other.
struct xrt_arena {
  xrt_lock lock;
  xrt_list open;   // The chunks that have both objects and room. Full ones are in no list.
  xrt_list blank;  // The chunks that have neither objects nor pages.
  // An empty one that keeps its pages, or NULL. Otherwise an object that comes and goes could cost
  // a system call each time.
  xrt_arena_chunk* spare;
  size_t chunk_capacity;  // In objects.
  size_t block_count;
  bool has_owner;
};

struct xrt_arena_chunk {
  xrt_link link;
  struct block* block;  // Constant, as is `objects`.
  char* objects;
  void* free_list;  // Each object on it begins with a pointer to the next.
  size_t touched;   // The objects from this number on have not been used since it was blank.
  size_t taken;
};

typedef struct block {
  xrt_arena* arena;  // Constant.
  size_t used;       // Its chunks that are not blank.
  xrt_arena_chunk chunks[BLOCK_CHUNKS];
} block;

_Static_assert(sizeof(block) <= CHUNK_SIZE, "a block's header outgrew its room");

static size_t padding_to_align(const void* address, size_t alignment) {
  return (alignment - (uintptr_t)address % alignment) % alignment;
}

// Gives back the pages that lie wholly in the range.
static void discard_within(char* memory, size_t size) {
  size_t page = xrt_page_size(), head = padding_to_align(memory, page);
  if (size >= head + page) xrt_pages_discard(memory + head, (size - head) / page * page);
}

void xrt_free_pages_too(void* memory, size_t size) {
  if (size >= BLOCK_SIZE) discard_within(memory, size);
  xrt_free(memory);
}

// ---- Allocating.

static void add_block(xrt_arena* self, block* fresh) {
  ASSERT_HELD(&self->lock);
  *fresh = (block){.arena = self};
  char* objects = (char*)(fresh + 1) + padding_to_align(fresh + 1, CHUNK_SIZE);
  for (size_t i = 0; i < BLOCK_CHUNKS; i++) {
    fresh->chunks[i] = (xrt_arena_chunk){.block = fresh, .objects = objects + i * CHUNK_SIZE};
    list_append(&self->blank, &fresh->chunks[i].link);
  }
  self->block_count++;
}

// A chunk on the open list, or NULL if it takes another block.
static xrt_arena_chunk* open_chunk(xrt_arena* self) {
  ASSERT_HELD(&self->lock);
  if (self->open.first) return container_of(self->open.first, xrt_arena_chunk, link);
  xrt_arena_chunk* chunk = self->spare;
  self->spare = NULL;
  if (!chunk) {
    if (!self->blank.first) return NULL;
    chunk = container_of(self->blank.first, xrt_arena_chunk, link);
    list_remove(&self->blank, &chunk->link);
    chunk->block->used++;
  }
  list_append(&self->open, &chunk->link);
  return chunk;
}

static void* take_object(xrt_arena* self, xrt_arena_chunk* chunk, size_t size) {
  ASSERT_HELD(&self->lock);
  void* object = chunk->free_list;
  if (object) {
    chunk->free_list = *(void**)object;
  } else {
    object = chunk->objects + chunk->touched++ * size;
  }
  if (++chunk->taken == self->chunk_capacity) list_remove(&self->open, &chunk->link);
  return object;
}

void* xrt_arena_alloc(xrt_arena** arena, size_t size, bool has_many, xrt_arena_chunk** chunk,
                      const char* cause) {
  *chunk = NULL;
  if (!has_many) return xrt_alloc(size, cause);
  XRT_ASSERT(size <= CHUNK_SIZE && size % sizeof(void*) == 0);
  if (!*arena) {
    if (!(*arena = xrt_alloc(sizeof **arena, cause))) return NULL;
    **arena = (xrt_arena){.chunk_capacity = CHUNK_SIZE / size, .has_owner = true};
  }
  xrt_arena* self = *arena;
  lock_acquire(&self->lock);
  while (!(*chunk = open_chunk(self))) {
    lock_release(&self->lock);
    block* fresh = xrt_alloc(BLOCK_SIZE, cause);
    if (!fresh) return NULL;
    lock_acquire(&self->lock);
    add_block(self, fresh);
  }
  void* object = take_object(self, *chunk, size);
  lock_release(&self->lock);
  return object;
}

// ---- Freeing.

// With the lock held, which it lets go meanwhile: makes `empty`, which is in no list, blank.
// Returns its block if that is now to be freed. Until then it counts as used, which keeps the arena
// alive.
static block* make_blank(xrt_arena* self, xrt_arena_chunk* empty) {
  lock_release(&self->lock);
  discard_within(empty->objects, CHUNK_SIZE);
  lock_acquire(&self->lock);
  empty->free_list = NULL;
  empty->touched = 0;
  list_prepend(&self->blank, &empty->link);

  block* unused = empty->block;
  if (--unused->used != 0) return NULL;
  for (size_t i = 0; i < BLOCK_CHUNKS; i++) list_remove(&self->blank, &unused->chunks[i].link);
  self->block_count--;
  return unused;
}

// With the lock held, which it releases: gives back `empty` unless that is NULL, and then the arena
// if nothing is left of it.
static void unlock_and_give_back(xrt_arena* self, xrt_arena_chunk* empty) {
  block* unused = empty ? make_blank(self, empty) : NULL;
  bool is_over = !self->has_owner && self->block_count == 0;
  lock_release(&self->lock);
  if (unused) xrt_free_pages_too(unused, BLOCK_SIZE);
  if (is_over) xrt_free(self);
}

// Returns the spare that there was.
static xrt_arena_chunk* replace_spare(xrt_arena* self, xrt_arena_chunk* empty) {
  ASSERT_HELD(&self->lock);
  xrt_arena_chunk* before = self->spare;
  self->spare = empty;
  return before;
}

void xrt_arena_free(xrt_arena_chunk* chunk, void* object) {
  if (!chunk) {
    xrt_free(object);
    return;
  }
  xrt_arena* self = chunk->block->arena;
  lock_acquire(&self->lock);
  *(void**)object = chunk->free_list;
  chunk->free_list = object;
  if (chunk->taken-- == self->chunk_capacity) list_append(&self->open, &chunk->link);
  xrt_arena_chunk* surplus = NULL;
  if (chunk->taken == 0) {
    list_remove(&self->open, &chunk->link);
    surplus = self->has_owner ? replace_spare(self, chunk) : chunk;
  }
  unlock_and_give_back(self, surplus);
}

void xrt_arena_trim(xrt_arena* arena) {
  if (!arena) return;
  lock_acquire(&arena->lock);
  unlock_and_give_back(arena, replace_spare(arena, NULL));
}

void xrt_arena_leave(xrt_arena** arena) {
  xrt_arena* self = *arena;
  if (!self) return;
  *arena = NULL;
  lock_acquire(&self->lock);
  self->has_owner = false;
  unlock_and_give_back(self, replace_spare(self, NULL));
}
