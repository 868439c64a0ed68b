#include "xrt/cosched/internal/busy_poll.h"

#include "xrt/platform/internal/thread.h"

// Long enough for a peer that is asleep to wake up and answer.
#define POLL_TIME (60 * XRT_MICROSECOND)

enum { MOST_DOUBLINGS = 10 };

// A poll that fails is left for the sleep to meet again.
static bool finds_work(xcosched* sched, xdeadline deadline) {
  xdeadline end = xrt_clock_now() + POLL_TIME;
  do {
    if (!sched->reactor_ops->poll(sched->reactor, 0)) return false;
    sched->polled_at = xrt_clock_now();
    if (sched->ready.first || has_mail(sched)) return true;
  } while (sched->polled_at < end && sched->polled_at < deadline);
  return false;
}

bool xrt_busy_poll_spin(xrt_busy_poll* self, xcosched* sched, xdeadline deadline) {
  if (self->waits_to_skip > 0) {
    self->waits_to_skip--;
    return true;
  }
  bool may_have_peer = self->has_succeeded || xrt_thread_processors() > 1;
  self->has_succeeded = may_have_peer && finds_work(sched, deadline);
  if (self->has_succeeded) {
    self->doublings -= self->doublings > 0;
  } else {
    self->waits_to_skip = (uint16_t)((1U << self->doublings) - 1);
    self->doublings += self->doublings < MOST_DOUBLINGS;
  }
  return !self->has_succeeded;
}
