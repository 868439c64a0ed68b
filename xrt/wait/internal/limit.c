#include "xrt/wait/internal/limit.h"

#include "xrt/wait/internal/self.h"

xdeadline xrt_now(void) {
  return unlikely(xrt_self.virtual_clock) ? xrt_self.virtual_clock->now : xrt_clock_now();
}

xdeadline xrt_deadline_after(int64_t milliseconds) {
  int64_t span;
  xdeadline deadline;
  if (__builtin_mul_overflow(milliseconds, XRT_MILLISECOND, &span) ||
      __builtin_add_overflow(xrt_now(), span, &deadline)) {
    return XRT_DEADLINE_NEVER;
  }
  return deadline;
}

bool xrt_limit_passed(xrt_limit* limit) {
  if (limit->value >= 0) return limit->value == 0 || limit->value <= xrt_now();
  limit->value = xrt_deadline_after(~limit->value);
  return false;
}
