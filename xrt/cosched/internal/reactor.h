// A reactor is a scheduler's poller, and its knowledge of who waits for what. A scheduler gets one
// when it is first needed. descriptor_watch.h and socket_watch.h have the waits.

#ifndef XRT_COSCHED_INTERNAL_REACTOR_H_
#define XRT_COSCHED_INTERNAL_REACTOR_H_

#include "xrt/cosched/internal/sched.h"
#include "xrt/platform/internal/io.h"

// After an accept. A burst of clients could take the last descriptors before anybody has waited. A
// few can be served on timers, so only many open the poller ahead of need. Sets no error.
void xrt_reactor_report_accept(void);

// Gives the handle that is readable whenever `sched` has work, or sets the last error.
bool xrt_reactor_share(xcosched* sched, xrt_handle* shared);

#endif  // XRT_COSCHED_INTERNAL_REACTOR_H_
