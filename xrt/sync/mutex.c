#include "xrt/sync/internal/mutex.h"

#include "xrt/cancel/internal/token.h"
#include "xrt/sync/internal/check.h"
#include "xrt/sync/sync.h"

_Static_assert(sizeof(xrt_mutex) <= sizeof(xmutex), "the mutex outgrew its public storage");

// Out of line, so that the usual call needs no stack frame.
static XRT_NOINLINE bool lock_slowly(xrt_mutex* mutex) {
  yield_if_due(XRT_LIMIT_NONE);
  return mutex_try(mutex) ||
         xrt_mutex_lock_contended(mutex, XRT_LIMIT_NONE, any_shielded_caller()) == XWAIT_OK;
}

XRT_HOT bool xrtMutexLock(xmutex* mutex) {
  xrt_mutex* self = (xrt_mutex*)mutex;
  return check_mutex(mutex) && ((!is_yield_due() && mutex_try(self)) || lock_slowly(self));
}

xwaitresult xrtMutexLockUntil(xmutex* mutex, xdeadline deadline, xcancel* token) {
  xrt_mutex* self = (xrt_mutex*)mutex;
  if (!check_mutex(mutex)) return XWAIT_ERROR;
  yield_if_due(limit_until(deadline));
  if (mutex_try(self)) return XWAIT_OK;
  return xrt_mutex_lock_contended(self, limit_until(deadline), any_caller_with(token));
}

XRT_HOT bool xrtMutexUnlock(xmutex* mutex) {
  return check_mutex(mutex) && mutex_unlock((xrt_mutex*)mutex);
}
