// The explorer's back end for the library's futex.h, clock.h, pages.h and backoff.h.

#include "xrt/platform/internal/futex.h"
#include "xrt/platform/internal/pages.h"
#include "xrt/verify/runtime.h"
#include "xrt/wait/internal/self.h"

void* xrt_verify_self(size_t* size) {
  *size = sizeof xrt_self;
  return &xrt_self;
}

void xrt_verify_become(uint64_t party, uint64_t seed) {
  _Static_assert(sizeof xrt_self <= 512, "the explorer has no room for it");
  xrt_self = (xrt_thread){.id = party + 1, .random = (seed * 16 + party + 1) << 32};
}

xdeadline xrt_clock_now(void) { return xrt_verify_now(); }

bool xrt_futex_wait(_Atomic uint32_t* word, uint32_t expected, xdeadline deadline) {
  return xrt_verify_sleep((const void*)word, expected, deadline);
}

void xrt_futex_wait_briefly(_Atomic uint32_t* word, uint32_t expected) {
  xrt_verify_nap((const void*)word, expected);
}

void xrt_futex_add_and_wake(_Atomic uint32_t* word, int amount, int count, _Atomic uint32_t* also) {
  xrt_verify_add((void*)word, (uint32_t)amount);
  xrt_verify_wake((const void*)word, count);
  if (also) xrt_verify_wake((const void*)also, count);
}

// One more look for each wait: further ones would find nothing that this one cannot.
bool xrt_backoff_step(xrt_backoff* backoff, xrt_backoff_kind kind) {
  (void)kind;
  return backoff->glances++ == 0;
}

bool xrt_backoff_pays(void) { return true; }

void xrt_backoff_hold(size_t slots) { (void)slots; }

void xrt_backoff_slept(xdeadline since) { (void)since; }

size_t xrt_page_size(void) { return 4096; }

bool xrt_pages_unmap(char* pages, size_t size) { return pages && size; }

char* xrt_pages_map(size_t size) { return xrt_verify_map(size); }

bool xrt_pages_guard(char* pages, size_t size) { return pages && size; }

void xrt_pages_discard(char* pages, size_t size) { (void)pages, (void)size; }

void xrt_pages_trim_heap(void) {}
