#include "xrt/wait/internal/limit.h"
#include "xrt/wait/wait.h"

xdeadline xrtMonotonicNow(void) { return xrt_now(); }

xdeadline xrtDeadlineAfter(int64_t milliseconds) {
  if (milliseconds == XRT_WAIT_FOREVER) return XRT_DEADLINE_NEVER;
  return milliseconds < 0 ? 0 : xrt_deadline_after(milliseconds);
}
