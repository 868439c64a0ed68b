#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/pages.h"

#ifdef XRT_USE_PAGES_LINUX

#include <sys/mman.h>

#include "xrt/platform/internal/atomics.h"

// MADV_GUARD_INSTALL, from Linux 6.13: a guard that, unlike mprotect's, costs no extra mapping.
enum { GUARD_INSTALL = 102, NO_SUCH_ADVICE = -1 };

char* xrt_pages_map(size_t size) {
  char* pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (pages == MAP_FAILED) return NULL;
  madvise(pages, size, MADV_NOHUGEPAGE);  // One touched page must not make 2 MiB resident.
  return pages;
}

// qemu-user accepts any advice and follows none. The flag is only a cache, so it needs no order.
static bool advice_is_checked(char* pages, size_t size) {
  static atomic_bool checked;
  if (!load_relaxed(&checked) && madvise(pages, size, NO_SUCH_ADVICE) != 0) {
    store_relaxed(&checked, true);
  }
  return load_relaxed(&checked);
}

bool xrt_pages_guard(char* pages, size_t size) {
  return (advice_is_checked(pages, size) && madvise(pages, size, GUARD_INSTALL) == 0) ||
         mprotect(pages, size, PROT_NONE) == 0;
}

#endif  // XRT_USE_PAGES_LINUX
