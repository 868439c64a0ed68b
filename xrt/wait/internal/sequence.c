#include "xrt/wait/internal/sequence.h"

// A coroutine stays in its cancel flag's queue, so arming it takes no lock. What must not happen is
// that it parks although the flag is set. It stores its state and then loads the flag, while
// xrt_cancel_flag_set() stores the flag and then loads the state. All four are sequentially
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

// A thread joins its cancel flag's queue for this one wait, and its parker leaves it again.
//
// The store is relaxed, since others find the waiter only through a queue, under that one's lock.
// Under the flag's lock it is either set already, or its setter will find us. A flag that is only
// pending will be set, by the request that made it so.
static XRT_NOINLINE xwaitresult thread_waiter_arm(xrt_waiter* waiter) {
  xrt_cancel_flag* cancel = waiter->cancel;
  store_relaxed(&waiter->state, 0);
  if (!cancel) return XWAIT_OK;
  waiter->cancel_node.waiter = waiter;
  xrt_lock_acquire(&cancel->lock);
  bool is_set = cancel_flag_is_set(cancel);
  if (!is_set) queue_append(&cancel->waiters, &waiter->cancel_node);
  xrt_lock_release(&cancel->lock);
  return is_set ? XWAIT_CANCELLED : XWAIT_OK;
}

xwaitresult xrt_waiter_arm(xrt_waiter* waiter) {
  return waiter->is_coroutine ? coroutine_waiter_arm(waiter) : thread_waiter_arm(waiter);
}

xwaitresult xrt_late_outcome(const xrt_waiter* waiter) {
  return cancel_flag_is_set(waiter->cancel) ? XWAIT_CANCELLED : XWAIT_TIMEOUT;
}
