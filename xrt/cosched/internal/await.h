// What turns a blocking call into an Await: the running coroutine as its caller.

#ifndef XRT_COSCHED_INTERNAL_AWAIT_H_
#define XRT_COSCHED_INTERNAL_AWAIT_H_

#include "xrt/wait/internal/self.h"

XRT_INLINE bool check_in_coroutine(void) {
  return likely(xrt_self.task) || fail(XERR_STATE, "the call must be made by a coroutine");
}

XRT_INLINE xrt_caller this_coroutine(void) { return (xrt_caller){&xrt_self.task->waiter, NULL}; }

#endif  // XRT_COSCHED_INTERNAL_AWAIT_H_
