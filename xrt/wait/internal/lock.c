#include "xrt/wait/internal/lock.h"

#include "xrt/wait/internal/backoff.h"

static XRT_NOINLINE void contend(xrt_lock* lock) {
  enum { CONTENDED = XRT_LOCK_HELD | XRT_LOCK_SLEPT_ON };
  xrt_backoff backoff = {0};
  while (xrt_backoff_step(&backoff, XRT_BACKOFF_LOCK)) {
    if (!lock_is_held(lock) && lock_try(lock)) return;
  }
  // Pairs with the release.
  for (uint32_t state; (state = atomic_fetch_or(&lock->state, CONTENDED)) & XRT_LOCK_HELD;) {
    xrt_futex_nap(&lock->state, state | CONTENDED);
  }
}

void xrt_lock_acquire(xrt_lock* lock) {
  if (!lock_try(lock)) contend(lock);
}

void xrt_lock_release(xrt_lock* lock) {
  if (!lock_release_quietly(lock)) xrt_lock_release_and_wake(lock, NULL);
}

// A sleeper's bit that is set after the load outlasts this turn, at the cost of one needless wake.
void xrt_lock_release_and_wake(xrt_lock* lock, _Atomic uint32_t* also) {
  int flags = (int)(load_relaxed(&lock->state) % XRT_LOCK_TURN);
  xrt_futex_add_and_wake(&lock->state, XRT_LOCK_TURN - flags, 1, also);
}
