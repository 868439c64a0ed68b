// Who makes a call that may wait, and so which waiter it uses. Each public function decides that
// once, and passes it down.

#ifndef XRT_WAIT_INTERNAL_CALLER_H_
#define XRT_WAIT_INTERNAL_CALLER_H_

#include "xrt/wait/internal/cancel_flag.h"
#include "xrt/wait/internal/self.h"
#include "xrt/wait/internal/thread_parker.h"

// The address of the cancel flag that the call was given, or 0, and the bits below. It is one word
// because the fast paths have no register to spare.
typedef struct {
  uintptr_t bits;
} xrt_caller;

enum {
  XRT_CALLER_IS_COROUTINE = 1 << 0,
  XRT_CALLER_IS_SHIELDED = 1 << 1,  // For this call, the coroutine ignores its own token.
  XRT_CALLER_KIND = XRT_CALLER_IS_COROUTINE | XRT_CALLER_IS_SHIELDED,
};

// A call that blocks the thread, and answers to `cancel` unless that is NULL.
XRT_INLINE xrt_caller thread_caller(xrt_cancel_flag* cancel) {
  return (xrt_caller){(uintptr_t)cancel};
}

// A call that suspends the running coroutine, and answers to the flag in that one's waiter. The
// public function has checked that there is one.
XRT_INLINE xrt_caller coroutine_caller(void) { return (xrt_caller){XRT_CALLER_IS_COROUTINE}; }

// A call with one spelling for both. It suspends a coroutine, which then answers to `cancel` as
// well as to its own flag; only a wait list supports that. But a watch's callback runs in the
// middle of somebody's xrtCancelRequest(), which does not expect to yield, so there it blocks.
XRT_INLINE xrt_caller any_caller(xrt_cancel_flag* cancel) {
  bool suspends = xrt_self.coroutine && !xrt_self.coroutine->is_in_callback;
  return (xrt_caller){(uintptr_t)cancel | (suspends ? XRT_CALLER_IS_COROUTINE : 0)};
}

// The same, for a call that nothing cancels.
XRT_INLINE xrt_caller any_shielded_caller(void) {
  return (xrt_caller){any_caller(NULL).bits | XRT_CALLER_IS_SHIELDED};
}

XRT_INLINE bool caller_is_coroutine(xrt_caller caller) {
  return caller.bits & XRT_CALLER_IS_COROUTINE;
}

// The flag that the call was given, or NULL.
XRT_INLINE xrt_cancel_flag* caller_cancel(xrt_caller caller) {
  return (xrt_cancel_flag*)(caller.bits & ~(uintptr_t)XRT_CALLER_KIND);
}

XRT_INLINE xrt_waiter* coroutine_waiter(void) { return &xrt_self.coroutine->waiter; }

// The flag in the call's waiter, or NULL: a thread's given one, or a coroutine's own.
XRT_INLINE xrt_cancel_flag* caller_flag(xrt_caller caller) {
  if (!caller_is_coroutine(caller)) return caller_cancel(caller);
  return caller.bits & XRT_CALLER_IS_SHIELDED ? NULL : coroutine_waiter()->cancel;
}

// The flag that a coroutine was given besides, or NULL.
XRT_INLINE xrt_cancel_flag* caller_second_flag(xrt_caller caller) {
  return caller_is_coroutine(caller) ? caller_cancel(caller) : NULL;
}

// As xrt_stop_reason(), for both.
XRT_INLINE xwaitresult caller_stop_reason(xrt_caller caller, xrt_limit* limit) {
  xwaitresult reason = xrt_stop_reason(caller_flag(caller), limit);
  return cancel_flag_is_set(caller_second_flag(caller)) ? XWAIT_CANCELLED : reason;
}

// Whether a call that is not ready can only be XWAIT_TIMEOUT. With a token it may be cancelled, and
// which of the two it is has to be decided at an instant when it is not ready.
XRT_INLINE bool is_plain_try(xrt_caller caller, xrt_limit limit) {
  return limit_is_try(limit) && caller.bits == thread_caller(NULL).bits;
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
  if (caller_is_coroutine(caller)) return coroutine_waiter();
  return thread_waiter_init(storage, &xrt_futex_parker, caller_cancel(caller));
}

// Whether a call that finds `subject` not ready should spin before it registers. A coroutine does
// only if its peer seems to be another thread: one of its own scheduler could not run meanwhile.
XRT_INLINE bool caller_spins_for(xrt_caller caller, const void* subject) {
  return !caller_is_coroutine(caller) ||
         unlikely(coroutine_waiter()->is_woken_remotely && coroutine_waiter()->subject == subject);
}

// One step of that spinning. True means check again, and false that it is time to register.
bool xrt_keeps_spinning(xrt_caller caller, xrt_limit* limit, xrt_backoff* backoff,
                        const xrt_backoff_style* style);

#endif  // XRT_WAIT_INTERNAL_CALLER_H_
