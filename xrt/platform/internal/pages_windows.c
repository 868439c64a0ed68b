// Pages are committed when they are mapped, so that touching one cannot fail. They count against
// the system's commit limit from then on, but take memory only once they are touched.

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/pages.h"

#ifdef XRT_ON_WINDOWS

#include <errno.h>

#include "xrt/platform/internal/windows_api.h"

enum { PAGE = 4096 };

// With valid arguments, the calls here fail only for a shortage.
static bool run_short(void) {
  errno = ENOMEM;
  return false;
}

size_t xrt_page_size(void) { return PAGE; }

char* xrt_pages_map(size_t size) {
  char* pages = VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (!pages) run_short();
  return pages;
}

static bool is_in_mapping(const char* address, const char* start) {
  MEMORY_BASIC_INFORMATION region;
  return VirtualQuery(address, &region, sizeof region) && region.State != MEM_FREE &&
         region.AllocationBase == start;
}

bool xrt_pages_unmap(char* pages, size_t size) {
  bool is_whole = is_in_mapping(pages, pages) && !is_in_mapping(pages + size, pages);
  return (is_whole && VirtualFree(pages, 0, MEM_RELEASE)) || run_short();
}

// As at the end of a thread's stack: touching the top page makes the system commit those in the
// middle for the handlers, and raise STATUS_STACK_OVERFLOW. The bottom one always faults.
size_t xrt_guard_size(void) { return 4 * PAGE; }

bool xrt_pages_guard(char* pages, size_t size) {
  DWORD before;
  return ((size == PAGE || VirtualFree(pages, size - PAGE, MEM_DECOMMIT)) &&
          VirtualProtect(pages + size - PAGE, PAGE, PAGE_READWRITE | PAGE_GUARD, &before)) ||
         run_short();
}

// Unlocking pages that are not locked takes them out of the working set, and the reset keeps them
// from being written to the page file.
void xrt_pages_discard(char* pages, size_t size) {
  VirtualAlloc(pages, size, MEM_RESET, PAGE_NOACCESS);
  VirtualUnlock(pages, size);
}

#endif  // XRT_ON_WINDOWS
