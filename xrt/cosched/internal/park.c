// How a coroutine parks and is woken. A wake from another thread goes through the mailbox, whose
// lock publishes what the winner wrote.

#include "xrt/cosched/internal/sched.h"
#include "xrt/wait/internal/sequence.h"

enum { SPINS_PER_TURN = 128 };

// A waiter on the stack is claimed in the embedded one's stead, and that one parks the coroutine.
static XRT_NOINLINE xwaitresult park_stack_waiter(xrt_waiter* waiter, xdeadline deadline) {
  xcoro* self = running();
  self->base.waiter.subject = waiter->subject;  // For caller_spins_for().
  store_relaxed(&self->stack_waiter, waiter);
  coroutine_park(&self->base.waiter, deadline);
  store_relaxed(&self->stack_waiter, NULL);
  return stack_waiter_finish(waiter);
}

static xwaitresult park(xrt_waiter* waiter, xdeadline deadline) {
  return likely(waiter->is_embedded) ? coroutine_park(waiter, deadline)
                                     : park_stack_waiter(waiter, deadline);
}

static void wake(xrt_waiter* waiter) {
  xrt_waiter* embedded = likely(waiter->is_embedded) ? waiter : &waiter->coroutine->waiter;
  if (wake_if_local(embedded)) return;
  embedded->is_woken_remotely = true;
  xrt_mailbox_wake(coroutine_of(embedded));
}

// A wake from another thread costs both threads several cache lines, so a coroutine that is about
// to get its next item does better to wait for it where it is. But the thread is not its own. While
// other work is ready, it gets only so many steps before it has to suspend. And the more often in a
// row it has had to suspend after all, the more seldom it tries.
static bool may_spin(xrt_waiter* waiter, bool is_first_step) {
  xcoro* self = coroutine_of(waiter);
  xcosched* sched = self->sched;
  if (is_first_step) self->vain_spins = self->has_spun ? 0 : self->vain_spins + 1;
  if (sched->ready.first || has_mail(sched)) {
    if (!self->has_spun) self->spins = 0;
    if (!is_zero_or_power_of_two(self->vain_spins) || self->spins == SPINS_PER_TURN) return false;
    self->spins++;
  } else {
    self->spins = 0;
  }
  self->has_spun = true;
  return spend_budget(sched);
}

const xrt_parker xrt_coroutine_parker = {.park = park, .wake = wake, .may_spin = may_spin};

// The count is the thread's, and a suspension leaves it alone: that costs a busy scheduler one more
// turn in so many calls, and saves every turn a store.
bool xrt_cooperate(xrt_limit limit) {
  if (!may_suspend() || limit_is_try(limit)) return false;
  if (is_yield_due() && !limit_passed(&limit)) {
    xrt_self.calls_until_yield = XRT_CALLS_PER_YIELD;
    go_to_back_of_queue(running());
  }
  return true;
}

xwaitresult xrt_fail_outside_coroutine(void) {
  return fail_wait(XERR_STATE, "the call must be made by a coroutine");
}
