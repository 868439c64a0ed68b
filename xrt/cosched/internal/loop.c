// A scheduler's loop.
//
// Coroutines switch straight to one another, and read the clock each time a *budget* of turns is
// used up. They come back to the loop when none is ready, when there is mail, and when the clock
// shows that a timer is due or the descriptors have waited long enough.

#include "xrt/cosched/internal/sched.h"

enum {
  // The most turns that pass before a due timer is noticed, however slow they are.
  MAX_BUDGET = 12,
  BUDGETS_PER_LOOK = 64,  // In a pool.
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
  sched->turns_owed -= (uint32_t)min_size(sched->turns_owed, sched->full_budget);
  int64_t taken = now - sched->clock_read_at;
  if (taken <= CHECK_INTERVAL / 2) {
    sched->full_budget = (uint32_t)min_size(2 * (size_t)sched->full_budget, MAX_BUDGET);
  } else if (taken > CHECK_INTERVAL) {
    sched->full_budget = 1 + (uint32_t)((sched->full_budget - 1) * CHECK_INTERVAL / taken);
  }
  sched->clock_read_at = now;
  return now;
}

// Whoever another poll readied would have to wait behind those from the last one anyway.
static bool is_time_to_poll(const xcosched* sched, xdeadline now) {
  return sched->turns_owed == 0 && now - sched->polled_at > CHECK_INTERVAL;
}

static bool is_time_to_look_around(xcosched* sched) {
  return sched->pool_ops && --sched->budgets_until_look < 0;
}

bool xrt_sched_renew_budget(xcosched* sched) {
  sched->budget = 1;  // After a no, the next turn asks again.
  if (!sched->hands_over || cxx_watch_count_budget(&sched->cxx) || is_time_to_look_around(sched)) {
    return false;
  }
  bool polls = awaits_descriptors(sched);
  if (!polls && next_deadline(sched) == XRT_DEADLINE_NEVER) {
    sched->budget = MAX_BUDGET;
    return true;
  }
  xdeadline now = read_clock(sched);
  if (next_deadline(sched) <= now || (polls && is_time_to_poll(sched, now))) {
    return false;
  }
  sched->budget = sched->full_budget;
  return true;
}

// Readies the coroutines whose descriptor is ready, and then those whose deadline has passed.
static bool wake_those_due(xcosched* sched) {
  bool polls = awaits_descriptors(sched);
  if (!polls && next_deadline(sched) == XRT_DEADLINE_NEVER) return true;
  xdeadline now = read_clock(sched);
  if (sched->waves.sweep_at <= now) xrt_sched_sweep(sched);
  if (sched->retry_at <= now) sched->worker_ops->retry(sched->worker);
  if (polls && (!sched->ready.first || is_time_to_poll(sched, now) ||
                timers_earliest(&sched->timers) <= now)) {
    sched->polled_at = now;
    if (!sched->reactor_ops->poll(sched->reactor, 0)) return false;
  }
  while (timers_earliest(&sched->timers) <= now) {
    xcoro* sleeper = container_of(sched->timers.heap[0].timer, xcoro, timer);
    xrt_timer_stop(&sched->timers, &sleeper->timer);
    if (waiter_claim(waiter_of(sleeper), XWAIT_TIMEOUT)) run_queue_push(&sched->ready, sleeper);
  }
  return true;
}

bool xrt_sched_spin(xcosched* sched, xdeadline deadline) {
  if (awaits_descriptors(sched)) return sched->reactor_ops->spin(sched->reactor, deadline);
  for (xrt_backoff backoff = {0}; xrt_backoff_step(&backoff, &XRT_BACKOFF_FOR_WAKE);) {
    if (has_mail(sched) || (backoff.since && limit_passed(&(xrt_limit){deadline}))) return false;
  }
  return true;
}

static void sleep_on_mailbox(xcosched* sched, xdeadline deadline) {
  if (!change_signal(sched, XRT_SIGNAL_NONE, XRT_SIGNAL_SLEEPING)) return;
  int64_t since = xrt_backoff_begin_sleep();
  xrt_futex_wait(&sched->mailbox.signal, XRT_SIGNAL_SLEEPING, deadline);
  xrt_backoff_end_sleep(&(xrt_backoff){0}, since);
  change_signal(sched, XRT_SIGNAL_SLEEPING, XRT_SIGNAL_NONE);
}

