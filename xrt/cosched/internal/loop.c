// A scheduler's loop.
//
// Coroutines switch straight to one another, and read the clock each time a *budget* of turns is
// used up. They come back to the loop when none is ready, when there is mail, and when the clock
// shows that a timer is due or the descriptors have waited long enough.

#include "xrt/cosched/internal/sched.h"

enum {
  // The most turns that pass before a due timer is noticed, however slow they are.
  MAX_BUDGET = 12,
  KEPT_WHEN_EMPTY = 64,
};

// How long busy coroutines may keep descriptors waiting, and how long a budget should take at most.
#define CHECK_INTERVAL (50 * XRT_MICROSECOND)

_Thread_local xcosched* xrt_running_sched XRT_TLS_MODEL;

static bool awaits_descriptors(const xcosched* sched) {
  return sched->reactor && sched->reactor_ops->is_busy(sched->reactor);
}

// Quick coroutines get a large budget, so that the clock costs them little; slow ones a small.
static xdeadline read_clock(xcosched* sched) {
  xdeadline now = xrt_now();
  bool is_slow = now - sched->clock_read_at > CHECK_INTERVAL;
  sched->full_budget = is_slow ? 1 : (uint32_t)min_size(2 * (size_t)sched->full_budget, MAX_BUDGET);
  sched->clock_read_at = now;
  return now;
}

bool xrt_sched_renew_budget(xcosched* sched) {
  if (!sched->hands_over || cxx_watch_count_budget(&sched->cxx)) return false;
  bool polls = awaits_descriptors(sched);
  if (!polls && sched->timers.count == 0) {
    sched->budget = MAX_BUDGET;
    return true;
  }
  xdeadline now = read_clock(sched);
  sched->budget = sched->full_budget;
  return timers_earliest(&sched->timers) > now &&
         !(polls && now - sched->polled_at > CHECK_INTERVAL);
}

// Readies the coroutines whose descriptor is ready, and then those whose deadline has passed.
static bool wake_those_due(xcosched* sched) {
  bool polls = awaits_descriptors(sched);
  if (!polls && sched->timers.count == 0) return true;
  xdeadline now = read_clock(sched);
  if (polls && (!sched->ready.first || now - sched->polled_at > CHECK_INTERVAL ||
                timers_earliest(&sched->timers) <= now)) {
    sched->polled_at = now;
    if (!sched->reactor_ops->poll(sched->reactor, 0)) return false;
  }
  while (timers_earliest(&sched->timers) <= now) {
    xcoro* sleeper = container_of(sched->timers.heap[0].timer, xcoro, timer);
    xrt_timer_stop(&sched->timers, &sleeper->timer);
    if (waiter_claim(&sleeper->base.waiter, XWAIT_TIMEOUT)) run_queue_push(&sched->ready, sleeper);
  }
  return true;
}

static void sleep_on_mailbox(xcosched* sched, xdeadline deadline) {
  for (xrt_backoff backoff = {0}; xrt_backoff_step(&backoff, &XRT_BACKOFF_FOR_WAKE);) {
    if (has_mail(sched) || (backoff.yields && limit_passed(&(xrt_limit){deadline}))) return;
  }
  if (!change_signal(sched, XRT_SIGNAL_NONE, XRT_SIGNAL_SLEEPING)) return;
  xdeadline since = xrt_clock_now();
  xrt_futex_wait(&sched->mailbox.signal, XRT_SIGNAL_SLEEPING, deadline);
  xrt_backoff_report_sleep(since);
  change_signal(sched, XRT_SIGNAL_SLEEPING, XRT_SIGNAL_NONE);
}

// Waits for mail, a descriptor, a timer or `deadline`. May return early.
static bool idle(xcosched* sched, xdeadline deadline) {
  if (sched->alive == 0) xrt_sched_trim(sched, KEPT_WHEN_EMPTY);
  xdeadline timer = timers_earliest(&sched->timers);
  if (timer < deadline) deadline = timer;
  if (is_simulated(sched)) return sched->simulation.idle(sched, deadline);
  if (!awaits_descriptors(sched)) {
    sleep_on_mailbox(sched, deadline);
  } else if (change_signal(sched, XRT_SIGNAL_NONE, XRT_SIGNAL_POLLING)) {
    bool polled = sched->reactor_ops->poll(sched->reactor, deadline);
    change_signal(sched, XRT_SIGNAL_POLLING, XRT_SIGNAL_NONE);
    sched->polled_at = xrt_clock_now();
    return polled;
  }
  return true;
}

