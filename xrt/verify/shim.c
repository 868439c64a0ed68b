// The explorer's back end for the library's futex.h, clock.h, pages.h and backoff.h.

#include "xrt/platform/internal/clock.h"
#include "xrt/platform/internal/pages.h"
#include "xrt/verify/runtime.h"
#include "xrt/wait/internal/self.h"

void xrt_verify_become(uint64_t party, uint64_t seed) {
  enum { PARTIES_PER_SEED = 16, HALF = 32 };
  xrt_self.id = party + 1;
  xrt_self.random = (seed * PARTIES_PER_SEED + party + 1) << HALF;
}

int64_t xrt_clock_now(void) { return xrt_verify_now(); }

bool xrt_futex_wait(xrt_futex* word, uint32_t expected, int64_t deadline) {
  return xrt_verify_sleep((const void*)word, expected, deadline);
}

void xrt_futex_wait_briefly(xrt_futex* word, uint32_t expected) {
  xrt_verify_sleep_until_changed((const void*)word, expected);
}

void xrt_futex_add_and_wake(xrt_futex* word, int amount, int count, xrt_futex* also) {
  xrt_verify_add((void*)word, (uint32_t)amount);
  xrt_verify_wake((const void*)word, count);
  if (also) xrt_verify_wake((const void*)also, count);
}

// One more check for each wait: further ones would find nothing that this one cannot.
bool xrt_backoff_step(xrt_backoff* backoff, const xrt_backoff_style* style) {
  (void)style;
  return backoff->quick_checks++ == 0;
}

bool xrt_backoff_spinning_pays(void) { return true; }

void xrt_backoff_pause(int64_t nanoseconds, const xrt_backoff_style* style) {
  (void)nanoseconds, (void)style;
}

void xrt_backoff_report_sleep(int64_t since) { (void)since; }

void xrt_backoff_report_wake(void) {}

size_t xrt_page_size(void) { return XRT_VERIFY_PAGE_SIZE; }

char* xrt_pages_map(size_t size) { return xrt_verify_map(size); }

bool xrt_pages_unmap(char* pages, size_t size) { return pages && size; }

bool xrt_pages_guard(char* pages, size_t size) { return pages && size; }

void xrt_pages_discard(char* pages, size_t size) { (void)pages, (void)size; }
