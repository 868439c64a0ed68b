// What a pool's tasks are waiting for.

#ifndef XRT_TASK_DUMP_H_
#define XRT_TASK_DUMP_H_

#include "xrt/cosched/dump.h"
#include "xrt/task/pool.h"

#define XRT_FEATURE_TASK_DUMP 1

#ifdef __cplusplus
extern "C" {
#endif

// From any thread or coroutine: writes what xrtCoSchedDump() would for each of the pool's threads.
//
//   thread 1: 1 coroutine
//   #7 "fetch": receive on channel "pages" (0/4); no deadline; in group 0x5581c0
//   task "parse": not started; in group 0x5581c0
//
// Each thread describes itself between two turns, one thread after another. So a task that moves
// meanwhile may be missed or shown twice. For a thread that has not done so within 250 ms, the dump
// still lists the tasks and their groups, but says only which are waiting, and not for what.
//
// Fails as xrtCoSchedDump() does, and may then have written the first threads.
bool xrtPoolDump(xpool* pool, FILE* out);

#ifdef __cplusplus
}
#endif

#endif  // XRT_TASK_DUMP_H_
