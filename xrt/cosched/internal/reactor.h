// Who waits for which descriptor. A scheduler gets its reactor when one is first needed.

#ifndef XRT_COSCHED_INTERNAL_REACTOR_H_
#define XRT_COSCHED_INTERNAL_REACTOR_H_

#include "xrt/cosched/internal/poller.h"
#include "xrt/cosched/internal/sched.h"

// Suspends the running coroutine on a valid descriptor that was just found not ready.
xwaitresult xrt_reactor_wait(int fd, xrt_interest interest, xdeadline deadline);

// Ends the waits on `fd`, which is about to be closed, in all this thread's schedulers.
void xrt_reactors_close(int fd);

// The descriptor that is readable whenever `sched` has work, or -1 with the last error set.
int xrt_reactor_share(xcosched* sched);

#endif  // XRT_COSCHED_INTERNAL_REACTOR_H_
