// The inside of a group.
//
// Its memory goes with its token, to which the token of each running task holds a reference. So the
// last task may still be in here when the waiter that it has woken destroys the group.

#ifndef XRT_TASK_INTERNAL_GROUP_H_
#define XRT_TASK_INTERNAL_GROUP_H_

#include "xrt/task/internal/worker.h"

struct xgroup {
  xcancel token;

  // Its lock covers the next five. While there is no task, no armed waiter is in the list.
  xrt_wait_list waiters;
  atomic_size_t unfinished;  // Only a dump reads it without the lock.
  xrt_list backlog;          // Those of them beyond the limit, oldest first.
  uint32_t version;          // Counts the times that it has stopped being empty, for a select.
  bool has_failed;
  void* failure;  // The first, until it is taken.

  // The rest is constant.
  size_t limit;
  void (*drop)(void* error, void* context);
  void* context;
  xpool* pool;       // Or NULL.
  xrt_worker* home;  // Whose scheduler lists it. With no pool, its tasks run there.
  xrt_member member;
};

XRT_INLINE bool check_group(const xgroup* group) {
  return group || fail(XERR_ARGUMENT, "the group is null");
}

// Counts a new task, and submits it when the limit allows.
void xrt_group_add(xgroup* group, xrt_task* task);

// For a task that has returned: the first if it has failed, and then the second.
void xrt_group_fail(xgroup* group, void* failure);
void xrt_group_leave(xgroup* group);

// Whether it has no task. After a yes, the caller sees all that its tasks have done.
bool xrt_group_is_done(xgroup* group);

// For a dump of a wait.
void xrt_group_describe(const void* group, xrt_writer* out);

#endif  // XRT_TASK_INTERNAL_GROUP_H_
