// What all the back ends share.

#include "xrt/platform/internal/futex.h"

#include "xrt/platform/internal/atomics.h"
#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/clock.h"

void xrt_futex_wait_briefly(xrt_futex* word, uint32_t expected) {
  xrt_futex_wait(word, expected, xrt_clock_now() + XRT_MILLISECOND);
}

#ifndef XRT_USE_FUTEX_LINUX

void xrt_futex_add_and_wake(xrt_futex* word, int amount, int count, xrt_futex* also) {
  // Unchecked order: the explorer has its own futex. This is the release that futex.h promises.
  atomic_fetch_add_explicit(word, (uint32_t)amount, memory_order_release);
  xrt_futex_wake(word, count);
  if (also) xrt_futex_wake(also, count);
}

#endif
