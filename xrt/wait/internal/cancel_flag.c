#include "xrt/wait/internal/cancel_flag.h"

bool xrt_cancel_flag_walk(const xrt_cancel_flag* flag) {
  for (; flag; flag = flag->parent) {
    int state = atomic_load(&flag->state);
    if (state != XRT_FLAG_PENDING) return state == XRT_FLAG_SET;
  }
  return false;
}

// Under the flag's lock it is either set already, or its setter will find the node. A flag that is
// only pending will be set, by the request that made it so.
bool xrt_cancel_flag_enqueue(xrt_cancel_flag* flag, xrt_node* node) {
  xrt_lock_acquire(&flag->lock);
  bool is_set = cancel_flag_is_set(flag);
  if (!is_set) queue_append(&flag->waiters, node);
  xrt_lock_release(&flag->lock);
  return !is_set;
}

void xrt_cancel_flag_unregister(xrt_cancel_flag* flag, xrt_node* node) {
  xrt_lock_acquire(&flag->lock);
  queue_leave(&flag->waiters, node);
  xrt_lock_release(&flag->lock);
}

xwaitresult xrt_stop_reason(const xrt_cancel_flag* flag, xrt_limit* limit) {
  bool late = limit_passed(limit);  // First, since a cancellation that comes meanwhile beats it.
  if (cancel_flag_is_set(flag)) return XWAIT_CANCELLED;
  return late ? XWAIT_TIMEOUT : XWAIT_OK;
}
