#include "xrt/wait/internal/cancel_flag.h"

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
