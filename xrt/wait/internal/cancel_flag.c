#include "xrt/wait/internal/cancel_flag.h"

void xrt_cancel_flag_set(xrt_cancel_flag* flag, xrt_wakes* wakes) {
  ASSERT_HELD(&flag->lock);
  atomic_exchange(&flag->state, XRT_FLAG_SET);  // Before the claims: see coroutine_waiter_arm().
  for (xrt_node* node; (node = queue_first(&flag->waiters));) {
    queue_remove_first(&flag->waiters, node);
    if (xrt_waiter_claim_unless(node->waiter, XWAIT_CANCELLED, XRT_CLAIMED | XRT_SHIELDED)) {
      wakes_add(wakes, node);
    }
  }
}

bool xrt_cancel_flag_walk(const xrt_cancel_flag* flag) {
  for (; flag; flag = flag->parent) {
    int state = atomic_load(&flag->state);
    if (state != XRT_FLAG_PENDING) return state == XRT_FLAG_SET;
  }
  return false;
}

xwaitresult xrt_stop_reason(const xrt_cancel_flag* flag, xrt_limit* limit) {
  bool late = limit_passed(limit);  // First, since a cancellation that comes meanwhile beats it.
  if (cancel_flag_is_set(flag)) return XWAIT_CANCELLED;
  return late ? XWAIT_TIMEOUT : XWAIT_OK;
}
