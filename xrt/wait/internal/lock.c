#include "xrt/wait/internal/lock.h"

#include "xrt/wait/internal/backoff.h"

void xrt_lock_contend(xrt_lock* lock) {
  xrt_backoff backoff = {0};
  while (xrt_backoff_step(&backoff, XRT_BACKOFF_LOCK)) {
    if (!lock_is_held(lock) && lock_try(lock)) return;
  }
  // Pairs with lock_release().
  while (atomic_exchange(&lock->state, XRT_LOCK_SLEPT_ON) != XRT_LOCK_FREE) {
    xrt_futex_wait(&lock->state, XRT_LOCK_SLEPT_ON, XRT_DEADLINE_NEVER);
  }
}

void xrt_lock_release_contended(xrt_lock* lock) { lock_release_and_wake(lock, NULL); }
