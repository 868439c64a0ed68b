// What waiting for descriptors needs from the operating system. Back ends: poller_epoll.c and
// poller_portable.c.

#ifndef XRT_COSCHED_INTERNAL_POLLER_H_
#define XRT_COSCHED_INTERNAL_POLLER_H_

#include <errno.h>
#include <limits.h>

#include "xrt/wait/internal/error.h"
#include "xrt/wait/internal/limit.h"
#include "xrt/wait/internal/os.h"

typedef enum { XRT_READ, XRT_WRITE } xrt_interest;

// Sets of interests.
enum {
  XRT_READABLE = 1 << XRT_READ,
  XRT_WRITABLE = 1 << XRT_WRITE,
  XRT_EDGE_TRIGGERED = 4,  // See xrt_poller_arm().
};

typedef struct xrt_poller xrt_poller;

// A descriptor that has become ready. An error or a hang-up readies it for everything.
typedef struct {
  int fd;  // -1 stands for the bell.
  unsigned ready;
} xrt_poll_event;

enum { XRT_MAX_POLL_EVENTS = 256 };

// A poller that has no descriptors of its own yet, or NULL with XERR_MEMORY.
xrt_poller* xrt_poller_create(void);
void xrt_poller_destroy(xrt_poller* poller);

// Makes room for the descriptors below `count`, or fails with XERR_MEMORY.
bool xrt_poller_reserve(xrt_poller* poller, size_t count);

// Opens its own descriptors. Returns 0 or an errno value, and leaves the last error alone.
// The calls below need an open poller.
int xrt_poller_open(xrt_poller* poller);

// Asks for one event when `fd` is ready for any of `interests`, in place of what was asked before.
// With XRT_EDGE_TRIGGERED, further events follow whenever something new happens to it; a back end
// that cannot do that gives ENOTSUP. Returns as xrt_poller_open() does.
int xrt_poller_arm(xrt_poller* poller, int fd, unsigned interests);

// Whether `fd`, which has been armed and not disarmed, is still the file that it was then.
bool xrt_poller_knows(xrt_poller* poller, int fd);

// Takes the request back. False means that `fd` has been closed since, and that events may still
// come for it.
bool xrt_poller_disarm(xrt_poller* poller, int fd);

// Sleeps until there is an event, a signal or the deadline, which is on the real clock. Returns how
// many events, or -1 with the last error set.
int xrt_poller_wait(xrt_poller* poller, xrt_poll_event events[XRT_MAX_POLL_EVENTS],
                    xdeadline deadline);

// The bell is an event from the time it is rung, by any thread, until it is hushed. Hushing returns
// how many rings it has taken. Both do I/O, and may be cancellation points.
void xrt_poller_ring(xrt_poller* poller);
uint32_t xrt_poller_hush(xrt_poller* poller);

// A descriptor that is readable while there is an event or the alarm has passed, or -1 with the
// last error set.
int xrt_poller_share(xrt_poller* poller);

// Sets that alarm.
void xrt_poller_set_alarm(xrt_poller* poller, xdeadline deadline);

// Sets XERR_IO with the errno value `error`, leaves that in errno too, and returns false.
XRT_INLINE bool fail_io(int error, const char* call) {
  xrt_set_error(XERR_IO, error, call);
  errno = error;
  return false;
}

// The timeout for poll(), rounded up.
XRT_INLINE int milliseconds_until(xdeadline deadline) {
  if (deadline == XRT_DEADLINE_NEVER) return -1;
  int64_t left = deadline == 0 ? 0 : deadline - xrt_os_now();
  if (left <= 0) return 0;
  int64_t milliseconds = (left - 1) / XRT_MILLISECOND + 1;
  return milliseconds < INT_MAX ? (int)milliseconds : INT_MAX;
}

#endif  // XRT_COSCHED_INTERNAL_POLLER_H_
