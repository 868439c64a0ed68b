#undef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/clock.h"

#ifdef XRT_USE_POSIX

#include <time.h>

int64_t xrt_clock_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * XRT_SECOND + now.tv_nsec;
}

#endif  // XRT_USE_POSIX
