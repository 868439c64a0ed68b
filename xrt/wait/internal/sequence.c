#include "xrt/wait/internal/sequence.h"

// A waiter on the stack joins its cancel flag's queue for this one wait, and its parker leaves it
// again.
//
// The store is relaxed, since others find the waiter only through a queue, under that one's lock.
static XRT_NOINLINE xwaitresult stack_waiter_arm(xrt_waiter* waiter) {
  xrt_cancel_flag* cancel = waiter->cancel;
  store_relaxed(&waiter->state, 0);
  if (!cancel) return XWAIT_OK;
  waiter->cancel_node.waiter = waiter;
  return xrt_cancel_flag_enqueue(cancel, &waiter->cancel_node) ? XWAIT_OK : XWAIT_CANCELLED;
}

xwaitresult xrt_waiter_arm(xrt_waiter* waiter) {
  return waiter->is_embedded ? coroutine_waiter_arm(waiter) : stack_waiter_arm(waiter);
}

xwaitresult xrt_late_outcome(const xrt_waiter* waiter) {
  return cancel_flag_is_set(waiter->cancel) ? XWAIT_CANCELLED : XWAIT_TIMEOUT;
}
