// Who makes a call that may wait, and so which waiter it uses. Each public function decides that
// once, and passes it down in two registers.

#ifndef XRT_WAIT_INTERNAL_CALLER_H_
#define XRT_WAIT_INTERNAL_CALLER_H_

#include "xrt/wait/internal/cancel_flag.h"
#include "xrt/wait/internal/self.h"
#include "xrt/wait/internal/thread_parker.h"

typedef struct {
  xrt_waiter* coroutine;    // That of the coroutine to suspend, or NULL to block the thread.
  xrt_cancel_flag* cancel;  // A thread's, or NULL. A coroutine's is in its waiter.
} xrt_caller;

XRT_INLINE xrt_caller thread_caller(xrt_cancel_flag* cancel) {
  return (xrt_caller){.cancel = cancel};
}

// Inside a coroutine only.
XRT_INLINE xrt_caller coroutine_caller(void) {
  return (xrt_caller){.coroutine = &xrt_self.coroutine->waiter};
}

XRT_INLINE xrt_waiter* thread_waiter_init(xrt_waiter* waiter, const xrt_parker* parker,
                                          xrt_cancel_flag* cancel) {
  waiter->is_coroutine = false;
  waiter->parker = parker;
  waiter->cancel = cancel;
  waiter->backoff = (xrt_backoff){0};
  return waiter;
}

// A coroutine has one waiter for all its waits. A thread makes one in `storage`, on its stack.
XRT_INLINE xrt_waiter* caller_waiter(xrt_caller caller, xrt_waiter* storage) {
  if (caller.coroutine) return caller.coroutine;
  return thread_waiter_init(storage, &xrt_futex_parker, caller.cancel);
}

// A thread that has nothing to do yet may spin before it registers: true means check again.
XRT_INLINE bool thread_keeps_spinning(const xrt_cancel_flag* cancel, xrt_limit* limit,
                                      xrt_backoff* backoff, const xrt_backoff_style* style) {
  return xrt_stop_reason(cancel, limit) == XWAIT_OK && xrt_backoff_step(backoff, style);
}

#endif  // XRT_WAIT_INTERNAL_CALLER_H_
