// A group of tasks that are waited for together, and cancelled together when one of them fails.
//
//   xgroup* group = xrtGroupCreate(NULL);
//   for (size_t i = 0; i < count; i++) xrtGroupGo(group, fetch, &pages[i], NULL);
//   void* error;
//   xwaitresult result = xrtGroupWait(group, &error);
//   xrtGroupDestroy(group);
//
// A task that returns anything but NULL has *failed*, and that value is its *failure*. The first
// one cancels the group's token, with XRT_CAUSE_FAILURE. The tasks' tokens are children of that.
//
// Every call may be made from any thread or coroutine. A null group or function is XERR_ARGUMENT.

#ifndef XRT_TASK_GROUP_H_
#define XRT_TASK_GROUP_H_

#include "xrt/task/pool.h"

#define XRT_FEATURE_TASK_GROUP 1

#ifdef __cplusplus
extern "C" {
#endif

// A group.
typedef struct xgroup xgroup;

// How to make a group. Zeroes, or NULL for the whole, give the defaults.
typedef struct {
  // The parent of its token. By default the calling coroutine's token, unless that is shielded.
  xcancel* Cancel;
  // Where its tasks run. By default the calling coroutine's pool, or else its scheduler.
  xpool* Pool;
  // At most so many of its tasks have started and not returned; the rest wait in order. 0 is any.
  size_t Limit;
  // Gets each failure that no xrtGroupWait() takes, once: the first in xrtGroupDestroy(), and each
  // later one in the task that returned it, so perhaps on several threads at a time.
  void (*Drop)(void* error, void* context);
  void* Context;
  void* Reserved[3];  // Must be zero, else XERR_ARGUMENT.
} xgroupargs;

// Returns NULL with XERR_MEMORY, or with XERR_STATE if it has no pool and the caller is no
// coroutine. Closing the pool or the scheduler cancels the group, even if that came first.
xgroup* xrtGroupCreate(const xgroupargs* args);

// As xrtPoolGo(), for a task of the group. A `Cancel` in `args` is XERR_ARGUMENT. Tasks may add
// tasks, and a group that has been waited for, or is cancelled, still takes more.
bool xrtGroupGo(xgroup* group, xcoroproc proc, void* data, const xcoroargs* args);

// The group's token, borrowed until xrtGroupDestroy().
xcancel* xrtGroupToken(xgroup* group);

// Waits until every task has returned, and never ends sooner, so tasks may use the caller's stack.
// If the calling coroutine is cancelled meanwhile, and not shielded, it passes that on to the
// group, with the same cause, which then has to outlive the group's token too. Gives
// XWAIT_CANCELLED if the group's token is cancelled, and otherwise XWAIT_OK. That may be so
// although every task has finished its work. And it may be so with no failure, as after a deadline,
// so test the result and not only `*error`.
//
// Unless `error` is NULL, it takes the first failure and stores it there; or NULL if there has been
// none, or another wait has taken it.
//
// While the group has tasks, it is XERR_STATE in one of those; and on a thread of their pool or
// scheduler, if it would block that: outside a coroutine, or in a token's callback. It cannot tell
// that the caller is being waited for by one of the tasks, as a task of an inner group may be.
xwaitresult xrtGroupWait(xgroup* group, void** error);

// Cancels the group if it has tasks left, waits for them, and frees it. XERR_STATE as for
// xrtGroupWait(), with nothing changed. NULL is fine.
bool xrtGroupDestroy(xgroup* group);

#ifdef __cplusplus
}
#endif

#endif  // XRT_TASK_GROUP_H_
