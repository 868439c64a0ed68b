// How a step ends that never waits.

#ifndef XRT_WAIT_INTERNAL_TRY_RESULT_H_
#define XRT_WAIT_INTERNAL_TRY_RESULT_H_

#include "xrt/platform/internal/base.h"
#include "xrt/wait/wait.h"

typedef enum {
  XRT_TRY_OK = XWAIT_OK,
  XRT_TRY_CLOSED = XWAIT_CLOSED,
  XRT_TRY_NOT_READY = XWAIT_TIMEOUT,  // Nothing has changed.
} xrt_try_result;

// The result of a call that ends with this step. One that is not ready then is out of time.
XRT_INLINE xwaitresult as_wait_result(xrt_try_result result) { return (xwaitresult)result; }

#endif  // XRT_WAIT_INTERNAL_TRY_RESULT_H_
