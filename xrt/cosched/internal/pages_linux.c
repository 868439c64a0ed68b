#undef _GNU_SOURCE
#define _GNU_SOURCE

#include <malloc.h>
#include <sys/mman.h>

#include "xrt/cosched/internal/pages.h"
#include "xrt/wait/internal/base.h"

// MADV_GUARD_INSTALL, from Linux 6.13: a guard that, unlike mprotect's, costs no extra mapping.
enum { GUARD_INSTALL = 102, NO_SUCH_ADVICE = -1 };

char* xrt_pages_map(size_t size) {
  char* pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (pages == MAP_FAILED) return NULL;
  madvise(pages, size, MADV_NOHUGEPAGE);  // One touched page must not make 2 MiB resident.
  return pages;
}

// qemu-user accepts any advice and follows none.
static bool advice_is_heard(char* pages, size_t size) {
  static atomic_bool heard;
  if (!load_relaxed(&heard) && madvise(pages, size, NO_SUCH_ADVICE) != 0) {
    store_relaxed(&heard, true);
  }
  return load_relaxed(&heard);
}

bool xrt_pages_guard(char* pages, size_t size) {
  return (advice_is_heard(pages, size) && madvise(pages, size, GUARD_INSTALL) == 0) ||
         mprotect(pages, size, PROT_NONE) == 0;
}

void xrt_pages_forget(char* pages, size_t size) { madvise(pages, size, MADV_DONTNEED); }

void xrt_pages_trim_heap(void) {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}
