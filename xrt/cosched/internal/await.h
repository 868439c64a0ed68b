// The first check of every call that suspends.

#ifndef XRT_COSCHED_INTERNAL_AWAIT_H_
#define XRT_COSCHED_INTERNAL_AWAIT_H_

#include "xrt/wait/internal/caller.h"

// Sets the last error and returns XWAIT_ERROR.
xwaitresult xrt_fail_outside_coroutine(void);

XRT_INLINE bool check_in_coroutine(void) {
  if (unlikely(!xrt_self.coroutine)) xrt_fail_outside_coroutine();
  return xrt_self.coroutine != NULL;
}

// The same for one that may be ready, and then has to yield now and then.
XRT_INLINE bool begin_await(xrt_limit limit) {
  yield_if_due(limit);
  return check_in_coroutine();
}

#endif  // XRT_COSCHED_INTERNAL_AWAIT_H_
