// Apart from backoff.c, so that a program that has only channels does not link it.

#include "xrt/platform/internal/clock.h"
#include "xrt/platform/internal/futex.h"
#include "xrt/wait/internal/backoff.h"
#include "xrt/wait/internal/self.h"

void xrt_backoff_nap(int64_t duration, int64_t deadline) {
  if (xrt_self.virtual_clock || !XRT_HAS_SHORT_TIMEOUTS) return;
  xrt_futex unchanging = 0;
  int64_t end = xrt_clock_now() + duration;
  xrt_futex_wait(&unchanging, 0, end < deadline ? end : deadline);
}
