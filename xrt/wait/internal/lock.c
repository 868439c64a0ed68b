#include "xrt/wait/internal/lock.h"

#include "xrt/wait/internal/backoff.h"

_Thread_local uint32_t xrt_locks_held XRT_TLS_MODEL;

// What must not happen is that a contender sleeps on while the lock is free.
//
// It reads the state, marks itself as a sleeper, and sleeps only if the state is still the same.
// A holder that reads the mark wakes a sleeper. One that has read it too early wakes nobody, and
// its next store may erase the mark, but the one after that changes the state. If the kernel sees
// that, the contender does not sleep. If it does not see it yet, only the time limit on the sleep
// ends it.
//
// A release clears the mark and wakes one sleeper. That one sets the mark again even if it gets the
// lock, since there may be more.
static XRT_NOINLINE void acquire_contended(xrt_lock* lock) {
  for (xrt_backoff backoff = {0}; xrt_backoff_step(&backoff, &XRT_BACKOFF_FOR_HOLDER);) {
    if (!lock_is_held(lock) && lock_try(lock)) return;
  }
  for (;;) {
    uint32_t state = atomic_fetch_or(&lock->state, XRT_LOCK_HELD);
    atomic_fetch_or(&lock->version_copy, XRT_LOCK_HAS_SLEEPER);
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
