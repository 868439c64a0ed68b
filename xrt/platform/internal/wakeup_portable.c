// A pipe, since a signal handler may not use a condition variable.

#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/wakeup.h"

#ifdef XRT_USE_WAKEUP_PORTABLE

#include <errno.h>
#include <poll.h>

#include "xrt/platform/internal/notifier.h"
#include "xrt/platform/internal/pipe.h"
#include "xrt/platform/internal/timeouts.h"

static bool is_open;
static int ends[2];
static _Atomic uint32_t pending;

int xrt_wakeup_open(void) {
  if (is_open) return 0;
  int saved = errno;
  int error = pipe_open(ends) ? 0 : errno;
  is_open = !error;
  errno = saved;
  return error;
}

void xrt_wakeup_reset(void) {
  if (is_open) pipe_close(ends);
  is_open = false;
  store_relaxed(&pending, 0);
}

void xrt_wakeup_send(void) {
  int saved = errno;
  notifier_send(&pending, ends[WRITE_END], pipe_write_one);
  errno = saved;
}

void xrt_wakeup_wait(int64_t deadline) {
  poll(&(struct pollfd){.fd = ends[READ_END], .events = POLLIN}, 1, milliseconds_until(deadline));
  notifier_clear(&pending, ends[READ_END], pipe_read_all);
}

#endif  // XRT_USE_WAKEUP_PORTABLE
