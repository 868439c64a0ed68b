#include "xrt/platform/internal/clock.h"
#include "xrt/wait/internal/limit.h"
#include "xrt/wait/internal/self.h"
#include "xrt/wait/wait.h"

xdeadline xrtMonotonicNow(void) {
  return unlikely(xrt_self.virtual_clock) ? *xrt_self.virtual_clock : xrt_clock_now();
}

xdeadline xrtDeadlineAfter(int64_t milliseconds) {
  if (milliseconds == XRT_WAIT_FOREVER) return XRT_DEADLINE_NEVER;
  if (milliseconds < 0) return 0;
  int64_t span;
  xdeadline deadline;
  if (__builtin_mul_overflow(milliseconds, XRT_MILLISECOND, &span) ||
      __builtin_add_overflow(xrtMonotonicNow(), span, &deadline)) {
    return XRT_DEADLINE_NEVER;
  }
  return deadline;
}
