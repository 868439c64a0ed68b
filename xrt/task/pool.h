// A pool runs *tasks* on several threads, each of which has a cooperative scheduler.
//
// A task is a detached coroutine that has no stack, and no thread, until it starts. Idle threads
// take tasks that have not started. A started one never changes thread, so the addresses of errno
// and of thread-locals stay good. One that computes for long delays the others of its thread:
// offload it.
//
// A task starts with the floating-point controls of the thread that made its pool or scheduler.
//
// Tasks that live long are spread over the threads as they start: with 50 or more for each thread,
// none gets over 1.5 times its share, unless another is held up for 200 ms. An idle pool uses no
// CPU.
//
// Every call may be made from any thread or coroutine. A null pool or function is XERR_ARGUMENT.
// The child of a fork cannot use its parent's pools, but may make its own.

#ifndef XRT_TASK_POOL_H_
#define XRT_TASK_POOL_H_

#include "xrt/cosched/cosched.h"

#define XRT_FEATURE_TASK_POOL 1

#ifdef __cplusplus
extern "C" {
#endif

// A pool.
typedef struct xpool xpool;

// Starts `threads` threads, which inherit the caller's signal mask. 0 gives as many as the caller's
// affinity and its control group's quota allow. Returns NULL with XERR_RANGE above 4,096, with
// XERR_MEMORY, or with XERR_IO if a thread cannot start.
xpool* xrtPoolCreate(size_t threads);

// Waits for all the pool's tasks and coroutines, without cancelling them, and frees it. Meanwhile
// its tasks may start more, and make and destroy groups. Nothing cancels the wait. NULL is fine.
//
// Fails with XERR_STATE on one of the pool's own threads, or if a group is left after the wait. The
// pool then goes on working.
bool xrtPoolDestroy(xpool* pool);

// Has `proc(data)` run as a task, whose result is ignored. It never suspends, and the only limit on
// waiting tasks is memory: under 128 bytes each. No order is promised, but no task starves.
//
// If it returns true, the task runs exactly once, even if it is cancelled first, so it can free its
// data. One that cannot get a stack is tried again later, and dumps say so. After false, the error
// is XERR_CLOSED, XERR_MEMORY, or one about `args`.
//
// It takes a reference to the arguments' `Cancel`. Their `Name` must outlive the task.
bool xrtPoolGo(xpool* pool, xcoroproc proc, void* data, const xcoroargs* args);

// Cancels all the pool's tasks, coroutines and groups, and refuses new tasks. It does not wait.
bool xrtPoolClose(xpool* pool);

// The pool that runs the caller, or NULL.
xpool* xrtPoolCurrent(void);

// How many threads it has; 0 for NULL.
size_t xrtPoolThreads(const xpool* pool);

#ifdef __cplusplus
}
#endif

#endif  // XRT_TASK_POOL_H_