// Looks for a C++ runtime, if one may have come since the last look. Whatever exceptions are in
// flight then belong to `last`, the fiber that has run in between.
static void look_for_cxx_runtime(xcosched* sched, xrt_fiber* last) {
  xrt_cxx_watch* cxx = &sched->cxx;
  if (likely(!cxx_watch_saw_library(cxx) && !cxx_watch_count_budget(cxx))) return;
  cxx_watch_search(cxx);
  if (cxx->runtime.exceptions && last != &sched->loop) {
    last->exceptions = *cxx->runtime.exceptions;
    *cxx->runtime.exceptions = (xrt_exceptions){0};
  }
}

// Runs the next coroutine, and with `onward` those that it hands over to.
static void dispatch(xcosched* sched, bool onward) {
  if (is_simulated(sched)) sched->simulation.reorder(sched);
  sched->hands_over = onward && !is_simulated(sched);
  sched->budget = sched->hands_over ? sched->full_budget : 1;
  look_for_cxx_runtime(sched, &sched->loop);
  switch_to(sched, &sched->loop, run_queue_pop(&sched->ready), false);
  look_for_cxx_runtime(sched, sched->returned);
  if (sched->stack_to_discard) {
    xrt_stack_discard(&sched->stacks, sched->stack_to_discard);
    sched->stack_to_discard = NULL;
  }
}

// Whether no coroutine and no post is left, and none is to be waited for.
static bool is_finished(xcosched* sched, xrt_drive_mode mode) {
  if (sched->alive) return false;
  xrt_mailbox* mailbox = &sched->mailbox;
  lock_acquire(&mailbox->lock);
  bool finished =
      mailbox->post_count == 0 && (!mode.until_closed || load_relaxed(&mailbox->closed));
  lock_release(&mailbox->lock);
  return finished;
}

static xwaitresult loop(xcosched* sched, xrt_drive_mode mode, xrt_limit limit) {
  for (;;) {
    bool late = limit_passed(&limit);  // First, so that work that came in time is still seen.
    bool ran = has_mail(sched) && xrt_mailbox_collect(sched);
    if (!wake_those_due(sched)) return XWAIT_ERROR;
    if (sched->ready.first) {
      dispatch(sched, !mode.one_step);
      ran = true;
    }
    if (ran && mode.one_step) return XWAIT_OK;
    if (ran) continue;
    if (is_finished(sched, mode)) return XWAIT_CLOSED;
    if (late) return XWAIT_TIMEOUT;
    if (!has_mail(sched) && !idle(sched, limit.value)) return XWAIT_ERROR;
  }
}

static void swap_randomness(xcosched* sched) {
  uint64_t random = xrt_self.random;
  xrt_self.random = sched->simulation.random;
  sched->simulation.random = random;
}

xwaitresult xrt_sched_drive(xcosched* sched, xrt_drive_mode mode, xrt_limit limit) {
  if (!check_owner(sched) || !limit_check(limit)) return XWAIT_ERROR;
  if (xrt_running_sched) return fail_wait(XERR_STATE, "this thread is already running a scheduler");
  xrt_running_sched = sched;
  sanitizer_adopt(&sched->loop.sanitizer);
  if (is_simulated(sched)) {
    xrt_self.virtual_clock = &sched->simulation.clock;
    swap_randomness(sched);
  }
  if (sched->reactor) change_signal(sched, XRT_SIGNAL_POLLING, XRT_SIGNAL_NONE);
  sched->cxx.budgets_left = 0;

  xwaitresult result = loop(sched, mode, limit);

  if (sched->alive == 0) xrt_sched_trim(sched, KEPT_WHEN_EMPTY);
  if (sched->reactor) sched->reactor_ops->leave(sched->reactor);
  if (is_simulated(sched)) swap_randomness(sched);
  xrt_self.virtual_clock = NULL;
  xrt_running_sched = NULL;
  return result;
}
