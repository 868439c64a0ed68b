// Parking a thread: it backs off, checking its own waiter, and then sleeps.

#ifndef XRT_WAIT_INTERNAL_THREAD_PARKER_H_
#define XRT_WAIT_INTERNAL_THREAD_PARKER_H_

#include "xrt/wait/internal/waiter.h"

// Sleeps on the waiter's state word.
extern const xrt_parker xrt_futex_parker;

// For a parker that sleeps on something else, here are the two halves of any thread's.

// `sleep` returns true once the thread has been woken, and false at the deadline.
xwaitresult xrt_thread_park(xrt_waiter* waiter, xdeadline deadline,
                            bool (*sleep)(xrt_waiter* waiter, xdeadline deadline));

// Wakes a thread that has not gone to sleep. If this fails, the winner has to end that sleep.
//
// What must not happen is that the thread sleeps and the winner does not know. This swap and the
// setting of XRT_ASLEEP update one word, so whichever is second sees the first. The swap also
// releases what the winner wrote, to whatever sees XRT_WOKEN. If it fails, it acquires what the
// thread has set up to sleep on.
XRT_INLINE bool thread_wake_if_spinning(xrt_waiter* waiter) {
  uint32_t awake = XRT_CLAIMED;
  return atomic_compare_exchange_strong_explicit(&waiter->state, &awake, XRT_CLAIMED | XRT_WOKEN,
                                                 memory_order_acq_rel, memory_order_acquire);
}

#endif  // XRT_WAIT_INTERNAL_THREAD_PARKER_H_
