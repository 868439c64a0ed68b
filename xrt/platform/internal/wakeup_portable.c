// A pipe, since a signal handler may not use a condition variable.

#undef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/wakeup.h"

#ifdef XRT_USE_WAKEUP_PORTABLE

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "xrt/platform/internal/notifier.h"
#include "xrt/platform/internal/timeouts.h"

enum { READ_END, WRITE_END };

static bool is_open;
static int ends[2];
static _Atomic uint32_t pending;

int xrt_wakeup_open(void) {
  if (is_open) return 0;
  int saved = errno;
  int error = pipe(ends) == 0 ? 0 : errno;
  for (int end = READ_END; !error && end <= WRITE_END; end++) {
    fcntl(ends[end], F_SETFD, FD_CLOEXEC);
    fcntl(ends[end], F_SETFL, O_NONBLOCK);
  }
  is_open = !error;
  errno = saved;
  return error;
}

void xrt_wakeup_reset(void) {
  for (int end = READ_END; is_open && end <= WRITE_END; end++) close(ends[end]);
  is_open = false;
  store_relaxed(&pending, 0);
}

// A pipe that is too full to take it wakes its reader anyway.
static void write_one(int fd) {
  ssize_t ignored = write(fd, "", 1);
  (void)ignored;
}

static uint32_t read_all(int fd) {
  enum { MOST_AT_ONCE = 64 };
  char bytes[MOST_AT_ONCE];
  ssize_t count = read(fd, bytes, sizeof bytes);
  return count > 0 ? (uint32_t)count : 0;
}

void xrt_wakeup_send(void) {
  int saved = errno;
  notifier_send(&pending, ends[WRITE_END], write_one);
  errno = saved;
}

void xrt_wakeup_wait(int64_t deadline) {
  poll(&(struct pollfd){.fd = ends[READ_END], .events = POLLIN}, 1, milliseconds_until(deadline));
  notifier_clear(&pending, ends[READ_END], read_all);
}

#endif  // XRT_USE_WAKEUP_PORTABLE
