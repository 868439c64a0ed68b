// Every call takes the list's lock. So a wait that finds the count at zero knows that the last Done
// has finished with the group, which may then be freed.

#include "xrt/cancel/internal/token.h"
#include "xrt/sync/internal/check.h"
#include "xrt/sync/sync.h"
#include "xrt/wait/internal/wait_list.h"

// While the count is zero, no armed waiter is in the list.
typedef struct __attribute__((may_alias)) {
  xrt_wait_list waiters;
  atomic_size_t count;  // Changes under the list's lock. Only a dump reads it without.
} xrt_waitgroup;

_Static_assert(sizeof(xrt_waitgroup) <= sizeof(xwaitgroup), "the group outgrew its public storage");

// Returns the group with its lock held, or NULL with the last error set.
static xrt_waitgroup* enter(xwaitgroup* group) {
  if (!check_address(group, "the wait group is null or misaligned")) return NULL;
  xrt_waitgroup* self = (xrt_waitgroup*)group;
  lock_acquire(&self->waiters.lock);
  return self;
}

bool xrtWaitGroupAdd(xwaitgroup* group, size_t count) {
  xrt_waitgroup* self = enter(group);
  if (!self) return false;
  size_t sum;
  bool fits = !__builtin_add_overflow(load_relaxed(&self->count), count, &sum);
  if (fits) store_relaxed(&self->count, sum);
  lock_release(&self->waiters.lock);
  return fits || fail(XERR_RANGE, "the wait group's count would overflow size_t");
}

bool xrtWaitGroupDone(xwaitgroup* group) {
  xrt_waitgroup* self = enter(group);
  if (!self) return false;
  xrt_wakes wakes = {0};
  size_t count = load_relaxed(&self->count);
  if (count > 0) store_relaxed(&self->count, count - 1);
  if (count == 1) xrt_wait_list_claim_all(&self->waiters, XWAIT_OK, &wakes);
  xrt_wait_list_unlock_and_wake(&self->waiters, wakes);
  return count > 0 || fail(XERR_STATE, "the wait group's count is zero already");
}

static void describe(const void* subject, xrt_writer* out) {
  const xrt_waitgroup* self = subject;
  out->print(out, "wait for wait group %p (%zu left)", subject, load_relaxed(&self->count));
}

static xwaitresult wait_for_zero(xwaitgroup* group, xrt_limit limit, xrt_caller caller) {
  yield_if_due(limit);
  xrt_waitgroup* self = enter(group);
  if (!self) return XWAIT_ERROR;
  if (load_relaxed(&self->count) > 0) {
    xrt_wait_request request = {.describe = describe, .subject = self};
    return xrt_wait_list_wait(&self->waiters, &request, limit, caller);
  }
  lock_release(&self->waiters.lock);
  return XWAIT_OK;
}

bool xrtWaitGroupWait(xwaitgroup* group) {
  return wait_for_zero(group, XRT_LIMIT_NONE, any_shielded_caller()) == XWAIT_OK;
}

xwaitresult xrtWaitGroupWaitUntil(xwaitgroup* group, xdeadline deadline, xcancel* token) {
  return wait_for_zero(group, limit_until(deadline), any_caller_with(token));
}
