// A lock for short critical sections. All zeroes is unlocked.
//
// A contender backs off for a bounded time and then sleeps in the kernel, so a preempted holder is
// never spun on. A release does not touch the lock after the store that frees it, so the next
// holder may free its memory.
//
// The state is one word:
//
//   bit 0       held
//   bit 1       always clear
//   bits 2, 3   the tag, which a holder may set as it acquires, for readers that take no lock
//   bits 4-31   the version, which each release increments
//
// Ordering. Every acquisition updates the state with acquire order, and every release writes it
// with release order, so each holder sees all that earlier holders did. An acquisition with a tag
// and a peek are sequentially consistent, so that setting a tag is a point in the single order of
// such operations.
//
// A release that knows of no sleeper makes no atomic update. The price is that it can miss a
// contender that is just falling asleep, so a contender sleeps for at most a millisecond at a time.
// lock.c has that race.

#ifndef XRT_WAIT_INTERNAL_LOCK_H_
#define XRT_WAIT_INTERNAL_LOCK_H_

#include "xrt/platform/internal/atomics.h"
#include "xrt/platform/internal/futex.h"

enum {
  XRT_LOCK_HELD = 1 << 0,
  XRT_LOCK_HAS_SLEEPER = 1 << 1,  // In `version_copy` only.
  XRT_LOCK_TAG_A = 1 << 2,
  XRT_LOCK_TAG_B = 1 << 3,
  XRT_LOCK_TAG_MASK = XRT_LOCK_TAG_A | XRT_LOCK_TAG_B,
  XRT_LOCK_VERSION_UNIT = 1 << 4,
};

typedef struct {
  xrt_futex state;
  // The version again, so that a release need not read the state. Intel's processors stall on a
  // load of a word that was just updated atomically, for half as long as the update took. Only the
  // holder changes this version, so the lock itself orders the relaxed accesses to it. Contenders
  // set XRT_LOCK_HAS_SLEEPER here.
  _Atomic uint32_t version_copy;
} xrt_lock;

// How many locks the thread holds. It is counted only for the assertions.
extern _Thread_local uint32_t xrt_locks_held XRT_TLS_MODEL;

XRT_INLINE void count_locks(int change) {
#ifndef NDEBUG
  xrt_locks_held += (uint32_t)change;
#endif
  (void)change;
}

// A lock does not record its holder, so this shows that it is held and that we hold one.
#define ASSERT_HELD(lock) XRT_ASSERT(lock_is_held(lock) && xrt_locks_held > 0)
#define ASSERT_NO_LOCK_HELD() XRT_ASSERT(xrt_locks_held == 0)

// A hint, unless the caller is the holder.
XRT_INLINE bool lock_is_held(const xrt_lock* lock) {
  return load_relaxed(&lock->state) & XRT_LOCK_HELD;
}

// Reads the state. The caller then sees all that was done under the versions before it.
XRT_INLINE uint32_t lock_peek(const xrt_lock* lock) { return atomic_load(&lock->state); }

XRT_INLINE bool lock_try(xrt_lock* lock) {
  bool acquired = try_set_bit(&lock->state, XRT_LOCK_HELD, memory_order_acquire);
  count_locks(acquired);
  return acquired;
}

// Acquires with `tag`, if the lock was free at the peek that gave `seen` and has the same version
// still. Then nothing that it covers has changed since, unless the version has wrapped, which takes
// 2^28 holders.
XRT_INLINE bool lock_try_unchanged(xrt_lock* lock, uint32_t seen, uint32_t tag) {
  bool acquired =
      likely(!(seen & XRT_LOCK_HELD)) &&
      compare_and_swap(&lock->state, seen, seen + XRT_LOCK_HELD + tag, memory_order_seq_cst);
  count_locks(acquired);
  return acquired;
}

// The same as lock_acquire() and lock_release(), out of line: for the paths that are not hot.
void xrt_lock_acquire(xrt_lock* lock);
void xrt_lock_release(xrt_lock* lock);

// Releases, and wakes one of the lock's sleepers and one of `also`'s, unless that is NULL.
void xrt_lock_release_and_wake(xrt_lock* lock, xrt_futex* also);

XRT_INLINE void lock_acquire(xrt_lock* lock) {
  if (unlikely(!lock_try(lock))) xrt_lock_acquire(lock);
}

// Releases, unless there is a sleeper to wake. So a hot path can leave that to a tail call.
XRT_INLINE bool lock_release_quickly(xrt_lock* lock) {
  ASSERT_HELD(lock);
  uint32_t next = load_relaxed(&lock->version_copy) + XRT_LOCK_VERSION_UNIT;
  if (unlikely(next & XRT_LOCK_HAS_SLEEPER)) return false;
  count_locks(-1);
  store_relaxed(&lock->version_copy, next);
  store_release(&lock->state, next);
  return true;
}

XRT_INLINE void lock_release(xrt_lock* lock) {
  if (!lock_release_quickly(lock)) xrt_lock_release_and_wake(lock, NULL);
}

#endif  // XRT_WAIT_INTERNAL_LOCK_H_
