// Registrations are one-shot and level-triggered, unless edges are asked for. That costs a system
// call for each wait, and in return the kernel holds nothing that could reach a later descriptor
// with the same number.

#undef _GNU_SOURCE
#define _GNU_SOURCE

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "xrt/cosched/internal/poller.h"
#include "xrt/wait/internal/alloc.h"

enum { BELL = -1, ALARM = -2 };

struct xrt_poller {
  int epoll;  // -1 until the poller is open, as is `bell`.
  int bell;   // An eventfd.
  int alarm;  // A timerfd, or -1 until the poller is shared.
  xdeadline alarm_time;
};

xrt_poller* xrt_poller_create(void) {
  xrt_poller* poller = xrt_alloc(sizeof *poller, "out of memory for a poller");
  if (poller) *poller = (xrt_poller){-1, -1, -1, XRT_DEADLINE_NEVER};
  return poller;
}

void xrt_poller_destroy(xrt_poller* poller) {
  if (poller->alarm >= 0) close(poller->alarm);
  if (poller->bell >= 0) close(poller->bell);
  if (poller->epoll >= 0) close(poller->epoll);
  xrt_free(poller);
}

bool xrt_poller_reserve(xrt_poller* poller, size_t count) {
  (void)poller, (void)count;
  return true;  // The kernel keeps the table.
}

// Watches the new descriptor `fd`, or -1 from the call that should have made it, and keeps it in
// `*own`. Returns 0 or an errno value.
static int adopt(int epoll, int fd, int tag, int* own) {
  if (fd < 0) return errno;
  struct epoll_event event = {.events = EPOLLIN, .data.fd = tag};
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
  int error = adopt(epoll, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), BELL, &poller->bell);
  if (error) {
    close(epoll);
  } else {
    poller->epoll = epoll;
  }
  return error;
}

int xrt_poller_arm(xrt_poller* poller, int fd, unsigned interests) {
  struct epoll_event event = {.data.fd = fd};
  event.events = interests & XRT_EDGE_TRIGGERED ? EPOLLET : EPOLLONESHOT;
  if (interests & XRT_READABLE) event.events |= EPOLLIN;
  if (interests & XRT_WRITABLE) event.events |= EPOLLOUT;
  bool armed = epoll_ctl(poller->epoll, EPOLL_CTL_MOD, fd, &event) == 0 ||
               (errno == ENOENT && epoll_ctl(poller->epoll, EPOLL_CTL_ADD, fd, &event) == 0);
  return armed ? 0 : errno;
}

// The kernel looks a registration up by its number and its file together.
bool xrt_poller_knows(xrt_poller* poller, int fd) {
  struct epoll_event nothing = {.events = EPOLLONESHOT, .data.fd = fd};
  if (epoll_ctl(poller->epoll, EPOLL_CTL_ADD, fd, &nothing) != 0) return errno == EEXIST;
  xrt_poller_disarm(poller, fd);
  return false;
}

bool xrt_poller_disarm(xrt_poller* poller, int fd) {
  return epoll_ctl(poller->epoll, EPOLL_CTL_DEL, fd, &(struct epoll_event){0}) == 0;
}

int xrt_poller_wait(xrt_poller* poller, xrt_poll_event events[XRT_MAX_POLL_EVENTS],
                    xdeadline deadline) {
  struct epoll_event found[XRT_MAX_POLL_EVENTS];
  int total = epoll_wait(poller->epoll, found, XRT_MAX_POLL_EVENTS, milliseconds_until(deadline));
  if (total < 0) return errno == EINTR || fail_io(errno, "epoll_wait") ? 0 : -1;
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

uint32_t xrt_poller_hush(xrt_poller* poller) {
  eventfd_t rings;
  return eventfd_read(poller->bell, &rings) == 0 ? (uint32_t)rings : 0;
}

int xrt_poller_share(xrt_poller* poller) {
  if (poller->alarm >= 0) return poller->epoll;
  int error =
      adopt(poller->epoll, timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC), ALARM, &poller->alarm);
  return error == 0 || fail_io(error, "opening a timerfd") ? poller->epoll : -1;
}

void xrt_poller_set_alarm(xrt_poller* poller, xdeadline deadline) {
  if (deadline == poller->alarm_time) return;
  poller->alarm_time = deadline;
  struct itimerspec time = {.it_value = timespec_of(deadline == XRT_DEADLINE_NEVER ? 0 : deadline)};
  timerfd_settime(poller->alarm, TFD_TIMER_ABSTIME, &time, NULL);
}
