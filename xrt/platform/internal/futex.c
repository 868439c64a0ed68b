// What all the back ends share.

#include "xrt/platform/internal/futex.h"

#include "xrt/platform/internal/clock.h"

void xrt_futex_wait_briefly(xrt_futex* word, uint32_t expected) {
  xrt_futex_wait(word, expected, xrt_clock_now() + XRT_MILLISECOND);
}
