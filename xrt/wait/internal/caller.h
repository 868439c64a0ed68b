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
  XRT_CALLER_IS_SHIELDED = 1 << 1,  // The coroutine answers only to the given flag, like a thread.
  XRT_CALLER_KIND = XRT_CALLER_IS_COROUTINE | XRT_CALLER_IS_SHIELDED,
};

// A call that blocks the thread, and answers to `cancel` unless that is NULL.
XRT_INLINE xrt_caller thread_caller(xrt_cancel_flag* cancel) {
  return (xrt_caller){(uintptr_t)cancel};
}

// A call that suspends the running coroutine, and answers to the flag in that one's waiter. The
// public function has checked that there is one.
XRT_INLINE xrt_caller coroutine_caller(void) { return (xrt_caller){XRT_CALLER_IS_COROUTINE}; }

// A watch's callback runs in the middle of somebody's xrtCancelRequest(), which does not expect to
// yield. So there, only an Await suspends.
XRT_INLINE bool may_suspend(void) {
  return xrt_self.coroutine && !xrt_self.coroutine->is_in_callback;
}

// A call with one spelling for both. It suspends a coroutine, which then answers to `cancel` as
// well as to its own flag; only a wait list supports that.
XRT_INLINE xrt_caller any_caller(xrt_cancel_flag* cancel) {
  return (xrt_caller){(uintptr_t)cancel | (may_suspend() ? XRT_CALLER_IS_COROUTINE : 0)};
}

// The same, for a call that nothing cancels.
XRT_INLINE xrt_caller any_shielded_caller(void) {
  return (xrt_caller){any_caller(NULL).bits | XRT_CALLER_IS_SHIELDED};
}

// A blocking call of a channel, a select or an event. It is a thread's, unless a cooperative
// scheduler turns it into a coroutine's, in which case this may yield.
XRT_INLINE xrt_caller blocking_caller(xrt_cancel_flag* cancel, xrt_limit limit) {
  bool suspends = unlikely(xrt_self.cooperate) && xrt_self.cooperate(limit);
  return (xrt_caller){(uintptr_t)cancel | (suspends ? XRT_CALLER_KIND : 0)};
}

// Every other call that could wait begins with yield_if_due(), so that a coroutine whose calls are
// always ready still lets the others of a cooperative scheduler run. A fast path may count itself
// with is_yield_due(), and leave the rest to a slow one.

XRT_INLINE bool is_yield_due(void) {
  if (likely(!xrt_self.cooperate)) return false;
  if (unlikely(xrt_self.calls_until_yield == 0)) return true;
  xrt_self.calls_until_yield--;
  return false;
}

XRT_INLINE void yield_if_due(xrt_limit limit) {
  if (unlikely(is_yield_due())) xrt_self.cooperate(limit);
}

XRT_INLINE bool caller_is_coroutine(xrt_caller caller) {
  return caller.bits & XRT_CALLER_IS_COROUTINE;
}

// The flag that the call was given, or NULL.
XRT_INLINE xrt_cancel_flag* caller_cancel(xrt_caller caller) {
  return (xrt_cancel_flag*)(caller.bits & ~(uintptr_t)XRT_CALLER_KIND);
}

XRT_INLINE xrt_waiter* coroutine_waiter(void) { return &xrt_self.coroutine->waiter; }

// Whether the call answers to the running coroutine's token, and so uses that one's waiter.
XRT_INLINE bool caller_uses_embedded_waiter(xrt_caller caller) {
  return (caller.bits & XRT_CALLER_KIND) == XRT_CALLER_IS_COROUTINE;
}

// The flag in the call's waiter, or NULL: the coroutine's own, or else the given one.
XRT_INLINE xrt_cancel_flag* caller_flag(xrt_caller caller) {
  return caller_uses_embedded_waiter(caller) ? coroutine_waiter()->cancel : caller_cancel(caller);
}

// The flag that a coroutine was given besides its own, or NULL.
XRT_INLINE xrt_cancel_flag* caller_second_flag(xrt_caller caller) {
  return caller_uses_embedded_waiter(caller) ? caller_cancel(caller) : NULL;
}

XRT_INLINE bool caller_is_cancelled(xrt_caller caller) {
  return cancel_flag_is_set(caller_flag(caller)) || cancel_flag_is_set(caller_second_flag(caller));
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

// Makes a waiter on the caller's stack. If it is to block the thread, it does so with `parker`.
XRT_INLINE xrt_waiter* stack_waiter_init(xrt_waiter* waiter, xrt_caller caller,
                                         const xrt_parker* parker) {
  waiter->is_embedded = false;
  waiter->coroutine = caller_is_coroutine(caller) ? xrt_self.coroutine : NULL;
  waiter->parker = caller_is_coroutine(caller) ? coroutine_waiter()->parker : parker;
  waiter->cancel = caller_cancel(caller);
  waiter->backoff = (xrt_backoff){0};
  return waiter;
}

// The running coroutine's waiter, or else a new one in `storage`.
XRT_INLINE xrt_waiter* caller_waiter(xrt_caller caller, xrt_waiter* storage) {
  if (caller_uses_embedded_waiter(caller)) return coroutine_waiter();
  return stack_waiter_init(storage, caller, &xrt_futex_parker);
}

// The reverse, for a call that has no second flag.
XRT_INLINE xrt_caller caller_of(const xrt_waiter* waiter) {
  if (waiter->is_embedded) return coroutine_caller();
  return (xrt_caller){(uintptr_t)waiter->cancel | (waiter->coroutine ? XRT_CALLER_KIND : 0)};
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
