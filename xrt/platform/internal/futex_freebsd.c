// See _umtx_op(2).

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/futex.h"

#ifdef XRT_USE_FUTEX_FREEBSD

#include <errno.h>
#include <sys/types.h>
#include <sys/umtx.h>

#include "xrt/platform/internal/timeouts.h"

bool xrt_futex_wait(xrt_futex* word, uint32_t expected, int64_t deadline) {
  int saved = errno;
  // The fourth argument is the size of the fifth, which is a relative time here.
  struct timespec left = timespec_of(time_until(deadline));
  bool has_limit = deadline != XRT_NEVER;
  bool timed_out = _umtx_op((void*)word, UMTX_OP_WAIT_UINT_PRIVATE, expected,
                            has_limit ? (void*)sizeof left : NULL, has_limit ? &left : NULL) != 0 &&
                   errno == ETIMEDOUT;
  errno = saved;
  return !timed_out || xrt_clock_now() < deadline;
}

void xrt_futex_wake(xrt_futex* word, int count) {
  int saved = errno;
  _umtx_op((void*)word, UMTX_OP_WAKE_PRIVATE, (u_long)count, NULL, NULL);
  errno = saved;
}

#endif  // XRT_USE_FUTEX_FREEBSD
