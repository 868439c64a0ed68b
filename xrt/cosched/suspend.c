// The suspensions that need no channel.

#include "xrt/cosched/internal/park.h"

const xrt_parker xrt_coroutine_parker = {coroutine_park, coroutine_wake};

xwaitresult xrt_fail_outside_coroutine(void) {
  return fail_wait(XERR_STATE, "the call must be made by a coroutine");
}

bool xrtCoShield(bool on) {
  if (!check_in_coroutine()) return false;
  xcoro* self = running();
  bool before = !self->task.waiter.interrupt;
  self->task.waiter.interrupt = on ? NULL : &self->token.interrupt;
  return before;
}

xwaitresult xrtCoYield(void) {
  if (!check_in_coroutine()) return XWAIT_ERROR;
  xcoro* self = running();
  run_queue_push(&self->sched->ready, self);
  suspend(self);
  return interrupt_is_raised(self->task.waiter.interrupt) ? XWAIT_CANCELLED : XWAIT_OK;
}

static bool describe_plainly(const void* operation, size_t index, xrt_wait_info* info) {
  *info = (xrt_wait_info){.operation = operation};
  return index == 0;
}

static xrt_waiter* own_waiter(xrt_describe describe, const void* subject) {
  xrt_waiter* waiter = &xrt_self.task->waiter;
  waiter->describe = describe;
  waiter->subject = subject;
  return waiter;
}

static xwaitresult sleep_for(xrt_limit limit) {
  if (!check_in_coroutine() || !limit_check(limit)) return XWAIT_ERROR;
  if (limit_passed(&limit)) return xrtCoYield();
  xrt_waiter* waiter = own_waiter(describe_plainly, "sleep");
  xwaitresult result = xrt_waiter_arm(waiter, &limit);
  if (result == XWAIT_OK) result = waiter_park(waiter, limit);
  return result == XWAIT_TIMEOUT ? XWAIT_OK : result;
}

xwaitresult xrtCoSleep(int64_t milliseconds) { return sleep_for(limit_for(milliseconds)); }

xwaitresult xrtCoSleepUntil(xdeadline deadline) { return sleep_for(limit_until(deadline)); }

bool xrtCoWake(xcoro* coroutine) {
  if (!check_handle(coroutine)) return false;
  lock_acquire(&coroutine->permit.lock);
  bool parked = queue_claim(&coroutine->permit.parked, XWAIT_OK) != NULL;
  coroutine->permit.registered -= parked;
  coroutine->permit.stored = !parked;
  lock_release(&coroutine->permit.lock);
  if (parked) make_ready(coroutine);
  return true;
}

static xwaitresult take_permit(xrt_limit limit) {
  if (!check_in_coroutine() || !limit_check(limit)) return XWAIT_ERROR;
  xcoro* self = running();
  lock_acquire(&self->permit.lock);
  if (self->permit.stored) {
    self->permit.stored = false;
    lock_release(&self->permit.lock);
    return XWAIT_OK;
  }
  return xrt_wait_in(&self->permit.parked, &self->permit.lock, &self->permit.registered,
                     own_waiter(describe_plainly, "park"), limit);
}

xwaitresult xrtCoPark(void) { return take_permit(XRT_LIMIT_NONE); }

xwaitresult xrtCoParkFor(int64_t milliseconds) { return take_permit(limit_for(milliseconds)); }

xwaitresult xrtCoParkUntil(xdeadline deadline) { return take_permit(limit_until(deadline)); }

static bool describe_join(const void* target, size_t index, xrt_wait_info* info) {
  *info = (xrt_wait_info){.operation = "join", .kind = XRT_WAITS_FOR_COROUTINE, .object = target};
  return index == 0;
}

static bool closes_cycle(const xcoro* self, const xcoro* target) {
  // The first test keeps a long chain, built from either end, linear.
  if (queue_is_empty(&self->joiners)) return target == self;
  while (target != self && target->joining && waiter_is_armed(&target->task.waiter)) {
    target = target->joining;
  }
  return target == self;
}

// The queue of joiners needs no lock: only the scheduler's thread touches it.
static xwaitresult join(xcoro* target, xrt_limit limit) {
  if (!check_in_coroutine() || !check_handle(target) || !limit_check(limit)) return XWAIT_ERROR;
  xcoro* self = running();
  if (target->sched != self->sched) {
    return fail_wait(XERR_STATE, "the coroutine to join belongs to another scheduler");
  }
  if (target->phase == XRT_FINISHED) return XWAIT_OK;
  if (closes_cycle(self, target)) return fail_wait(XERR_STATE, "the join would wait for itself");
  xrt_waiter* waiter = own_waiter(describe_join, target);
  xwaitresult result = xrt_waiter_arm(waiter, &limit);
  if (result != XWAIT_OK) return result;
  xrt_node node = {.waiter = waiter};
  queue_append(&target->joiners, &node);
  self->joining = target;
  result = waiter_park(waiter, limit);
  self->joining = NULL;
  // A target that has finished, and may be gone, has taken out even the nodes that lost.
  if (node.linked) queue_remove(&target->joiners, &node);
  return result;
}

xwaitresult xrtCoJoin(xcoro* coroutine) { return join(coroutine, XRT_LIMIT_NONE); }

xwaitresult xrtCoJoinFor(xcoro* coroutine, int64_t milliseconds) {
  return join(coroutine, limit_for(milliseconds));
}

xwaitresult xrtCoJoinUntil(xcoro* coroutine, xdeadline deadline) {
  return join(coroutine, limit_until(deadline));
}
