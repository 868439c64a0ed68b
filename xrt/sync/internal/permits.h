// A count of permits, and the calls that wait for some, in order. That is a semaphore. It is also a
// read-write lock, with SIZE_MAX permits, of which a reader takes one and a writer all.
//
// The list's lock covers every change, and a node's data is the count that it asks for. Whenever
// the lock is free, the oldest node asks for more than there is, or else a waiter has given up and
// has yet to come for its node. It serves those behind it when it does, unless a call has by then.

#ifndef XRT_SYNC_INTERNAL_PERMITS_H_
#define XRT_SYNC_INTERNAL_PERMITS_H_

#include "xrt/wait/internal/wait_list.h"

typedef struct __attribute__((may_alias)) {
  xrt_wait_list waiters;
  // What has been added less what has been taken. It wraps. Without the lock it is a hint.
  atomic_size_t balance;
  uint32_t version;  // Goes up whenever a try may have stopped succeeding, for a select.
} xrt_permits;

// What one call wants.
typedef struct {
  xrt_permits* permits;
  size_t initial;  // How many permits there are while the storage is all zeroes.
  size_t count;
} xrt_demand;

XRT_INLINE size_t permits_available(const xrt_demand* demand) {
  return demand->initial + load_relaxed(&demand->permits->balance);
}

// With the lock held: whether a newcomer may have them. Lost nodes do not hold it back.
XRT_INLINE bool permits_suffice(const xrt_demand* demand) {
  xrt_wait_list* waiters = &demand->permits->waiters;
  return demand->count == 0 ||
         (demand->count <= permits_available(demand) &&
          (likely(queue_is_empty(&waiters->queue)) || !xrt_wait_list_first(waiters)));
}

// With the lock held, before a node is registered, which will hold newcomers back.
XRT_INLINE void permits_expect_waiter(const xrt_demand* demand) {
  demand->permits->version += permits_available(demand) > 0;
}

// With the lock held.
XRT_INLINE void permits_take(xrt_permits* permits, size_t count) {
  ASSERT_HELD(&permits->waiters.lock);
  store_relaxed(&permits->balance, load_relaxed(&permits->balance) - count);
  permits->version += count > 0;
}

// With the lock held: takes them, if a newcomer may.
XRT_INLINE bool permits_try(const xrt_demand* demand) {
  if (!permits_suffice(demand)) return false;
  permits_take(demand->permits, demand->count);
  return true;
}

// Waits until it has them. `describe` gets the demand as its subject.
xwaitresult xrt_permits_acquire(const xrt_demand* demand, xrt_limit limit, xrt_caller caller,
                                xrt_describe describe);

// With the lock held, which it releases: adds `count` permits, for which there is room.
void xrt_permits_add_and_unlock(const xrt_demand* demand);

// With the lock held, which it releases: serves the waiters that can now be.
void xrt_permits_serve_and_unlock(const xrt_demand* demand);

// For a dump, with a demand on a semaphore as the subject.
void xrt_semaphore_describe(const void* subject, xrt_writer* out);

#endif  // XRT_SYNC_INTERNAL_PERMITS_H_
