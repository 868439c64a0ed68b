#include "xrt/wait/internal/caller.h"

bool xrt_keeps_spinning(xrt_caller caller, xrt_limit* limit, xrt_backoff* backoff,
                        const xrt_backoff_style* style) {
  if (caller_is_coroutine(caller)) {
    xrt_waiter* waiter = coroutine_waiter();
    if (!waiter->parker->may_spin(waiter, !backoff->has_begun)) return false;
    backoff->skips_yielding = true;  // Its scheduler does that, once it has nothing to run.
  }
  return xrt_stop_reason(caller_flag(caller), limit) == XWAIT_OK &&
         xrt_backoff_step(backoff, style);
}
