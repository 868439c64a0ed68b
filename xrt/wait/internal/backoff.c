#define _POSIX_C_SOURCE 200809L

#include "xrt/wait/internal/backoff.h"

#include <sched.h>

#include "xrt/wait/internal/limit.h"
#include "xrt/wait/internal/os.h"
#include "xrt/wait/internal/self.h"

enum { MAX_PAUSES = 64, MAX_YIELDS = 4 };

bool xrt_backoff_step(xrt_backoff* backoff, xrt_backoff_kind kind) {
  xrt_habits* habits = &xrt_self.habits;
  if (habits->long_sleeps >= 2 && kind != XRT_BACKOFF_LOCK) return false;
  if (habits->processors == 0) habits->processors = xrt_os_processors() == 1 ? 1 : 2;
  if (habits->processors > 1 && backoff->pauses < (kind == XRT_BACKOFF_GLANCE ? 16 : MAX_PAUSES)) {
    uint16_t pauses = kind == XRT_BACKOFF_RING ? backoff->pauses + 1 : 1;
    backoff->pauses += pauses;
    while (pauses--) cpu_relax();
    return true;
  }
  if (kind == XRT_BACKOFF_GLANCE || backoff->yields == MAX_YIELDS) return false;
  backoff->yields++;
  sched_yield();
  return true;
}

void xrt_backoff_slept(xdeadline since) {
  xrt_habits* habits = &xrt_self.habits;
  if (xrt_os_now() - since < 200 * XRT_MICROSECOND) {
    habits->long_sleeps = 0;
  } else if (habits->long_sleeps < 2) {
    habits->long_sleeps++;
  }
}
