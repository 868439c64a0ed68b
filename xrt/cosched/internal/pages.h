// Address space for stacks. Back ends: pages_linux.c and pages_portable.c. A call that fails leaves
// the reason in errno.

#ifndef XRT_COSCHED_INTERNAL_PAGES_H_
#define XRT_COSCHED_INTERNAL_PAGES_H_

#include <stdbool.h>
#include <stddef.h>

// Maps pages that take memory only once they are touched. Returns NULL on failure.
char* xrt_pages_map(size_t size);

// Makes any access to the pages fault.
bool xrt_pages_guard(char* pages, size_t size);

// Gives the memory back, and keeps the addresses.
void xrt_pages_forget(char* pages, size_t size);

// Gives back the pages that lie free in the middle of libc's heap, if it would keep them otherwise.
void xrt_pages_trim_heap(void);

#endif  // XRT_COSCHED_INTERNAL_PAGES_H_
