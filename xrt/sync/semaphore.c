#include "xrt/cancel/internal/token.h"
#include "xrt/sync/internal/check.h"
#include "xrt/sync/internal/permits.h"
#include "xrt/sync/sync.h"

_Static_assert(sizeof(xrt_permits) <= sizeof(xsemaphore),
               "the semaphore outgrew its public storage");

xwaitresult xrtSemaphoreAcquire(xsemaphore* semaphore, size_t count, xdeadline deadline,
                                xcancel* token) {
  if (!check_semaphore(semaphore)) return XWAIT_ERROR;
  xrt_demand demand = {.permits = (xrt_permits*)semaphore, .count = count};
  return xrt_permits_acquire(&demand, limit_until(deadline), any_caller_with(token),
                             xrt_semaphore_describe);
}

bool xrtSemaphoreRelease(xsemaphore* semaphore, size_t count) {
  if (!check_semaphore(semaphore)) return false;
  xrt_demand demand = {.permits = (xrt_permits*)semaphore, .count = count};
  lock_acquire(&demand.permits->waiters.lock);
  if (count > SIZE_MAX - permits_available(&demand)) {
    lock_release(&demand.permits->waiters.lock);
    return fail(XERR_RANGE, "the semaphore's count would overflow size_t");
  }
  xrt_permits_add_and_unlock(&demand);
  return true;
}
