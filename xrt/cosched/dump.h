// Who waits for what.

#ifndef XRT_COSCHED_DUMP_H_
#define XRT_COSCHED_DUMP_H_

#include <stdio.h>

#include "xrt/cosched/cosched.h"

#define XRT_FEATURE_COROUTINE_DUMP 1

#ifdef __cplusplus
extern "C" {
#endif

// Writes how many coroutines have not returned, and a line for each, and flushes `out`:
//
//   1 coroutine
//   #2 "worker": receive on channel "jobs" (0/16); deadline in 950 ms
//
// A task's line ends with its group, and the tasks that have not started follow.
//
// Names are quoted, with a backslash before a quote or a backslash. Control characters, and bytes
// that are not UTF-8, are written as \xNN. It may be called from a coroutine or a post, which is
// the way to dump another thread's scheduler.
//
// The text is put together before any of it is written, so a slow stream holds up no other thread.
// Above 2 KiB that allocates, and may fail with XERR_MEMORY. Fails with XERR_IO if `out` does.
bool xrtCoSchedDump(xcosched* sched, FILE* out);

#ifdef __cplusplus
}
#endif

#endif  // XRT_COSCHED_DUMP_H_
