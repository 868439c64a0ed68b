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

#endif  // XRT_COSCHED_INTERNAL_AWAIT_H_
