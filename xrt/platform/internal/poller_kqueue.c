// A descriptor has a filter for reading and one for writing. Unless edges are asked for, each is
// switched off by its first event, and stays known. Notifications go through a pipe, since unlike
// an EVFILT_USER event that can be cleared without taking other events. See kqueue(2).

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/poller.h"

#ifdef XRT_USE_POLLER_KQUEUE

#include <errno.h>
#include <sys/stat.h>
#include <sys/types.h>
// After <sys/types.h>.
#include <sys/event.h>

#include "xrt/platform/internal/notifier.h"
#include "xrt/platform/internal/pipe.h"
#include "xrt/platform/internal/timeouts.h"

struct xrt_poller {
  xrt_heap heap;
  int queue;  // -1 until the poller is open.
  int notifier[2];
  int64_t alarm_time;
  _Atomic uint32_t notifications;
};

// Makes one change, and takes no events. Returns 0 or an errno value.
static int change(int queue, int ident, short filter, unsigned short flags, uintptr_t key) {
  struct kevent one = {
      .ident = (uintptr_t)ident, .filter = filter, .flags = flags, .udata = (void*)key};
  return kevent(queue, &one, 1, NULL, 0, NULL) == 0 ? 0 : errno;
}

xrt_poller* xrt_poller_create(xrt_heap heap) {
  xrt_poller* poller = heap.resize(NULL, sizeof *poller);
  if (poller) *poller = (xrt_poller){.heap = heap, .queue = -1, .alarm_time = XRT_NEVER};
  return poller;
}

static void close_own(xrt_poller* poller) {
  pipe_close(poller->notifier);
  if (poller->queue >= 0) close(poller->queue);
  poller->queue = -1;
}

void xrt_poller_destroy(xrt_poller* poller) {
  if (poller->queue >= 0) close_own(poller);
  poller->heap.release(poller);
}

bool xrt_poller_reserve(xrt_poller* poller, xrt_handle handle) {
  (void)poller, (void)handle;
  return true;  // The kernel keeps the table.
}

int xrt_poller_open(xrt_poller* poller) {
  if (!pipe_open(poller->notifier)) return errno;
  poller->queue = kqueue();
  int error = poller->queue < 0 || fcntl(poller->queue, F_SETFD, FD_CLOEXEC) != 0
                  ? errno
                  : change(poller->queue, poller->notifier[READ_END], EVFILT_READ, EV_ADD, 0);
  if (error) close_own(poller);
  return error;
}

// macOS gives no event when a FIFO loses its last writer. Unlike a pipe, a FIFO is on a device.
static bool would_miss_end(int fd) {
#ifdef XRT_ON_MACOS
  struct stat file;
  return fstat(fd, &file) == 0 && S_ISFIFO(file.st_mode) && file.st_dev != 0;
#else
  (void)fd;
  return false;
#endif
}

// Adding a filter that is there already would not change its mode, so the old ones go first.
int xrt_poller_arm(xrt_poller* poller, xrt_handle handle, unsigned interests, uintptr_t key) {
  if (would_miss_end(handle)) return ENOTSUP;
  xrt_poller_disarm(poller, handle);
  unsigned short flags = EV_ADD | (interests & XRT_EDGE_TRIGGERED ? EV_CLEAR : EV_DISPATCH);
  int error = interests & XRT_READABLE ? change(poller->queue, handle, EVFILT_READ, flags, key) : 0;
  if (!error && (interests & XRT_WRITABLE)) {
    error = change(poller->queue, handle, EVFILT_WRITE, flags, key);
  }
  // FreeBSD refuses a pipe that has lost its reader, and macOS some devices, such as /dev/tty.
  return error == EPIPE || error == EINVAL ? ENOTSUP : error;
}

// A close removes the descriptor's filters. A change without flags only sets the key again.
bool xrt_poller_knows(xrt_poller* poller, xrt_handle handle, uintptr_t key) {
  return change(poller->queue, handle, EVFILT_READ, 0, key) == 0 ||
         change(poller->queue, handle, EVFILT_WRITE, 0, key) == 0;
}

// With receipts, a filter that is not there does not keep the other from being deleted.
bool xrt_poller_disarm(xrt_poller* poller, xrt_handle handle) {
  struct kevent both[] = {
      {.ident = (uintptr_t)handle, .filter = EVFILT_READ, .flags = EV_DELETE | EV_RECEIPT},
      {.ident = (uintptr_t)handle, .filter = EVFILT_WRITE, .flags = EV_DELETE | EV_RECEIPT}};
  kevent(poller->queue, both, 2, both, 2, &(struct timespec){0});
  return true;
}

// FreeBSD does not tell of a mark for urgent data, so any input may have a boundary.
static unsigned readiness_of(const struct kevent* event) {
  unsigned ready = event->filter == EVFILT_READ ? XRT_READABLE | XRT_INPUT_BOUNDARY : XRT_WRITABLE;
  return event->flags & EV_EOF ? ready | XRT_READABLE | XRT_WRITABLE : ready;
}

int xrt_poller_wait(xrt_poller* poller, xrt_poll_event events[XRT_MAX_POLL_EVENTS],
                    int64_t deadline) {
  const int64_t longest = 24 * 3600 * XRT_SECOND;  // macOS refuses a timeout of many years.
  int64_t left = time_until(deadline);
  struct timespec timeout = timespec_of(left < longest ? left : longest);
  struct kevent found[XRT_MAX_POLL_EVENTS];
  int total = kevent(poller->queue, NULL, 0, found, XRT_MAX_POLL_EVENTS, &timeout);
  if (total < 0) return errno == EINTR ? 0 : -1;
  int count = 0;
  for (int i = 0; i < total; i++) {
    if (found[i].filter == EVFILT_TIMER) {
      poller->alarm_time = XRT_NEVER;
    } else if (found[i].ident == (uintptr_t)poller->notifier[READ_END]) {
      xrt_poller_clear(poller);
    } else {
      events[count++] = (xrt_poll_event){(uintptr_t)found[i].udata, readiness_of(&found[i])};
    }
  }
  return count;
}

void xrt_poller_notify(xrt_poller* poller) {
  notifier_send(&poller->notifications, poller->notifier[WRITE_END], pipe_write_one);
}

bool xrt_poller_is_notified(const xrt_poller* poller) {
  return notifier_is_pending(&poller->notifications);
}

void xrt_poller_clear(xrt_poller* poller) {
  notifier_clear(&poller->notifications, poller->notifier[READ_END], pipe_read_all);
}

int xrt_poller_share(xrt_poller* poller, xrt_handle* shared) {
  *shared = poller->queue;
  return 0;
}

void xrt_poller_set_alarm(xrt_poller* poller, int64_t deadline) {
  if (deadline == poller->alarm_time) return;
  poller->alarm_time = deadline;
  change(poller->queue, 0, EVFILT_TIMER, EV_DELETE, 0);
  if (deadline == XRT_NEVER) return;
  struct kevent alarm = {.filter = EVFILT_TIMER,
                         .flags = EV_ADD | EV_ONESHOT,
                         .fflags = NOTE_USECONDS,
                         .data = time_until(deadline) / XRT_MICROSECOND + 1};
  kevent(poller->queue, &alarm, 1, NULL, 0, NULL);
}

#endif  // XRT_USE_POLLER_KQUEUE
