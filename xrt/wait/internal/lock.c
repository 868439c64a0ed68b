#include "xrt/wait/internal/lock.h"

#include "xrt/wait/internal/backoff.h"

_Thread_local uint32_t xrt_locks_held XRT_TLS_MODEL;

// What must not happen is that a contender sleeps on while the lock is free.
//
// It reads the state, marks itself as a sleeper, and sleeps only if the state is still the same. A
// release that reads the mark clears it and wakes one sleeper. That one sets the mark again even if
// it gets the lock, since there may be more.
//
// That leaves one race, between a contender and the holder that it has seen:
//
//   The holder's release                    The contender
//   loads `version_copy`, with no mark
//                                           sets the mark
//                                           sleeps, as the kernel still finds the lock held
//   stores `version_copy` and the state
//
// The stores may also have run earlier, and not be visible yet. No order can mend this: the release
// would have to be an atomic update, which is as costly as the acquisition, or else look again when
// the lock may have been freed. So the sleep has a time limit, after which the contender starts
// over. No other wake-up depends on that limit, for the explorer lets it run out only in this race.
static XRT_COLD XRT_NOINLINE void acquire_contended(xrt_lock* lock) {
  for (xrt_backoff backoff = {0}; xrt_backoff_step(&backoff, &XRT_BACKOFF_FOR_HOLDER);) {
    if (!lock_is_held(lock) && lock_try(lock)) return;
  }
  for (;;) {
    uint32_t state = atomic_fetch_or_explicit(&lock->state, XRT_LOCK_HELD, memory_order_acquire);
    atomic_fetch_or_explicit(&lock->version_copy, XRT_LOCK_HAS_SLEEPER, memory_order_relaxed);
    if (!(state & XRT_LOCK_HELD)) break;
    xrt_futex_wait_briefly(&lock->state, state);
  }
  count_locks(1);
}

void xrt_lock_acquire(xrt_lock* lock) {
  if (!lock_try(lock)) acquire_contended(lock);
}

void xrt_lock_release(xrt_lock* lock) { lock_release(lock); }

// One addition clears the held bit and the tag, and increments the version. A mark that is set
// after the store outlasts this release, at the cost of one needless wake.
XRT_NOINLINE void xrt_lock_release_and_wake(xrt_lock* lock, xrt_futex* also) {
  ASSERT_HELD(lock);
  uint32_t state = load_relaxed(&lock->state);  // Nobody changes it while we hold the lock.
  uint32_t rest = XRT_LOCK_VERSION_UNIT - state % XRT_LOCK_VERSION_UNIT;
  count_locks(-1);
  store_relaxed(&lock->version_copy, state + rest);
  xrt_futex_add_and_wake(&lock->state, (int)rest, 1, also);
}