bool xrt_sched_sleep(xcosched* sched, xdeadline deadline) {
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

// Waits for mail, a descriptor, a timer or `deadline`. May return early.
static bool idle(xcosched* sched, xdeadline deadline) {
  if (sched->alive == 0) xrt_sched_trim_empty(sched, true);
  xdeadline timer = next_deadline(sched);
  if (timer < deadline) deadline = timer;
  if (is_simulated(sched)) return sched->simulation.idle(sched, deadline);
  if (sched->pool_ops) return sched->pool_ops->idle(sched->worker, deadline);
  return !xrt_sched_spin(sched, deadline) || xrt_sched_sleep(sched, deadline);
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

// Runs the next coroutine, and with `onward` those that it hands over to. Returns whether there was
// one: the starter may have none to give.
static bool dispatch(xcosched* sched, bool onward) {
  if (is_simulated(sched)) sched->simulation.reorder(sched);
  sched->hands_over = onward && !is_simulated(sched);
  sched->budget = sched->hands_over ? sched->full_budget : 1;
  look_for_cxx_runtime(sched, &sched->loop);
  xcoro* next = run_queue_pop(&sched->ready);
  if (next == &sched->starter && !(next = sched->worker_ops->start(sched->worker))) return false;
  switch_to(sched, &sched->loop, next, false);
  look_for_cxx_runtime(sched, sched->returned);
  if (sched->stack_to_discard) {
    xrt_stack_discard(&sched->stacks, sched->stack_to_discard, XRT_STACK_CACHE);
    sched->stack_to_discard = NULL;
  }
  return true;
}

// Whether no coroutine, task or post is left, and none is to be waited for.
static bool is_finished(xcosched* sched, xrt_drive_mode mode) {
  if (sched->alive || (sched->worker && sched->worker_ops->has_tasks(sched->worker))) return false;
  xrt_mailbox* mailbox = &sched->mailbox;
  lock_acquire(&mailbox->lock);
  bool finished = mailbox->post_count == 0 && !mailbox->is_kept &&
                  (!mode.until_closed || load_relaxed(&mailbox->closed));
  lock_release(&mailbox->lock);
  return finished;
}

static xwaitresult loop(xcosched* sched, xrt_drive_mode mode, xrt_limit limit) {
  for (;;) {
    bool late = limit_passed(&limit);  // First, so that work that came in time is still seen.
    bool ran = has_mail(sched) && xrt_mailbox_collect(sched);
    if (!wake_those_due(sched)) return XWAIT_ERROR;
    if (is_time_to_look_around(sched)) {
      sched->budgets_until_look = BUDGETS_PER_LOOK;
      sched->pool_ops->look_around(sched->worker);
    }
    if (sched->ready.first) ran |= dispatch(sched, !mode.one_step);
    if (ran && mode.one_step) return XWAIT_OK;
    if (ran || sched->ready.first) continue;
    if (is_finished(sched, mode)) return XWAIT_CLOSED;
    if (late) return XWAIT_TIMEOUT;
    if (!has_mail(sched) && !idle(sched, limit.value)) return XWAIT_ERROR;
  }
}

#ifdef XRT_USE_ASAN
XRT_COLD void xrt_fiber_switch_with_asan(void** from, void* to) {
  xcosched* sched = xrt_running_sched;
  xrt_stack_bounds here = sched->current_stack;
  const xrt_stack* stack = xrt_self.coroutine ? running()->stack : NULL;
  sched->current_stack = stack ? (xrt_stack_bounds){stack->base, stack->size} : sched->loop_stack;
  xrt_asan_switch(from, to, &here, &sched->current_stack);
}
#endif

static void swap_randomness(xcosched* sched) {
  uint64_t random = xrt_self.random;
  xrt_self.random = sched->simulation.random;
  sched->simulation.random = random;
}

xwaitresult xrt_sched_drive(xcosched* sched, xrt_drive_mode mode, xrt_limit limit) {
  if (!check_owner(sched) || !limit_check(limit)) return XWAIT_ERROR;
  if (xrt_running_sched) return fail_wait(XERR_STATE, "this thread is already running a scheduler");
  xrt_running_sched = sched;
  xrt_self.cooperate = sched->is_cooperative ? xrt_cooperate : NULL;
  xrt_self.calls_until_yield = XRT_CALLS_PER_YIELD;
  sanitizer_adopt(&sched->loop.sanitizer);
#ifdef XRT_USE_ASAN
  if (asan_is_present()) sched->current_stack = sched->loop_stack = xrt_asan_current_stack();
#endif
  if (is_simulated(sched)) {
    xrt_self.virtual_clock = &sched->simulation.clock;
    swap_randomness(sched);
  }
  if (sched->reactor) change_signal(sched, XRT_SIGNAL_POLLING, XRT_SIGNAL_NONE);
  sched->cxx.budgets_left = 0;

  xwaitresult result = loop(sched, mode, limit);

  if (sched->alive == 0) xrt_sched_trim_empty(sched, false);
  if (sched->reactor) sched->reactor_ops->leave(sched->reactor);
  if (is_simulated(sched)) swap_randomness(sched);
  xrt_self.virtual_clock = NULL;
  xrt_self.cooperate = NULL;
  xrt_running_sched = NULL;
  return result;
}
