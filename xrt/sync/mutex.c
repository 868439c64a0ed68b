#include "xrt/sync/internal/mutex.h"

#include "xrt/cancel/internal/token.h"
#include "xrt/sync/internal/check.h"
#include "xrt/sync/sync.h"

_Static_assert(sizeof(xrt_mutex) <= sizeof(xmutex), "the mutex outgrew its public storage");

// Out of line, so that the usual call needs no stack frame.
static XRT_NOINLINE bool lock_contended(xrt_mutex* mutex) {
  return xrt_mutex_lock_contended(mutex, XRT_LIMIT_NONE, any_shielded_caller()) == XWAIT_OK;
}

bool xrtMutexLock(xmutex* mutex) {
  xrt_mutex* self = (xrt_mutex*)mutex;
  return check_mutex(mutex) && (mutex_try(self) || lock_contended(self));
}

xwaitresult xrtMutexLockUntil(xmutex* mutex, xdeadline deadline, xcancel* token) {
  xrt_mutex* self = (xrt_mutex*)mutex;
  if (!check_mutex(mutex)) return XWAIT_ERROR;
  if (mutex_try(self)) return XWAIT_OK;
  return xrt_mutex_lock_contended(self, limit_until(deadline), any_caller_with(token));
}

bool xrtMutexUnlock(xmutex* mutex) { return check_mutex(mutex) && mutex_unlock((xrt_mutex*)mutex); }
