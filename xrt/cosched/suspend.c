// The suspensions that need no channel.

#include "xrt/cosched/internal/sched.h"

bool xrtCoShield(bool on) {
  if (!check_in_coroutine()) return false;
  xcoro* self = running();
  bool before = !self->base.waiter.cancel;
  self->base.waiter.cancel = on ? NULL : &self->token.flag;
  return before;
}

xwaitresult xrtCoYield(void) {
  if (!check_in_coroutine()) return XWAIT_ERROR;
  xcoro* self = running();
  go_to_back_of_queue(self);
  return cancel_flag_is_set(self->base.waiter.cancel) ? XWAIT_CANCELLED : XWAIT_OK;
}

static void describe_plainly(const void* operation, xrt_writer* out) {
  out->print(out, "%s", (const char*)operation);
}

// A sleep is a wait on a list that nobody else knows.
static xwaitresult sleep_for(xrt_limit limit) {
  if (!begin_await(limit) || !limit_check(limit)) return XWAIT_ERROR;
  if (limit_passed(&limit)) return xrtCoYield();
  xrt_wait_list alone = {0};
  lock_acquire(&alone.lock);
  static const xrt_wait_request request = {.describe = describe_plainly, .subject = "sleep"};
  xwaitresult result = xrt_wait_list_wait(&alone, &request, limit, coroutine_caller());
  return result == XWAIT_TIMEOUT ? XWAIT_OK : result;
}

xwaitresult xrtCoSleep(int64_t milliseconds) { return sleep_for(limit_for(milliseconds)); }

xwaitresult xrtCoSleepUntil(xdeadline deadline) { return sleep_for(limit_until(deadline)); }

bool xrtCoWake(xcoro* coroutine) {
  if (!check_handle(coroutine)) return false;
  xrt_wait_list* parked = &coroutine->permit.parked;
  xrt_wakes wakes = {0};
  lock_acquire(&parked->lock);
  coroutine->permit.stored = !xrt_wait_list_claim(parked, XWAIT_OK, &wakes);
  xrt_wait_list_unlock_and_wake(parked, wakes);
  return true;
}

static xwaitresult take_permit(xrt_limit limit) {
  if (!begin_await(limit) || !limit_check(limit)) return XWAIT_ERROR;
  xcoro* self = running();
  xrt_wait_list* parked = &self->permit.parked;
  lock_acquire(&parked->lock);
  if (!self->permit.stored) {
    static const xrt_wait_request request = {.describe = describe_plainly, .subject = "park"};
    return xrt_wait_list_wait(parked, &request, limit, coroutine_caller());
  }
  self->permit.stored = false;
  lock_release(&parked->lock);
  return XWAIT_OK;
}

xwaitresult xrtCoPark(void) { return take_permit(XRT_LIMIT_NONE); }

xwaitresult xrtCoParkFor(int64_t milliseconds) { return take_permit(limit_for(milliseconds)); }

xwaitresult xrtCoParkUntil(xdeadline deadline) { return take_permit(limit_until(deadline)); }

static void describe_join(const void* target, xrt_writer* out) {
  out->print(out, "join ");
  describe_coroutine(target, out);
}

// Follows the joins from `target`, to see whether they lead to `self`. If they do, they pass only
// coroutines that are waiting for `self`, directly or not. So it counts those off as it goes, and
// stops when none is left: a join costs no more than the smaller of the two groups that it
// connects.
static bool closes_cycle(xcoro* self, const xcoro* target) {
  xcoro *searched = self, *last = self;  // The ends of a queue, for a breadth-first search.
  for (const xrt_node* joiner = queue_first(&self->joiners.queue); target != self;) {
    if (!target->joining || !waiter_is_armed(&target->base.waiter)) return false;
    target = target->joining;
    while (!joiner) {
      if (searched == last) return false;
      searched = searched->next_to_search;
      joiner = queue_first(&searched->joiners.queue);
    }
    last = last->next_to_search = coroutine_of(joiner->waiter);
    joiner = joiner->next;
  }
  return true;
}

static xwaitresult wait_for_return(xcoro* target, xrt_limit limit) {
  if (!check_in_coroutine() || !check_handle(target) || !limit_check(limit)) return XWAIT_ERROR;
  xcoro* self = running();
  if (target->sched != self->sched) {
    return fail_wait(XERR_STATE, "the coroutine to join belongs to another scheduler");
  }
  if (target->phase == XRT_FINISHED) return XWAIT_OK;
  if (closes_cycle(self, target)) return fail_wait(XERR_STATE, "the join would wait for itself");
  // A join that is cancelled comes back to the list, perhaps after the target's handle has died.
  token_ref(&target->token);
  self->joining = target;
  lock_acquire(&target->joiners.lock);
  xrt_wait_request request = {.describe = describe_join, .subject = target};
  xwaitresult result = xrt_wait_list_wait(&target->joiners, &request, limit, coroutine_caller());
  self->joining = NULL;
  xrt_token_unref(&target->token);
  return result;
}

// It does not yield first, since a detached target's handle could die meanwhile.
static xwaitresult join(xcoro* target, xrt_limit limit) {
  xwaitresult result = wait_for_return(target, limit);
  yield_if_due(limit);
  return result;
}

xwaitresult xrtCoJoin(xcoro* coroutine) { return join(coroutine, XRT_LIMIT_NONE); }

xwaitresult xrtCoJoinFor(xcoro* coroutine, int64_t milliseconds) {
  return join(coroutine, limit_for(milliseconds));
}

xwaitresult xrtCoJoinUntil(xcoro* coroutine, xdeadline deadline) {
  return join(coroutine, limit_until(deadline));
}
