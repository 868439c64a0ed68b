#ifndef XRT_TESTING_SYNC_H_
#define XRT_TESTING_SYNC_H_

#include "xrt/sync/sync.h"
#include "xrt/testing/testing.h"

// How many calls are registered on a mutex, a semaphore or the like.
extern "C" size_t xrt_testing_sync_waiters(void* storage);

namespace xrt_testing {

constexpr xdeadline kNever = XRT_DEADLINE_NEVER;

inline void AwaitWaiters(void* storage, size_t count) {
  WaitUntil([=] { return xrt_testing_sync_waiters(storage) == count; });
}

// Takes all the permits that tries can get, and returns how many that was.
inline size_t TakeAll(xsemaphore* semaphore) {
  size_t count = 0;
  while (xrtSemaphoreAcquire(semaphore, 1, 0, nullptr) == XWAIT_OK) count++;
  return count;
}

}  // namespace xrt_testing

#endif  // XRT_TESTING_SYNC_H_
