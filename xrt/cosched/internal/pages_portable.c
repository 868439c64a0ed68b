#undef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE

#include <sys/mman.h>

#include "xrt/cosched/internal/pages.h"

char* xrt_pages_map(size_t size) {
  char* pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages == MAP_FAILED ? NULL : pages;
}

bool xrt_pages_guard(char* pages, size_t size) { return mprotect(pages, size, PROT_NONE) == 0; }

void xrt_pages_forget(char* pages, size_t size) { madvise(pages, size, MADV_DONTNEED); }

void xrt_pages_trim_heap(void) {}  // POSIX has no way to ask.
