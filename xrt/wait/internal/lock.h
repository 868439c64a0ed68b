// A one-word lock for short critical sections. All zeroes is unlocked.
//
// A contender backs off for a bounded time and then sleeps in the kernel, so a preempted holder is
// never spun on. Releasing is a single exchange: it is a full fence, and after it the lock's memory
// is not touched again, so the next holder may free it.

#ifndef XRT_WAIT_INTERNAL_LOCK_H_
#define XRT_WAIT_INTERNAL_LOCK_H_

#include "xrt/wait/internal/base.h"
#include "xrt/wait/internal/os.h"

enum { XRT_LOCK_FREE, XRT_LOCK_HELD, XRT_LOCK_SLEPT_ON };

typedef struct {
  _Atomic uint32_t state;
} xrt_lock;

void xrt_lock_contend(xrt_lock* lock);

// A hint.
XRT_INLINE bool lock_is_held(const xrt_lock* lock) {
  return load_relaxed(&lock->state) != XRT_LOCK_FREE;
}

XRT_INLINE bool lock_try(xrt_lock* lock) {
  uint32_t expected = XRT_LOCK_FREE;
  // Pairs with the exchange in lock_release().
  return atomic_compare_exchange_strong(&lock->state, &expected, XRT_LOCK_HELD);
}

XRT_INLINE void lock_acquire(xrt_lock* lock) {
  if (unlikely(!lock_try(lock))) xrt_lock_contend(lock);
}

// Releasing in two halves, for a caller that would keep the second out of its own body.
XRT_INLINE bool lock_drop(xrt_lock* lock) {
  return unlikely(atomic_exchange(&lock->state, XRT_LOCK_FREE) == XRT_LOCK_SLEPT_ON);
}

XRT_INLINE void lock_rouse(xrt_lock* lock) { xrt_futex_wake(&lock->state, 1); }

XRT_INLINE void lock_release(xrt_lock* lock) {
  if (lock_drop(lock)) lock_rouse(lock);
}

#endif  // XRT_WAIT_INTERNAL_LOCK_H_
