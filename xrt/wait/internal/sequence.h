// The wait sequence: the one way in which a call blocks. waiter.h has the side of those who end it.
//
// The call holds the lock of each thing that it waits for, and has found that none is ready. It
//
//  1. arms its waiter, unless it is cancelled or out of time;
//  2. registers a node in each thing's queue, and unlocks;
//  3. parks, until it has been claimed and woken;
//  4. unregisters the nodes that lost.
//
// No wake-up is lost, since whoever makes a thing ready does that under its lock: either before the
// call looked, or after its node was queued. The call never touches the winner's object again, so
// that may be freed as soon as the winner has unlocked it.
//
// Most things to wait for need only wait_list.h, which supplies the steps.

#ifndef XRT_WAIT_INTERNAL_SEQUENCE_H_
#define XRT_WAIT_INTERNAL_SEQUENCE_H_

#include "xrt/wait/internal/cancel_flag.h"

// What differs from one kind of wait to another. `wait` is the caller's own state.
typedef struct {
  void (*unlock)(void* wait);  // In place of the rest, if step 1 refuses.
  void (*register_and_unlock)(void* wait, xrt_waiter* waiter);
  void (*unregister)(void* wait, xwaitresult outcome);
  // NULL, or the parker's own function if the waiter is known to be a coroutine's: it saves a call.
  xrt_park park_coroutine;
} xrt_wait_steps;

// Whether node `waiter->index` has won. It has then left its queue; any other may not have.
XRT_INLINE bool outcome_is_from_node(xwaitresult outcome) {
  return outcome == XWAIT_OK || outcome == XWAIT_CLOSED;
}

// Opens `waiter` to claims and returns XWAIT_OK, after which it must park; or XWAIT_CANCELLED.
xwaitresult xrt_waiter_arm(xrt_waiter* waiter);

// A coroutine stays in its cancel flag's queue, so arming it takes no lock. What must not happen is
// that it parks although the flag is set. It stores its state and then loads the flag, while
// cancel_flag_set() stores the flag and then loads the state. All four are sequentially
// consistent, so at least one side sees the other's store, and tries to claim. If it is the setter
// that succeeds, its wake is on the way, and the coroutine parks to take it.
XRT_INLINE xwaitresult coroutine_waiter_arm(xrt_waiter* waiter) {
  xrt_cancel_flag* cancel = waiter->cancel;
  XRT_ASSERT(!waiter_is_armed(waiter));
  store_seq_cst(&waiter->state, cancel ? 0 : XRT_SHIELDED);
  bool is_cancelled =
      cancel_flag_is_set(cancel) && xrt_waiter_claim_unless(waiter, XWAIT_CANCELLED, XRT_CLAIMED);
  return is_cancelled ? XWAIT_CANCELLED : XWAIT_OK;
}

// The last step of parking a waiter that is on the stack: it leaves its cancel flag's queue, unless
// a cancellation has won and taken it out. Returns the outcome.
XRT_INLINE xwaitresult stack_waiter_finish(xrt_waiter* waiter) {
  if (waiter->cancel && waiter->outcome != XWAIT_CANCELLED) {
    xrt_cancel_flag_unregister(waiter->cancel, &waiter->cancel_node);
  }
  return (xwaitresult)waiter->outcome;
}

// XWAIT_TIMEOUT, or XWAIT_CANCELLED: a cancellation beats the deadline even if it came second.
xwaitresult xrt_late_outcome(const xrt_waiter* waiter);

// Returns the outcome, with no lock held. It is inline so that `steps` become direct calls.
XRT_INLINE xwaitresult wait_sequence(xrt_wait_steps steps, void* wait, xrt_waiter* waiter,
                                     xrt_limit limit) {
  xwaitresult outcome = limit_passed(&limit)   ? xrt_late_outcome(waiter)
                        : steps.park_coroutine ? coroutine_waiter_arm(waiter)
                                               : xrt_waiter_arm(waiter);
  if (unlikely(outcome != XWAIT_OK)) {
    steps.unlock(wait);
    return outcome;
  }
  steps.register_and_unlock(wait, waiter);

  ASSERT_NO_LOCK_HELD();
  outcome =
      (steps.park_coroutine ? steps.park_coroutine : waiter->parker->park)(waiter, limit.value);
  XRT_ASSERT(!waiter_is_armed(waiter));
  if (unlikely(outcome == XWAIT_TIMEOUT)) outcome = xrt_late_outcome(waiter);

  steps.unregister(wait, outcome);
  return outcome;
}

#endif  // XRT_WAIT_INTERNAL_SEQUENCE_H_
