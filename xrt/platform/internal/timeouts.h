// Deadlines in the forms that system calls take, for the back ends.

#ifndef XRT_PLATFORM_INTERNAL_TIMEOUTS_H_
#define XRT_PLATFORM_INTERNAL_TIMEOUTS_H_

#include <limits.h>
#include <time.h>

#include "xrt/platform/internal/base.h"
#include "xrt/platform/internal/clock.h"

// The whole seconds of a time, or as many as a signed type of `size` bytes holds.
XRT_INLINE int64_t seconds_of(int64_t time, size_t size) {
  int64_t seconds = time / XRT_SECOND;
  return size < sizeof seconds && seconds > INT32_MAX ? INT32_MAX : seconds;
}

XRT_INLINE struct timespec timespec_of(int64_t time) {
  return (struct timespec){.tv_sec = (time_t)seconds_of(time, sizeof(time_t)),
                           .tv_nsec = (long)(time % XRT_SECOND)};
}

// The time that is left, and 0 once `deadline` has passed.
XRT_INLINE int64_t time_until(int64_t deadline) {
  int64_t now = deadline > 0 ? xrt_clock_now() : 0;
  return deadline > now ? deadline - now : 0;
}

// A timeout as poll() and Windows take it: rounded up, and -1 for none.
XRT_INLINE int milliseconds_until(int64_t deadline) {
  if (deadline == XRT_NEVER) return -1;
  int64_t left = time_until(deadline);
  if (left == 0) return 0;
  int64_t milliseconds = (left - 1) / XRT_MILLISECOND + 1;
  return milliseconds < INT_MAX ? (int)milliseconds : INT_MAX;
}

#endif  // XRT_PLATFORM_INTERNAL_TIMEOUTS_H_
