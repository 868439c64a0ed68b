// How long a call may wait: the one home of timeout arithmetic.
//
// A limit holds a timeout or a deadline in one word, so that the For and Until spellings share one
// body and a call that is ready never reads the clock.

#ifndef XRT_WAIT_INTERNAL_LIMIT_H_
#define XRT_WAIT_INTERNAL_LIMIT_H_

#include "xrt/platform/internal/base.h"
#include "xrt/platform/internal/clock.h"
#include "xrt/wait/internal/error.h"
#include "xrt/wait/wait.h"

_Static_assert(XRT_NEVER == XRT_DEADLINE_NEVER, "deadlines go to the platform layer as they are");

typedef struct {
  // From 0 up, a deadline. Below XRT_BAD_TIMEOUT, the complement of a number of milliseconds.
  int64_t value;
} xrt_limit;

enum { XRT_BAD_TIMEOUT = -1 };

#define XRT_LIMIT_NONE ((xrt_limit){XRT_DEADLINE_NEVER})
#define XRT_LIMIT_TRY ((xrt_limit){0})

// The time on the thread's clock, which is virtual in a simulation.
xdeadline xrt_now(void);

// The time `milliseconds` later, which are not negative, or never if that is too large.
xdeadline xrt_deadline_after(int64_t milliseconds);

XRT_INLINE xrt_limit limit_for(int64_t milliseconds) {
  if (milliseconds == XRT_WAIT_FOREVER) return XRT_LIMIT_NONE;
  if (milliseconds == 0) return XRT_LIMIT_TRY;
  return (xrt_limit){milliseconds > 0 ? ~milliseconds : XRT_BAD_TIMEOUT};
}

XRT_INLINE xrt_limit limit_until(xdeadline deadline) {
  if (deadline == XRT_WAIT_FOREVER) return XRT_LIMIT_NONE;
  return (xrt_limit){deadline < 0 ? 0 : deadline};
}

XRT_INLINE bool limit_is_try(xrt_limit limit) { return limit.value == 0; }

XRT_INLINE bool limit_is_valid(xrt_limit limit) { return likely(limit.value != XRT_BAD_TIMEOUT); }

// Sets the last error if `limit` came from a bad timeout.
XRT_INLINE bool limit_check(xrt_limit limit) {
  return limit_is_valid(limit) || fail(XERR_ARGUMENT, "a timeout below -1");
}

// Turns `*limit` into a deadline, if it is not one yet, and says whether that has passed.
bool xrt_limit_passed(xrt_limit* limit);

// The same, with no call where there is no limit.
XRT_INLINE bool limit_passed(xrt_limit* limit) {
  if (likely(limit->value == XRT_DEADLINE_NEVER)) return false;
  xrt_limit copy = *limit;  // So that the caller's can stay in a register.
  bool has_passed = xrt_limit_passed(&copy);
  *limit = copy;
  return has_passed;
}

#endif  // XRT_WAIT_INTERNAL_LIMIT_H_
