// The explorer's back end for the library's futex.h, clock.h, pages.h, cxx_runtime.h,
// thread_start.h, backoff.h and last_touch.h.

#include "xrt/verify/explorer/shim.h"

#include "xrt/platform/internal/clock.h"
#include "xrt/platform/internal/cxx_runtime.h"
#include "xrt/platform/internal/pages.h"
#include "xrt/platform/internal/thread_start.h"
#include "xrt/wait/internal/last_touch.h"
#include "xrt/wait/internal/self.h"

xrt_exceptions* __cxa_get_globals(void);  // NOLINT(bugprone-reserved-identifier): the C++ ABI's.

void xrt_verify_become(uint64_t party, uint64_t seed) {
  enum { PARTIES_PER_SEED = 16, HALF = 32 };
  xrt_self.id = party + 1;
  xrt_self.random = (seed * PARTIES_PER_SEED + party + 1) << HALF;
}

int64_t xrt_clock_now(void) { return xrt_verify_now(); }

bool xrt_futex_wait(xrt_futex* word, uint32_t expected, int64_t deadline) {
  return xrt_verify_sleep((void*)word, expected, deadline);
}

// With last_touch.c replaced, only a contender for a lock calls this.
void xrt_futex_wait_briefly(xrt_futex* word, uint32_t expected) {
  const xrt_lock* lock = container_of(word, xrt_lock, state);
  xrt_verify_sleep_on_lock((void*)word, expected, (const void*)&lock->version_copy);
}

void xrt_futex_add_and_wake(xrt_futex* word, int amount, int count, xrt_futex* also) {
  atomic_fetch_add_explicit(word, (uint32_t)amount, memory_order_release);
  xrt_verify_wake((const void*)word, count);
  if (also) xrt_verify_wake((const void*)also, count);
}

// One more check for each wait: further ones would find nothing that this one cannot.
bool xrt_backoff_step(xrt_backoff* backoff, const xrt_backoff_style* style) {
  (void)style;
  bool is_first = !backoff->has_begun;
  backoff->has_begun = true;
  return is_first;
}

void xrt_wait_for_last_touch(xrt_futex* word, uint32_t value) {
  xrt_verify_sleep_until_changed((const void*)word, value);
}

void xrt_backoff_nap(int64_t duration, int64_t deadline) { (void)duration, (void)deadline; }

bool xrt_backoff_spinning_pays(void) { return true; }

void xrt_backoff_report_arrival(void) {}

int64_t xrt_backoff_begin_sleep(void) { return 0; }

void xrt_backoff_end_sleep(const xrt_backoff* backoff, int64_t since) {
  (void)backoff, (void)since;
}

void xrt_backoff_report_wake(void) {}

int xrt_thread_start(void* (*body)(void* data), void* data, xrt_thread_handle* handle) {
  int party = xrt_verify_start_thread(body, data);
  if (handle) *handle = (xrt_thread_handle)party;
  return 0;
}

int xrt_thread_start_without_signals(void* (*body)(void* data)) {
  return xrt_thread_start(body, NULL, NULL);
}

void xrt_thread_join(xrt_thread_handle handle) { xrt_verify_join_thread((int)handle); }

int xrt_thread_defer_cancellation(void) { return 0; }

void xrt_thread_restore_cancellation(int state) { (void)state; }

int xrt_call_after_fork(void (*reset)(void)) { return reset == NULL; }

size_t xrt_page_size(void) { return XRT_VERIFY_PAGE_SIZE; }

size_t xrt_guard_size(void) { return XRT_VERIFY_PAGE_SIZE; }

char* xrt_pages_map(size_t size) { return xrt_verify_map(size); }

bool xrt_pages_unmap(char* pages, size_t size) { return pages && size; }

bool xrt_pages_guard(char* pages, size_t size) { return pages && size; }

void xrt_pages_discard(char* pages, size_t size) { (void)pages, (void)size; }

xrt_cxx_runtime xrt_cxx_runtime_find(void) {
  static void* const never = NULL;
  return (xrt_cxx_runtime){.exceptions = __cxa_get_globals(), .next_library = &never};
}
