#undef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L

#include <time.h>

#include "xrt/wait/internal/limit.h"
#include "xrt/wait/internal/os.h"

xdeadline xrt_os_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * XRT_SECOND + now.tv_nsec;
}

void xrt_futex_nap(_Atomic uint32_t* word, uint32_t expected) {
  xrt_futex_wait(word, expected, xrt_os_now() + XRT_MILLISECOND);
}
