// A one-word lock for short critical sections. All zeroes is unlocked.
//
// A contender backs off for a bounded time and then sleeps in the kernel, so a preempted holder is
// never spun on. Releasing is one atomic update: it is a full fence, and after it the lock's memory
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
void xrt_lock_release_contended(xrt_lock* lock);

// A hint.
XRT_INLINE bool lock_is_held(const xrt_lock* lock) {
  return load_relaxed(&lock->state) != XRT_LOCK_FREE;
}

XRT_INLINE bool lock_try(xrt_lock* lock) {
  uint32_t expected = XRT_LOCK_FREE;
  // Pairs with lock_release().
  return atomic_compare_exchange_strong(&lock->state, &expected, XRT_LOCK_HELD);
}

XRT_INLINE void lock_acquire(xrt_lock* lock) {
  if (unlikely(!lock_try(lock))) xrt_lock_contend(lock);
}

// Fails, and leaves the lock held, if somebody may be sleeping on it.
XRT_INLINE bool lock_release_quietly(xrt_lock* lock) {
  uint32_t expected = XRT_LOCK_HELD;
  return likely(atomic_compare_exchange_strong(&lock->state, &expected, XRT_LOCK_FREE));
}

// Wakes one of the lock's sleepers, and one of `also`'s unless that is NULL.
XRT_INLINE void lock_release_and_wake(xrt_lock* lock, _Atomic uint32_t* also) {
  xrt_futex_store_and_wake(&lock->state, XRT_LOCK_FREE, 1, also);
}

XRT_INLINE void lock_release(xrt_lock* lock) {
  if (!lock_release_quietly(lock)) xrt_lock_release_contended(lock);
}

#endif  // XRT_WAIT_INTERNAL_LOCK_H_
