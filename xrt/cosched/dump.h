// Who waits for what.

#ifndef XRT_COSCHED_DUMP_H_
#define XRT_COSCHED_DUMP_H_

#include <stdio.h>

#include "xrt/cosched/cosched.h"

#define XRT_FEATURE_COROUTINE_DUMP 1

#ifdef __cplusplus
extern "C" {
#endif

// Writes a line for each coroutine that has not returned, and flushes `out`:
//
//   #2 "worker": receive on channel "jobs" (0/16); deadline in 950 ms
//
// Names are quoted, with control characters escaped. It may be called from a coroutine or a post,
// which is the way to dump another thread's scheduler. A peer of the coroutine being printed waits
// until its line is written. Fails with XERR_IO if `out` does.
bool xrtCoSchedDump(xcosched* sched, FILE* out);

#ifdef __cplusplus
}
#endif

#endif  // XRT_COSCHED_DUMP_H_
