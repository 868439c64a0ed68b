#undef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/pages.h"

#ifdef XRT_USE_PAGES_PORTABLE

#include <sys/mman.h>

char* xrt_pages_map(size_t size) {
  char* pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages == MAP_FAILED ? NULL : pages;
}

bool xrt_pages_guard(char* pages, size_t size) { return mprotect(pages, size, PROT_NONE) == 0; }

#endif  // XRT_USE_PAGES_PORTABLE
