#include "xrt/wait/internal/thread_parker.h"

#include "xrt/wait/internal/self.h"
#include "xrt/wait/internal/sequence.h"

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
  return stack_waiter_finish(waiter);
}

static XRT_COLD bool futex_sleep(xrt_waiter* waiter, xdeadline deadline) {
  // The load acquires what the winner wrote, from the addition in futex_wake().
  for (uint32_t state; !((state = load_acquire(&waiter->state)) & XRT_WOKEN);) {
    // No other thread takes part in a simulation, so only its clock can end the wait.
    xrt_virtual_clock* clock = xrt_self.virtual_clock;
    if (clock && clock->advance(clock, deadline)) continue;
    if (clock && deadline != XRT_DEADLINE_NEVER) return false;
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
