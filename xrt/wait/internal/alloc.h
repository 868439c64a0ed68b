// Heap memory, from the allocator that xrtSetAllocator() chose.

#ifndef XRT_WAIT_INTERNAL_ALLOC_H_
#define XRT_WAIT_INTERNAL_ALLOC_H_

#include "xrt/wait/wait.h"

// Returns false once the library has allocated.
bool xrt_set_allocator(const xallocator* allocator);

// As realloc, for a size above 0. On failure it sets XERR_MEMORY with the literal `cause`.
void* xrt_realloc(void* block, size_t size, const char* cause);

static inline void* xrt_alloc(size_t size, const char* cause) {
  return xrt_realloc(NULL, size, cause);
}

// As free.
void xrt_free(void* block);

#endif  // XRT_WAIT_INTERNAL_ALLOC_H_
