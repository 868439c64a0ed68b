#include "xrt/wait/internal/sequence.h"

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
