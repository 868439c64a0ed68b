#include "xrt/wait/internal/thread_parker.h"

#include "xrt/wait/internal/cancel_flag.h"
#include "xrt/wait/internal/self.h"

// Returns whether the waiter was woken while it backed off.
static bool spin(xrt_waiter* waiter, xdeadline deadline) {
  do {
    if (load_acquire(&waiter->state) & XRT_WOKEN) return true;  // See thread_wake_if_spinning().
    // The spinning is too short to matter to a deadline, but not what follows it.
    if (waiter->backoff.since && limit_passed(&(xrt_limit){deadline})) return false;
  } while (xrt_backoff_step(&waiter->backoff, &XRT_BACKOFF_FOR_WAKE));
  return false;
}

XRT_COLD xwaitresult xrt_thread_park(xrt_waiter* waiter, xdeadline deadline,
                                     bool (*sleep)(xrt_waiter* waiter, xdeadline deadline)) {
  if (!spin(waiter, deadline) &&
      !(atomic_fetch_or_explicit(&waiter->state, XRT_ASLEEP, memory_order_acq_rel) & XRT_WOKEN)) {
    int64_t since = xrt_backoff_begin_sleep();
    if (!sleep(waiter, deadline) && !xrt_waiter_claim_unless(waiter, XWAIT_TIMEOUT, XRT_CLAIMED)) {
      sleep(waiter, XRT_DEADLINE_NEVER);  // The winner is still at work.
    }
    xrt_backoff_end_sleep(&waiter->backoff, since);
  }
  // A cancellation that has won has taken the node out.
  xrt_cancel_flag* cancel = waiter->cancel;
  if (cancel && waiter->outcome != XWAIT_CANCELLED) {
    xrt_cancel_flag_unregister(cancel, &waiter->cancel_node);
  }
  return (xwaitresult)waiter->outcome;
}

static XRT_COLD bool futex_sleep(xrt_waiter* waiter, xdeadline deadline) {
  // The load acquires what the winner wrote, from the addition in futex_wake().
  for (uint32_t state; !((state = load_acquire(&waiter->state)) & XRT_WOKEN);) {
    if (xrt_self.virtual_clock && deadline != XRT_DEADLINE_NEVER) {
      *xrt_self.virtual_clock = deadline;  // No other thread takes part, so nothing can come first.
      return false;
    }
    if (!xrt_futex_wait(&waiter->state, state, deadline)) return false;
  }
  return true;
}

static xwaitresult futex_park(xrt_waiter* waiter, xdeadline deadline) {
  return xrt_thread_park(waiter, deadline, futex_sleep);
}

static void futex_wake(xrt_waiter* waiter) {
  if (thread_wake_if_spinning(waiter)) return;
  xrt_backoff_report_wake();
  xrt_futex_add_and_wake(&waiter->state, XRT_WOKEN, 1, NULL);
}

const xrt_parker xrt_futex_parker = {.park = futex_park, .wake = futex_wake};
