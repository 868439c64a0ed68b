// What the Linux and the portable back end share.

#undef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/pages.h"

#ifdef XRT_USE_POSIX

#include <sys/mman.h>
#include <unistd.h>

size_t xrt_page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }

size_t xrt_guard_size(void) { return xrt_page_size(); }

bool xrt_pages_unmap(char* pages, size_t size) { return munmap(pages, size) == 0; }

void xrt_pages_discard(char* pages, size_t size) {
#ifdef __linux__
  madvise(pages, size, MADV_DONTNEED);
#else
  madvise(pages, size, MADV_FREE);  // Elsewhere MADV_DONTNEED keeps the contents.
#endif
}

#endif  // XRT_USE_POSIX
