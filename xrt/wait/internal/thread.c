#include "xrt/wait/internal/thread.h"

#include "xrt/platform/internal/futex.h"
#include "xrt/wait/internal/self.h"

// Returns whether the waiter was woken while it backed off.
static bool spin(xrt_waiter* waiter, xdeadline deadline) {
  do {
    if (load_acquire(&waiter->state) & XRT_WOKEN) return true;  // Pairs with thread_finish().
    // Pauses are too short to matter to a deadline; a yield may take a time slice.
    if (waiter->backoff.yields && limit_passed(&(xrt_limit){deadline})) return false;
  } while (xrt_backoff_step(&waiter->backoff, XRT_BACKOFF_HANDOFF));
  return false;
}

xwaitresult xrt_thread_park(xrt_waiter* waiter, xdeadline deadline,
                            bool (*sleep)(xrt_waiter* waiter, xdeadline deadline)) {
  // The update pairs with thread_finish(): either we see its bit, or it sees ours.
  if (!spin(waiter, deadline) && !(atomic_fetch_or(&waiter->state, XRT_ASLEEP) & XRT_WOKEN)) {
    xdeadline since = xrt_clock_now();
    if (!sleep(waiter, deadline) && !waiter_claim(waiter, XWAIT_TIMEOUT)) {
      sleep(waiter, XRT_DEADLINE_NEVER);  // The winner is still at work.
    }
    xrt_backoff_slept(since);
  }
  xrt_interrupt* interrupt = waiter->interrupt;
  if (interrupt && waiter->outcome != XWAIT_CANCELLED) {
    lock_acquire(&interrupt->lock);
    queue_leave(&interrupt->waiters, &waiter->watch);
    lock_release(&interrupt->lock);
  }
  return waiter_outcome(waiter);
}

static bool futex_sleep(xrt_waiter* waiter, xdeadline deadline) {
  // The load pairs with futex_wake().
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
  if (thread_finish(waiter)) return;
  xrt_self.habits.has_roused = true;
  xrt_futex_add_and_wake(&waiter->state, XRT_WOKEN, 1, NULL);
}

const xrt_parker xrt_futex_parker = {futex_park, futex_wake};
