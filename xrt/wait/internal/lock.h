// A lock for short critical sections. All zeroes is unlocked.
//
// A contender backs off for a bounded time and then sleeps in the kernel, so a preempted holder is
// never spun on. After the release the lock's memory is not touched, so the next holder may free
// it.
//
// Releasing is a load and two stores, and no fence. A contender that falls asleep in the middle is
// not woken, and so it only naps.
//
// The state counts its holders' turns. Whoever has read the state, and takes the lock while it is
// unchanged, knows that what the lock covers is unchanged too.

#ifndef XRT_WAIT_INTERNAL_LOCK_H_
#define XRT_WAIT_INTERNAL_LOCK_H_

#include "xrt/platform/internal/atomics.h"
#include "xrt/platform/internal/futex.h"

enum {
  XRT_LOCK_HELD = 1,
  XRT_LOCK_SLEPT_ON = 2,  // In the shadow only.
  XRT_LOCK_NOTE = 4 | 8,  // For the holder to tell those who only peek what it is doing.
  XRT_LOCK_TURN = 16,     // The unit of the count.
};

typedef struct {
  _Atomic uint32_t state;
  // The count of turns again, so that releasing need not read the state. Intel's processors stall
  // on a load of a word that was just updated atomically, for half as long as the update took.
  _Atomic uint32_t shadow;
} xrt_lock;

// Whether lock_acquire() and lock_release() do the usual case in place, or leave all to these two.
#ifdef __OPTIMIZE_SIZE__
enum { XRT_LOCKS_IN_PLACE = false };
#else
enum { XRT_LOCKS_IN_PLACE = true };
#endif

void xrt_lock_acquire(xrt_lock* lock);
void xrt_lock_release(xrt_lock* lock);

// Releases, and wakes one of the lock's sleepers and one of `also`'s, unless that is NULL.
void xrt_lock_release_and_wake(xrt_lock* lock, _Atomic uint32_t* also);

// Pairs with the release.
XRT_INLINE uint32_t lock_peek(const xrt_lock* lock) { return atomic_load(&lock->state); }

// A hint.
XRT_INLINE bool lock_is_held(const xrt_lock* lock) {
  return load_relaxed(&lock->state) & XRT_LOCK_HELD;
}

// Pairs with the release.
XRT_INLINE bool lock_try(xrt_lock* lock) { return try_set_bit(&lock->state, XRT_LOCK_HELD); }

// Succeeds if the lock was free at the peek that gave `seen`, and has had a multiple of 2^28
// holders since: in all likelihood none.
XRT_INLINE bool lock_try_unchanged(xrt_lock* lock, uint32_t seen, uint32_t note) {
  uint32_t expected = seen & ~(uint32_t)XRT_LOCK_HELD;
  return atomic_compare_exchange_strong(&lock->state, &expected, seen | XRT_LOCK_HELD | note);
}

XRT_INLINE void lock_acquire(xrt_lock* lock) {
  if (!XRT_LOCKS_IN_PLACE || unlikely(!lock_try(lock))) xrt_lock_acquire(lock);
}

// Fails, and leaves the lock held, if somebody may be sleeping on it.
XRT_INLINE bool lock_release_quietly(xrt_lock* lock) {
  uint32_t next = load_relaxed(&lock->shadow) + XRT_LOCK_TURN;
  if (unlikely(next & XRT_LOCK_SLEPT_ON)) return false;
  store_relaxed(&lock->shadow, next);
  store_release(&lock->state, next);
  return true;
}

XRT_INLINE void lock_release(xrt_lock* lock) {
  if (!XRT_LOCKS_IN_PLACE || !lock_release_quietly(lock)) xrt_lock_release(lock);
}

#endif  // XRT_WAIT_INTERNAL_LOCK_H_
