// Parking a thread: it backs off, looking at its own waiter, and then sleeps.

#ifndef XRT_WAIT_INTERNAL_THREAD_H_
#define XRT_WAIT_INTERNAL_THREAD_H_

#include "xrt/wait/internal/waiter.h"

// Sleeps on the waiter's state word.
extern const xrt_parker xrt_futex_parker;

XRT_INLINE xrt_waiter* thread_waiter_init(xrt_waiter* waiter, const xrt_parker* parker,
                                          xrt_interrupt* interrupt) {
  waiter->is_coroutine = false;
  waiter->parker = parker;
  waiter->interrupt = interrupt;
  waiter->backoff = (xrt_backoff){0};
  return waiter;
}

// A thread that has nothing to do yet calls this before it registers: true means look again.
XRT_INLINE bool thread_lingers(xrt_waiter* waiter, xrt_limit* limit, xrt_backoff_kind kind) {
  return xrt_wait_verdict(waiter->interrupt, limit) == XWAIT_OK &&
         xrt_backoff_step(&waiter->backoff, kind);
}

// The two halves of any thread's parker. `sleep` returns true once the thread has been roused, and
// false at the deadline. If thread_finish() fails, the thread sleeps, and the winner must rouse it.
xwaitresult xrt_thread_park(xrt_waiter* waiter, xdeadline deadline,
                            bool (*sleep)(xrt_waiter* waiter, xdeadline deadline));

XRT_INLINE bool thread_finish(xrt_waiter* waiter) {
  uint32_t awake = XRT_CLAIMED;
  // Pairs with every read of XRT_WOKEN: it publishes the outcome and the value.
  return atomic_compare_exchange_strong(&waiter->state, &awake, XRT_CLAIMED | XRT_WOKEN);
}

#endif  // XRT_WAIT_INTERNAL_THREAD_H_
