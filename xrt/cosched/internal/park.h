// How a coroutine parks and is woken: its xrt_parker, inline for the paths that know their caller.

#ifndef XRT_COSCHED_INTERNAL_PARK_H_
#define XRT_COSCHED_INTERNAL_PARK_H_

#include "xrt/cosched/internal/sched.h"

// Runs others until `self` is next.
XRT_INLINE void suspend(xcoro* self) {
  xcoro* next = successor(self->sched);
  if (likely(next != self)) switch_to(self->sched, &self->fiber, next, false);
}

XRT_INLINE xwaitresult coroutine_park(xrt_waiter* waiter, xdeadline deadline) {
  xcoro* self = coroutine_of(waiter);
  if (unlikely(deadline != XRT_DEADLINE_NEVER))
    xrt_timer_start(&self->sched->timers, &self->timer, deadline);
  suspend(self);
  if (unlikely(self->timer.position)) xrt_timer_stop(&self->sched->timers, &self->timer);
  return (xwaitresult)waiter->outcome;
}

XRT_INLINE void coroutine_wake(xrt_waiter* waiter) { make_ready(coroutine_of(waiter)); }

#endif  // XRT_COSCHED_INTERNAL_PARK_H_
