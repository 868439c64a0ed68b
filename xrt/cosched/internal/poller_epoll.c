// Registrations are one-shot and level-triggered. That costs a system call for each wait, and in
// return the kernel holds nothing that could reach a later descriptor with the same number.

#define _GNU_SOURCE

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "xrt/cosched/internal/poller.h"
#include "xrt/wait/internal/alloc.h"

enum { BELL = -1, ALARM = -2 };

struct xrt_poller {
  int epoll;
  int bell;   // An eventfd.
  int alarm;  // A timerfd, or -1 until the poller is shared.
  xdeadline alarm_time;
};

// Takes over the new descriptor `fd`, or -1 from the call that should have made it.
static int watch_own(const xrt_poller* poller, int fd, int tag, const char* call) {
  struct epoll_event event = {.events = EPOLLIN, .data.fd = tag};
  if (fd >= 0 && epoll_ctl(poller->epoll, EPOLL_CTL_ADD, fd, &event) == 0) return fd;
  fail_io(fd < 0 ? call : "epoll_ctl");
  if (fd >= 0) close(fd);
  return -1;
}

xrt_poller* xrt_poller_open(void) {
  xrt_poller* poller = xrt_alloc(sizeof *poller, "out of memory for a poller");
  if (!poller) return NULL;
  *poller = (xrt_poller){epoll_create1(EPOLL_CLOEXEC), -1, -1, XRT_DEADLINE_NEVER};
  if (poller->epoll >= 0 || fail_io("epoll_create1")) {
    poller->bell = watch_own(poller, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), BELL, "eventfd");
  }
  if (poller->bell >= 0) return poller;
  xrt_poller_close(poller);
  return NULL;
}

void xrt_poller_close(xrt_poller* poller) {
  if (poller->alarm >= 0) close(poller->alarm);
  if (poller->bell >= 0) close(poller->bell);
  if (poller->epoll >= 0) close(poller->epoll);
  xrt_free(poller);
}

bool xrt_poller_arm(xrt_poller* poller, int fd, unsigned interests) {
  struct epoll_event event = {.events = EPOLLONESHOT, .data.fd = fd};
  if (interests & XRT_READABLE) event.events |= EPOLLIN;
  if (interests & XRT_WRITABLE) event.events |= EPOLLOUT;
  return epoll_ctl(poller->epoll, EPOLL_CTL_MOD, fd, &event) == 0 ||
         (errno == ENOENT && epoll_ctl(poller->epoll, EPOLL_CTL_ADD, fd, &event) == 0) ||
         fail_io("epoll_ctl");
}

void xrt_poller_disarm(xrt_poller* poller, int fd) {
  epoll_ctl(poller->epoll, EPOLL_CTL_DEL, fd, &(struct epoll_event){0});
}

int xrt_poller_wait(xrt_poller* poller, xrt_poll_event events[XRT_MAX_POLL_EVENTS],
                    xdeadline deadline) {
  struct epoll_event found[XRT_MAX_POLL_EVENTS];
  int total = epoll_wait(poller->epoll, found, XRT_MAX_POLL_EVENTS, milliseconds_until(deadline));
  if (total < 0) return errno == EINTR || fail_io("epoll_wait") ? 0 : -1;
  int count = 0;
  for (int i = 0; i < total; i++) {
    uint32_t bits = found[i].events & (EPOLLERR | EPOLLHUP) ? EPOLLIN | EPOLLOUT : found[i].events;
    unsigned ready = (bits & EPOLLIN ? XRT_READABLE : 0) | (bits & EPOLLOUT ? XRT_WRITABLE : 0);
    if (found[i].data.fd == ALARM) {
      xrt_poller_set_alarm(poller, XRT_DEADLINE_NEVER);
    } else {
      events[count++] = (xrt_poll_event){found[i].data.fd, ready};
    }
  }
  return count;
}

void xrt_poller_ring(xrt_poller* poller) { eventfd_write(poller->bell, 1); }

void xrt_poller_hush(xrt_poller* poller) { eventfd_read(poller->bell, &(eventfd_t){0}); }

int xrt_poller_share(xrt_poller* poller) {
  if (poller->alarm < 0) {
    poller->alarm =
        watch_own(poller, timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), ALARM, "timerfd_create");
  }
  return poller->alarm < 0 ? -1 : poller->epoll;
}

void xrt_poller_set_alarm(xrt_poller* poller, xdeadline deadline) {
  if (deadline == poller->alarm_time) return;
  poller->alarm_time = deadline;
  struct itimerspec time = {.it_value = timespec_of(deadline == XRT_DEADLINE_NEVER ? 0 : deadline)};
  timerfd_settime(poller->alarm, TFD_TIMER_ABSTIME, &time, NULL);
}
