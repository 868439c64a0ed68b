// The ulock calls, which libSystem has had since macOS 10.12, and on which libc++ builds its atomic
// waits. They have no public header: the names and numbers are those of XNU's <sys/ulock.h>. The
// public os_sync_wait_on_address() wraps them, but only from macOS 14.4 on.

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/futex.h"

#ifdef XRT_USE_FUTEX_MACOS

#include <errno.h>

#include "xrt/platform/internal/timeouts.h"

// With NO_ERRNO, a failure is the negated errno value.
enum { COMPARE_AND_WAIT = 1, WAKE_ALL = 0x100, NO_ERRNO = 0x1000000 };

// NOLINTBEGIN(bugprone-reserved-identifier): the system's names.
int __ulock_wait(uint32_t operation, void* address, uint64_t value, uint32_t microseconds);
int __ulock_wake(uint32_t operation, void* address, uint64_t value);
// NOLINTEND(bugprone-reserved-identifier)

bool xrt_futex_wait(xrt_futex* word, uint32_t expected, int64_t deadline) {
  // A timeout of 0 means none. One that has been cut to fit ends before the deadline.
  int64_t timeout = deadline == XRT_NEVER ? 0 : time_until(deadline) / XRT_MICROSECOND + 1;
  int result = __ulock_wait(COMPARE_AND_WAIT | NO_ERRNO, (void*)word, expected,
                            timeout < UINT32_MAX ? (uint32_t)timeout : UINT32_MAX);
  return result != -ETIMEDOUT || xrt_clock_now() < deadline;
}

void xrt_futex_wake(xrt_futex* word, int count) {
  __ulock_wake(COMPARE_AND_WAIT | NO_ERRNO | (count == 1 ? 0 : WAKE_ALL), (void*)word, 0);
}

#endif  // XRT_USE_FUTEX_MACOS
