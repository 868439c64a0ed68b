#undef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/clock.h"

#ifdef XRT_USE_POSIX

#include <time.h>

bool xrt_clock_has_reached(int64_t deadline) {
#ifdef CLOCK_MONOTONIC_COARSE
  // This clock is the time of the kernel's last tick. Those are at most 10 ms apart, and another
  // processor steps in if the one that keeps time has missed five.
  const int64_t safe_margin = 500 * XRT_MILLISECOND;
  struct timespec tick;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &tick);
  if (deadline > tick.tv_sec * XRT_SECOND + tick.tv_nsec + safe_margin) return false;
#endif
  return deadline <= xrt_clock_now();
}

#endif  // XRT_USE_POSIX
