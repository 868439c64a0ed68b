// Running a scheduler inside somebody else's event loop.

#ifndef XRT_COSCHED_EMBED_H_
#define XRT_COSCHED_EMBED_H_

#include "xrt/cosched/cosched.h"

// Windows has no such descriptors, and so nothing of this header.
#ifndef _WIN32

#define XRT_FEATURE_COROUTINE_EMBED 1

#ifdef __cplusplus
extern "C" {
#endif

// A descriptor that is readable whenever the scheduler has work: a ready coroutine, a post, a timer
// that is due or a descriptor that a coroutine waits for. Watch it level-triggered, and call
// xrtCoSchedStep() once or more each time. The scheduler owns it; never read or close it.
// The loop's own callbacks must not wait for a lock that the coroutines use: see xrt/sync/sync.h.
//
// Returns -1 with XERR_IO or XERR_MEMORY, or with XERR_STATE for a simulation and on the portable
// back end.
int xrtCoSchedFd(xcosched* sched);

#ifdef __cplusplus
}
#endif

#endif  // _WIN32

#endif  // XRT_COSCHED_EMBED_H_
