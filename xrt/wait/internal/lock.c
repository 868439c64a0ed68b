#include "xrt/wait/internal/lock.h"

#include "xrt/wait/internal/backoff.h"

static XRT_NOINLINE void contend(xrt_lock* lock) {
  xrt_backoff backoff = {0};
  while (xrt_backoff_step(&backoff, XRT_BACKOFF_LOCK)) {
    if (!lock_is_held(lock) && lock_try(lock)) return;
  }
  // The bit is set second, so that a release that clears it also changes the state that we nap on.
  // It is set even if we get the lock, for the other sleepers.
  for (;;) {
    uint32_t state = atomic_fetch_or(&lock->state, XRT_LOCK_HELD);  // Pairs with the release.
    atomic_fetch_or(&lock->shadow, XRT_LOCK_SLEPT_ON);
    if (!(state & XRT_LOCK_HELD)) return;
    xrt_futex_wait_briefly(&lock->state, state);
  }
}

void xrt_lock_acquire(xrt_lock* lock) {
  if (!lock_try(lock)) contend(lock);
}

void xrt_lock_release(xrt_lock* lock) {
  if (!lock_release_quietly(lock)) xrt_lock_release_and_wake(lock, NULL);
}

// A sleeper's bit that is set after the store outlasts this turn, at the cost of one needless wake.
void xrt_lock_release_and_wake(xrt_lock* lock, _Atomic uint32_t* also) {
  uint32_t state = load_relaxed(&lock->state);
  uint32_t rest = XRT_LOCK_TURN - state % XRT_LOCK_TURN;
  store_relaxed(&lock->shadow, state + rest);
  xrt_futex_add_and_wake(&lock->state, (int)rest, 1, also);
}
