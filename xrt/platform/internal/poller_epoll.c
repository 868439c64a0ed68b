// Registrations are one-shot and level-triggered, unless edges are asked for. One-shot costs a
// system call for each wait, and in return the kernel holds nothing that could reach a later
// descriptor with the same number.

#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/poller.h"

#ifdef XRT_USE_POLLER_EPOLL

#include <errno.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "xrt/platform/internal/notifier.h"
#include "xrt/platform/internal/timeouts.h"

// The keys of the poller's own descriptors.
#define NOTIFIER_KEY UINT64_MAX
#define ALARM_KEY (UINT64_MAX - 1)

struct xrt_poller {
  xrt_heap heap;
  int epoll;     // -1 until the poller is open, as is `notifier`.
  int notifier;  // An eventfd.
  int alarm;     // A timerfd, or -1 until the poller is shared.
  int64_t alarm_time;
  _Atomic uint32_t notifications;
};

xrt_poller* xrt_poller_create(xrt_heap heap) {
  xrt_poller* poller = heap.resize(NULL, sizeof *poller);
  if (!poller) return NULL;
  *poller =
      (xrt_poller){.heap = heap, .epoll = -1, .notifier = -1, .alarm = -1, .alarm_time = XRT_NEVER};
  return poller;
}

void xrt_poller_destroy(xrt_poller* poller) {
  if (poller->alarm >= 0) close(poller->alarm);
  if (poller->notifier >= 0) close(poller->notifier);
  if (poller->epoll >= 0) close(poller->epoll);
  poller->heap.release(poller);
}

bool xrt_poller_reserve(xrt_poller* poller, xrt_handle handle) {
  (void)poller, (void)handle;
  return true;  // The kernel keeps the table.
}

// Watches the new descriptor `fd`, or -1 from the call that should have made it, and keeps it in
// `*own`. Returns 0 or an errno value.
static int adopt(int epoll, int fd, uint64_t key, int* own) {
  if (fd < 0) return errno;
  struct epoll_event event = {.events = EPOLLIN, .data.u64 = key};
  if (epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event) != 0) {
    int error = errno;
    close(fd);
    return error;
  }
  *own = fd;
  return 0;
}

int xrt_poller_open(xrt_poller* poller) {
  int epoll = epoll_create1(EPOLL_CLOEXEC);
  if (epoll < 0) return errno;
  int error = adopt(epoll, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), NOTIFIER_KEY, &poller->notifier);
  if (error) {
    close(epoll);
  } else {
    poller->epoll = epoll;
  }
  return error;
}

int xrt_poller_arm(xrt_poller* poller, xrt_handle handle, unsigned interests, uintptr_t key) {
  struct epoll_event event = {.data.u64 = key};
  event.events = interests & XRT_EDGE_TRIGGERED ? EPOLLET : EPOLLONESHOT;
  if (interests & XRT_READABLE) event.events |= EPOLLIN;
  if (interests & XRT_WRITABLE) event.events |= EPOLLOUT;
  if (interests & XRT_INPUT_BOUNDARY) event.events |= EPOLLRDHUP | EPOLLPRI;
  bool armed = epoll_ctl(poller->epoll, EPOLL_CTL_MOD, handle, &event) == 0 ||
               (errno == ENOENT && epoll_ctl(poller->epoll, EPOLL_CTL_ADD, handle, &event) == 0);
  return armed ? 0 : errno;
}

// The kernel looks a registration up by its number and its file together.
bool xrt_poller_knows(xrt_poller* poller, xrt_handle handle, uintptr_t key) {
  (void)key;
  struct epoll_event nothing = {.events = EPOLLONESHOT};
  if (epoll_ctl(poller->epoll, EPOLL_CTL_ADD, handle, &nothing) != 0) return errno == EEXIST;
  xrt_poller_disarm(poller, handle);
  return false;
}

bool xrt_poller_disarm(xrt_poller* poller, xrt_handle handle) {
  return epoll_ctl(poller->epoll, EPOLL_CTL_DEL, handle, &(struct epoll_event){0}) == 0;
}

static unsigned readiness_of(uint32_t events) {
  if (events & (EPOLLERR | EPOLLHUP)) events |= EPOLLIN | EPOLLOUT;
  return (events & EPOLLIN ? XRT_READABLE : 0) | (events & EPOLLOUT ? XRT_WRITABLE : 0) |
         (events & (EPOLLRDHUP | EPOLLPRI) ? XRT_INPUT_BOUNDARY : 0);
}

int xrt_poller_wait(xrt_poller* poller, xrt_poll_event events[XRT_MAX_POLL_EVENTS],
                    int64_t deadline) {
  struct epoll_event found[XRT_MAX_POLL_EVENTS];
  int total = epoll_wait(poller->epoll, found, XRT_MAX_POLL_EVENTS, milliseconds_until(deadline));
  if (total < 0) return errno == EINTR ? 0 : -1;
  int count = 0;
  for (int i = 0; i < total; i++) {
    uint64_t key = found[i].data.u64;
    if (key == NOTIFIER_KEY) {
      xrt_poller_clear(poller);
    } else if (key == ALARM_KEY) {
      xrt_poller_set_alarm(poller, XRT_NEVER);
    } else {
      events[count++] = (xrt_poll_event){(uintptr_t)key, readiness_of(found[i].events)};
    }
  }
  return count;
}

static void write_one(int fd) { eventfd_write(fd, 1); }

static uint32_t read_all(int fd) {
  eventfd_t count;
  return eventfd_read(fd, &count) == 0 ? (uint32_t)count : 0;
}

void xrt_poller_notify(xrt_poller* poller) {
  notifier_send(&poller->notifications, poller->notifier, write_one);
}

bool xrt_poller_is_notified(const xrt_poller* poller) {
  return notifier_is_pending(&poller->notifications);
}

void xrt_poller_clear(xrt_poller* poller) {
  notifier_clear(&poller->notifications, poller->notifier, read_all);
}

int xrt_poller_share(xrt_poller* poller, xrt_handle* shared) {
  *shared = poller->epoll;
  if (poller->alarm >= 0) return 0;
  int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
  return adopt(poller->epoll, timer, ALARM_KEY, &poller->alarm);
}

void xrt_poller_set_alarm(xrt_poller* poller, int64_t deadline) {
  if (deadline == poller->alarm_time) return;
  poller->alarm_time = deadline;
  struct itimerspec time = {.it_value = timespec_of(deadline == XRT_NEVER ? 0 : deadline)};
  timerfd_settime(poller->alarm, TFD_TIMER_ABSTIME, &time, NULL);
}

#endif  // XRT_USE_POLLER_EPOLL
