// A task's way into its group and out again.

#include "xrt/task/internal/group.h"

void xrt_group_add(xgroup* group, xrt_task* task) {
  lock_acquire(&group->waiters.lock);
  size_t before = load_relaxed(&group->unfinished);
  store_relaxed(&group->unfinished, before + 1);
  group->version += before == 0;
  bool has_to_wait = before >= group->limit;
  if (has_to_wait) list_append(&group->backlog, &task->link);
  lock_release(&group->waiters.lock);
  if (!has_to_wait) xrt_task_submit(task, group->pool, group->home);
}

// The failure is stored first, so that those which the cancellation causes cannot come before it.
void xrt_group_fail(xgroup* group, void* failure) {
  lock_acquire(&group->waiters.lock);
  bool is_first = !group->has_failed;
  if (is_first) group->failure = failure;
  group->has_failed = true;
  lock_release(&group->waiters.lock);
  if (is_first) {
    xrt_token_request(&group->token, XRT_CAUSE_FAILURE);
  } else if (group->drop) {
    group->drop(failure, group->context);
  }
}

void xrt_group_leave(xgroup* group) {
  xrt_wakes wakes = {0};
  lock_acquire(&group->waiters.lock);
  size_t left = load_relaxed(&group->unfinished) - 1;
  store_relaxed(&group->unfinished, left);
  xrt_link* next = list_pop(&group->backlog);
  if (left == 0) xrt_wait_list_claim_all(&group->waiters, XWAIT_OK, &wakes);
  lock_release(&group->waiters.lock);
  wakes_deliver(wakes);
  if (next) xrt_task_submit(task_at(next), group->pool, group->home);
}

bool xrt_group_is_done(xgroup* group) {
  lock_acquire(&group->waiters.lock);
  bool is_done = load_relaxed(&group->unfinished) == 0;
  lock_release(&group->waiters.lock);
  return is_done;
}

void xrt_group_describe(const void* group, xrt_writer* out) {
  size_t left = load_relaxed(&((const xgroup*)group)->unfinished);
  out->print(out, "wait for group %p (%zu task%s left)", group, left, left == 1 ? "" : "s");
}
