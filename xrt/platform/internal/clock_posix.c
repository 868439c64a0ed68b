#undef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#undef _DARWIN_C_SOURCE
#define _DARWIN_C_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/clock.h"

#ifdef XRT_USE_POSIX

#include <time.h>

// macOS's CLOCK_MONOTONIC has only microseconds, and unlike its timeouts runs on during a suspend.
#ifdef XRT_ON_MACOS
#define OUR_CLOCK CLOCK_UPTIME_RAW
#else
#define OUR_CLOCK CLOCK_MONOTONIC
#endif

int64_t xrt_clock_now(void) {
  struct timespec now;
  clock_gettime(OUR_CLOCK, &now);
  return now.tv_sec * XRT_SECOND + now.tv_nsec;
}

#endif  // XRT_USE_POSIX
