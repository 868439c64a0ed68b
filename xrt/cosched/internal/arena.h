// Heap memory for many small objects of one size, such that it goes back to the system afterwards.
//
// An allocator keeps small blocks that have been freed, if anything above them is still in use. So
// after a million coroutines their records would stay resident. An arena takes large blocks from
// the allocator instead, and once all the objects in one are free, gives its pages back and frees
// it.

#ifndef XRT_COSCHED_INTERNAL_ARENA_H_
#define XRT_COSCHED_INTERNAL_ARENA_H_

#include <stdbool.h>
#include <stddef.h>

typedef struct xrt_arena xrt_arena;
typedef struct xrt_arena_block xrt_arena_block;

// For the arena's owner. `*arena` starts as NULL, and always gets the same `size`, a multiple of 8.
// Sets `*block`, which the caller keeps for freeing; or returns NULL with XERR_MEMORY and `cause`.
// Unless the caller `has_many` already, the object comes straight from the allocator.
void* xrt_arena_alloc(xrt_arena** arena, size_t size, bool has_many, xrt_arena_block** block,
                      const char* cause);

// Any thread, at any time.
void xrt_arena_free(xrt_arena_block* block, void* object);

// The owner lets go, and `*arena` is NULL again. The arena ends with its last object.
void xrt_arena_leave(xrt_arena** arena);

// xrt_free() for `size` bytes. If they are many, it gives their pages back first.
void xrt_free_pages_too(void* memory, size_t size);

#endif  // XRT_COSCHED_INTERNAL_ARENA_H_
