// The inside of a mutex: a word that most calls end with, and a wait list for the rest. All zeroes
// is unlocked. mutex.c has the protocol.
//
// Ordering. Setting XRT_MUTEX_HELD acquires, and clearing it releases. Every other change of the
// word is an update too, which keeps that chain whole. A hand-over leaves the bit set, and is
// ordered by its wake.

#ifndef XRT_SYNC_INTERNAL_MUTEX_H_
#define XRT_SYNC_INTERNAL_MUTEX_H_

#include "xrt/wait/internal/wait_list.h"

enum {
  XRT_MUTEX_HELD = 1 << 0,
  XRT_MUTEX_HAS_WAITERS = 1 << 1,  // The list may have one. Changes only under the list's lock.
  XRT_MUTEX_HAS_WOKEN = 1 << 2,    // A thread has been woken, and has yet to make its attempt.
  XRT_MUTEX_UNLOCK_UNIT = 1 << 3,  // The other bits count unlocks, to show a waiter how busy it is.
};

typedef struct __attribute__((may_alias)) {
  xrt_wait_list waiters;
  _Atomic uint32_t state;
  // What the last unlock meant to leave there, and so a good guess at it for the next. Loading the
  // word itself would have to wait for the atomic update that has locked it.
  _Atomic uint32_t guess;
} xrt_mutex;

// A hint, unless the caller is the holder.
XRT_INLINE bool mutex_is_held(const xrt_mutex* mutex) {
  return load_relaxed(&mutex->state) & XRT_MUTEX_HELD;
}

XRT_INLINE bool mutex_try(xrt_mutex* mutex) {
  return likely(try_set_bit(&mutex->state, XRT_MUTEX_HELD, memory_order_acquire));
}

// The rest of a lock, after a try that has failed: XWAIT_OK, XWAIT_TIMEOUT or XWAIT_CANCELLED.
xwaitresult xrt_mutex_lock_contended(xrt_mutex* mutex, xrt_limit limit, xrt_caller caller);

XRT_INLINE bool mutex_has_to_wake(uint32_t state) {
  return (state & (XRT_MUTEX_HAS_WAITERS | XRT_MUTEX_HAS_WOKEN)) == XRT_MUTEX_HAS_WAITERS;
}

// Unlocks, if the mutex is held with that `state` and there is nobody to wake.
XRT_INLINE bool mutex_unlock_quietly(xrt_mutex* mutex, uint32_t state) {
  if (!(state & XRT_MUTEX_HELD) || mutex_has_to_wake(state)) return false;
  uint32_t next = state - XRT_MUTEX_HELD + XRT_MUTEX_UNLOCK_UNIT;
  store_relaxed(&mutex->guess, next);
  return compare_and_swap(&mutex->state, state, next, memory_order_release);
}

bool xrt_mutex_unlock_contended(xrt_mutex* mutex);

// Returns false, with the last error set, if it is not locked.
XRT_INLINE bool mutex_unlock(xrt_mutex* mutex) {
  return likely(mutex_unlock_quietly(mutex, load_relaxed(&mutex->guess) | XRT_MUTEX_HELD)) ||
         xrt_mutex_unlock_contended(mutex);
}

#endif  // XRT_SYNC_INTERNAL_MUTEX_H_
