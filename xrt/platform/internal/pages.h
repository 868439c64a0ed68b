// Address space, in whole pages. A call that fails leaves the reason in errno.

#ifndef XRT_PLATFORM_INTERNAL_PAGES_H_
#define XRT_PLATFORM_INTERNAL_PAGES_H_

#include <stdbool.h>
#include <stddef.h>

// What the calls here can run out of, for a message.
#if defined(__linux__)
#define XRT_PAGE_RESOURCES "memory, address space or mappings (see vm.max_map_count)"
#elif defined(_WIN32)
#define XRT_PAGE_RESOURCES "committable memory (see StackSize, and the page file's size)"
#else
#define XRT_PAGE_RESOURCES "memory or address space"
#endif

size_t xrt_page_size(void);

// Maps pages of zeroes that take memory only once they are touched. Returns NULL on failure.
char* xrt_pages_map(size_t size);

// Unmaps a mapping or a part of one. A part can be refused: by Linux at its limit on mappings, and
// always by a system that releases only whole ones.
bool xrt_pages_unmap(char* pages, size_t size);

// How much to leave below a stack for its guard.
size_t xrt_guard_size(void);

// Makes an access to the pages fault. On Windows the top one does so only once.
bool xrt_pages_guard(char* pages, size_t size);

// Gives the pages' memory back to the system. They stay usable, and their contents are lost.
void xrt_pages_discard(char* pages, size_t size);

#endif  // XRT_PLATFORM_INTERNAL_PAGES_H_
