// A read-write lock is a count of permits: see internal/permits.h.

#include "xrt/cancel/internal/token.h"
#include "xrt/sync/internal/check.h"
#include "xrt/sync/internal/permits.h"
#include "xrt/sync/sync.h"

_Static_assert(sizeof(xrt_permits) <= sizeof(xrwlock), "the lock outgrew its public storage");

#define ALL_PERMITS SIZE_MAX
#define FOR_WRITING ALL_PERMITS
#define FOR_READING ((size_t)1)

static bool check_rwlock(const xrwlock* lock) {
  return check_address(lock, "the read-write lock is null or misaligned");
}

static xrt_demand demand_on(xrwlock* lock, size_t count) {
  return (xrt_demand){.permits = (xrt_permits*)lock, .initial = ALL_PERMITS, .count = count};
}

static void describe(const void* subject, xrt_writer* out) {
  const xrt_demand* demand = subject;
  size_t taken = ALL_PERMITS - permits_available(demand);
  out->print(out, "%s-lock %p ", demand->count == FOR_WRITING ? "write" : "read",
             (void*)demand->permits);
  if (taken == FOR_WRITING) {
    out->print(out, "(held by a writer)");
  } else {
    out->print(out, "(held by %zu reader%s)", taken, taken == 1 ? "" : "s");
  }
}

static xwaitresult acquire(xrwlock* lock, size_t count, xrt_limit limit, xrt_caller caller) {
  if (!check_rwlock(lock)) return XWAIT_ERROR;
  xrt_demand demand = demand_on(lock, count);
  return xrt_permits_acquire(&demand, limit, caller, describe);
}

static bool release(xrwlock* lock, size_t count) {
  if (!check_rwlock(lock)) return false;
  xrt_demand demand = demand_on(lock, count);
  lock_acquire(&demand.permits->waiters.lock);
  size_t taken = ALL_PERMITS - permits_available(&demand);
  if (taken == 0 || (taken == FOR_WRITING) != (count == FOR_WRITING)) {
    lock_release(&demand.permits->waiters.lock);
    return fail(XERR_STATE, count == FOR_WRITING ? "the lock is not locked for writing"
                                                 : "the lock is not locked for reading");
  }
  xrt_permits_add_and_unlock(&demand);
  return true;
}

bool xrtRwLockRead(xrwlock* lock) {
  return acquire(lock, FOR_READING, XRT_LIMIT_NONE, any_shielded_caller()) == XWAIT_OK;
}

xwaitresult xrtRwLockReadUntil(xrwlock* lock, xdeadline deadline, xcancel* token) {
  return acquire(lock, FOR_READING, limit_until(deadline), any_caller_with(token));
}

bool xrtRwLockWrite(xrwlock* lock) {
  return acquire(lock, FOR_WRITING, XRT_LIMIT_NONE, any_shielded_caller()) == XWAIT_OK;
}

xwaitresult xrtRwLockWriteUntil(xrwlock* lock, xdeadline deadline, xcancel* token) {
  return acquire(lock, FOR_WRITING, limit_until(deadline), any_caller_with(token));
}

bool xrtRwLockUnlockRead(xrwlock* lock) { return release(lock, FOR_READING); }

bool xrtRwLockUnlockWrite(xrwlock* lock) { return release(lock, FOR_WRITING); }
