// How a coroutine parks and is woken. A wake from another thread goes through the mailbox, whose
// lock publishes what the winner wrote.

#include "xrt/cosched/internal/sched.h"

static xwaitresult park(xrt_waiter* waiter, xdeadline deadline) {
  xcoro* self = coroutine_of(waiter);
  if (unlikely(deadline != XRT_DEADLINE_NEVER)) {
    xrt_timer_start(&self->sched->timers, &self->timer, deadline);
  }
  suspend(self);
  if (unlikely(self->timer.position)) xrt_timer_stop(&self->sched->timers, &self->timer);
  return (xwaitresult)waiter->outcome;
}

static void wake(xrt_waiter* waiter) { make_ready(coroutine_of(waiter)); }

const xrt_parker xrt_coroutine_parker = {park, wake};

xwaitresult xrt_fail_outside_coroutine(void) {
  return fail_wait(XERR_STATE, "the call must be made by a coroutine");
}
