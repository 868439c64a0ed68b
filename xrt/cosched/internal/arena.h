// Heap memory for many small objects of one size, such that it goes back to the system afterwards.
//
// An allocator keeps the pages of small blocks that have been freed, if anything above them is
// still in use. So after a million coroutines their records would stay resident. An arena takes
// large *blocks* from the allocator instead, and divides each into *chunks* of a few pages. It
// gives back the pages of a chunk that has emptied, and frees a block once all its chunks have.

#ifndef XRT_COSCHED_INTERNAL_ARENA_H_
#define XRT_COSCHED_INTERNAL_ARENA_H_

#include <stdbool.h>
#include <stddef.h>

typedef struct xrt_arena xrt_arena;
typedef struct xrt_arena_chunk xrt_arena_chunk;

// For the arena's owner. `*arena` starts as NULL, and always gets the same `size`: a multiple of a
// pointer's, and at most 16 KiB. Sets `*chunk`, which the caller keeps for freeing; or returns NULL
// with XERR_MEMORY and `cause`. Unless the caller `has_many` already, the object comes straight
// from the allocator, and its chunk is NULL.
void* xrt_arena_alloc(xrt_arena** arena, size_t size, bool has_many, xrt_arena_chunk** chunk,
                      const char* cause);

// Any thread, at any time.
void xrt_arena_free(xrt_arena_chunk* chunk, void* object);

// For the owner: gives back the one empty chunk that an arena keeps. `arena` may be NULL.
void xrt_arena_trim(xrt_arena* arena);

// The owner lets go, and `*arena` is NULL again. The arena ends with its last object.
void xrt_arena_leave(xrt_arena** arena);

// xrt_free() for `size` bytes. If they are many, it gives their pages back first.
void xrt_free_pages_too(void* memory, size_t size);

#endif  // XRT_COSCHED_INTERNAL_ARENA_H_
