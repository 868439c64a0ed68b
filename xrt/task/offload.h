// Running a function that blocks, or computes for long, without holding up a scheduler.

#ifndef XRT_TASK_OFFLOAD_H_
#define XRT_TASK_OFFLOAD_H_

#include "xrt/cosched/cosched.h"

#define XRT_FEATURE_TASK_OFFLOAD 1

#ifdef __cplusplus
extern "C" {
#endif

// Cleans up after a call whose caller has left. `result` is the function's if it `ran`, else NULL.
typedef void (*xabandonproc)(void* data, void* result, bool ran);

// Runs `proc(data)` on another thread, and on XWAIT_OK stores what it returned in `*result`, unless
// that is NULL. Meanwhile it blocks a thread or suspends a coroutine, which then answers to its own
// token, unless it is shielded, as well as to `token`.
//
// The threads start on demand, each with the signal mask of the caller that first needs it, and end
// after a second without work. With 512 busy, further calls queue. A call whose function has not
// started by its deadline or its cancellation is withdrawn, so one that comes too late runs
// nothing.
//
// Once the function has started:
//
//  * With no `abandon`, it is always waited for, and gives XWAIT_OK. So `data` may be on the stack.
//  * With one, the caller leaves at its deadline or cancellation, and the function runs on.
//
// For XWAIT_TIMEOUT and XWAIT_CANCELLED, and no other result, `abandon` is called once: by the
// other thread when the function has returned, or by the caller, before this returns, if it never
// ran.
//
// XWAIT_ERROR means that nothing has run: XERR_ARGUMENT for a null `proc`, XERR_MEMORY, or XERR_IO
// if a thread cannot start. In a simulation the function runs in place.
xwaitresult xrtOffload(xcoroproc proc, void* data, void** result, xabandonproc abandon,
                       xdeadline deadline, xcancel* token);

#ifdef __cplusplus
}
#endif

#endif  // XRT_TASK_OFFLOAD_H_
