// A scheduler for deterministic tests.

#ifndef XRT_COSCHED_SIM_H_
#define XRT_COSCHED_SIM_H_

#include "xrt/cosched/cosched.h"

#define XRT_FEATURE_COROUTINE_SIM 1

#ifdef __cplusplus
extern "C" {
#endif

// As xrtCoSchedCreate(), but the same seed gives the same run:
//
//  * Which ready coroutine runs next, and which ready case a select takes, come from `seed`.
//  * While it runs, its thread's clock is virtual, xrtMonotonicNow() included. That starts at one
//    second, and jumps to the next deadline when nothing is ready. So that busy coroutines starve
//    no timer, it also gains a microsecond for each switch, in lumps, after 65,536 without a jump.
//    Tokens with a deadline follow it too, if they are made inside. A coroutine that never suspends
//    sees it stand still, and so meets no deadline.
//  * No other thread takes part, and so no pool. When nothing is ready and no timer is left, a call
//  that would wait
//    for ever fails with XERR_STATE, and xrtCoSchedDump() shows the deadlock. xrtCoSchedClose() and
//    another run then let the coroutines unwind, but for those in waits that ignore
//    cancellation, such as xrtMutexLock().
//  * Its coroutines may talk through pipes and loopback sockets, which takes no virtual time. A TCP
//    socket that xrtCoFdWrite() writes to gets TCP_NODELAY. The kernel still works in real time: a
//    deadlock with TCP waits in it takes up to 5 s to report, and where the kernel splits a
//    transfer that is larger than a socket's buffer is not up to the seed.
//  * A wait for a descriptor fails with EMFILE if the scheduler cannot open its own two.
xcosched* xrtCoSchedCreateSim(uint64_t seed);

#ifdef __cplusplus
}
#endif

#endif  // XRT_COSCHED_SIM_H_
