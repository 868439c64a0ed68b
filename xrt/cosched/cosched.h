// Stackful coroutines and the scheduler that runs them, first in, first out.
//
// A scheduler and its coroutines belong to the thread that created it: from another thread, calls
// not marked "any thread" fail with XERR_STATE. For several cores there are pools, in
// xrt/task/pool.h. A null scheduler, coroutine or function is XERR_ARGUMENT.
//
// Coroutines share their thread's thread-locals, so errno does not survive a suspension. Each keeps
// its own last error, floating-point control state and C++ exceptions in flight. A blocking call
// blocks the whole thread, also when a coroutine makes it, unless the scheduler is cooperative.
//
// Each coroutine has a cancellation token, and every suspension answers to it with XWAIT_CANCELLED,
// in the order of checks of xrt/wait/wait.h. A cancelled coroutine still runs to its end. Calls
// that suspend fail with XERR_STATE outside a coroutine.

#ifndef XRT_COSCHED_COSCHED_H_
#define XRT_COSCHED_COSCHED_H_

#include "xrt/cancel/cancel.h"
#include "xrt/wait/wait.h"

#define XRT_FEATURE_COROUTINE_SCHEDULER 1
#define XRT_FEATURE_COROUTINE_COOPERATIVE 1

#ifdef __cplusplus
extern "C" {
#endif

// A scheduler.
typedef struct xcosched xcosched;

// A coroutine.
typedef struct xcoro xcoro;

// The body of a coroutine. No C++ exception may leave it.
typedef void* (*xcoroproc)(void* data);

// A function posted to a scheduler.
typedef void (*xcoschedpostproc)(xcosched* sched, void* data);

// How to start a coroutine. Zeroes, or NULL for the whole, give the defaults.
typedef struct {
  // Rounded up to whole pages and to 16 KiB; 128 KiB by default, XERR_RANGE above 1 GiB. A guard
  // page lies below; code with frames larger than a page needs -fstack-clash-protection to hit it.
  size_t StackSize;
  xcancel* Cancel;    // The parent of its token.
  const char* Name;   // Borrowed for the coroutine's life.
  void* Reserved[3];  // Must be zero, else XERR_ARGUMENT.
} xcoroargs;

// A scheduler for the calling thread. Returns NULL with XERR_MEMORY.
xcosched* xrtCoSchedCreate(void);

// Frees the scheduler and the handles of its finished coroutines. Fails with XERR_STATE while it is
// running or has a coroutine, a post or a group left. NULL is fine.
bool xrtCoSchedDestroy(xcosched* sched);

// The scheduler that runs the calling coroutine or post, or NULL.
xcosched* xrtCoSchedCurrent(void);

// How many coroutines have been spawned and have not returned.
size_t xrtCoSchedAlive(const xcosched* sched);

// Makes the scheduler *cooperative*, or ends that; it starts out as not. In a cooperative one:
//
//  * The calls of channels, selects and events that would block the thread suspend only the
//    coroutine, so a forgotten Await stalls no other. Their results are still a thread's: they
//    answer to the token that they are given, and not to the coroutine's. To stop when cancelled,
//    use Await.
//  * After at most 256 calls that were ready, the next that could wait yields, with its result
//    unchanged, so a flood starves nobody. Tries, closes, requests and unlocks never suspend.
//  * So any call that can wait may switch coroutines, even when it is ready: hold no native lock
//    across it, and rely on no thread-local.
//
// A pool's schedulers always are, and turning that off is XERR_STATE.
bool xrtCoSchedSetCooperative(xcosched* sched, bool on);

// The next five drive the scheduler. They fail with XERR_STATE inside a coroutine or a post.

// Runs until no coroutine, task or post is left. The thread sleeps while nothing is ready.
bool xrtCoSchedRun(xcosched* sched);

// As xrtCoSchedRun(), but also waits for more work, until the scheduler is closed.
bool xrtCoSchedServe(xcosched* sched);

// Runs the pending posts and at most one coroutine, up to its next suspension, without waiting.
// XWAIT_OK if anything ran; else XWAIT_TIMEOUT, or XWAIT_CLOSED if no coroutine is left.
xwaitresult xrtCoSchedStep(xcosched* sched);

// As xrtCoSchedStep(), but waits for work, and gives XWAIT_CLOSED only once the scheduler is closed
// as well as empty.
xwaitresult xrtCoSchedPollFor(xcosched* sched, int64_t milliseconds);
xwaitresult xrtCoSchedPollUntil(xcosched* sched, xdeadline deadline);

// Any thread. Has `proc(sched, data)` run on the scheduler's thread, outside any coroutine, in the
// order of posting. Fails with XERR_AGAIN while 1,024 are pending, and XERR_CLOSED after a close.
bool xrtCoSchedPost(xcosched* sched, xcoschedpostproc proc, void* data);

// Any thread. Cancels every coroutine and group, and refuses further spawns, tasks and posts.
// Accepted tasks and posts still run. XERR_STATE for a pool's scheduler.
bool xrtCoSchedClose(xcosched* sched);

// Queues a new coroutine. Its handle lives until xrtCoDestroy(). Returns NULL with XERR_ARGUMENT,
// XERR_RANGE, XERR_CLOSED, XERR_MEMORY or XERR_IO.
xcoro* xrtCoSpawn(xcosched* sched, xcoroproc proc, void* data, const xcoroargs* args);

// As xrtCoSpawn(), but detached: the handle dies when the coroutine returns.
bool xrtCoGo(xcosched* sched, xcoroproc proc, void* data, const xcoroargs* args);

// Frees the handle of a coroutine that has returned, else XERR_STATE. NULL is fine.
bool xrtCoDestroy(xcoro* coroutine);

// What the coroutine returned; NULL with XERR_STATE if it has not.
void* xrtCoResult(const xcoro* coroutine);

// The running coroutine, or NULL.
xcoro* xrtCoCurrent(void);

// Whether the running coroutine is cancelled, shielded or not; false outside one.
bool xrtCoStopping(void);

// Any thread. Cancels the coroutine's token. True even if that had been done, or it has returned.
bool xrtCoCancel(xcoro* coroutine);

// Any thread. Ends the coroutine's xrtCoPark(), or stores one permit for its next.
bool xrtCoWake(xcoro* coroutine);

// A new reference to the coroutine's token, for xrtCancelDestroy(). It may outlive the coroutine.
xcancel* xrtCoCancelToken(const xcoro* coroutine);

// While shielded, the running coroutine's suspensions ignore its token, though not their deadlines:
// it can join its children and flush. Returns the previous state.
bool xrtCoShield(bool on);

// Goes to the back of the queue, cancelled or not, and then gives XWAIT_OK or XWAIT_CANCELLED.
xwaitresult xrtCoYield(void);

// Suspends until the time is up, which is XWAIT_OK. Ignores wakes. With no time left, it yields.
xwaitresult xrtCoSleep(int64_t milliseconds);
xwaitresult xrtCoSleepUntil(xdeadline deadline);

// Suspends until it can take the permit from xrtCoWake() (XWAIT_OK), or the time is up.
xwaitresult xrtCoPark(void);
xwaitresult xrtCoParkFor(int64_t milliseconds);
xwaitresult xrtCoParkUntil(xdeadline deadline);

// Suspends until `coroutine` has returned (XWAIT_OK), or the time is up. XERR_STATE for a coroutine
// of another scheduler, for oneself, and for a join that would close a cycle. After XWAIT_CANCELLED
// it may still be running: if it uses the caller's stack, join it under xrtCoShield().
xwaitresult xrtCoJoin(xcoro* coroutine);
xwaitresult xrtCoJoinFor(xcoro* coroutine, int64_t milliseconds);
xwaitresult xrtCoJoinUntil(xcoro* coroutine, xdeadline deadline);

#ifdef __cplusplus
}
#endif

#endif  // XRT_COSCHED_COSCHED_H_
