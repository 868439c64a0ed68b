// What a dump says about tasks.

#include "xrt/task/internal/group.h"

static void describe_group(const xrt_task* task, xrt_writer* out) {
  if (task->group) out->print(out, "; in group %p", (void*)task->group);
}

void xrt_task_describe_started(const xcoro* coroutine, xrt_writer* out) {
  const xrt_task* task = xrt_task_of(coroutine);
  if (task) describe_group(task, out);
}

// The list's lock keeps its tasks from starting or ending, and so their names alive.
static void add_lines(const xrt_list* tasks, const char* state, xrt_writer* out) {
  for (xrt_link* link = tasks->first; link; link = link->next) {
    const xrt_task* task = task_at(link);
    out->print(out, "task%s", task->name ? " " : "");
    if (task->name) out->print_name(out, task->name);
    out->print(out, ": %s%s", state, xrtCancelRequested(task->parent) ? "; cancelled" : "");
    describe_group(task, out);
    out->print(out, "\n");
  }
}

void xrt_worker_describe_waiting(xrt_worker* worker, xrt_writer* out) {
  lock_acquire(&worker->queue.lock);
  add_lines(&worker->queue.delayed, "not started, for want of a stack or of memory", out);
  add_lines(&worker->queue.waiting, "not started", out);
  lock_release(&worker->queue.lock);

  xrt_mailbox* mailbox = &worker->sched->mailbox;
  lock_acquire(&mailbox->lock);
  for (xrt_link* link = mailbox->groups.first; link; link = link->next) {
    xgroup* group = container_of(link, xgroup, member.link);
    lock_acquire(&group->waiters.lock);
    add_lines(&group->backlog, "not started, as its group is at its limit", out);
    lock_release(&group->waiters.lock);
  }
  lock_release(&mailbox->lock);
}

// What a waiter waits for may be read only on its own thread, but whether it is armed on any.
void xrt_worker_describe_from_outside(const void* worker, xrt_writer* out) {
  xrt_worker* self = (xrt_worker*)worker;
  out->print(out, "busy, so only its tasks are known\n");
  lock_acquire(&self->queue.lock);
  for (xrt_link* link = self->queue.started.first; link; link = link->next) {
    const xcoro* coroutine = load_acquire(&task_at(link)->coroutine);
    if (!coroutine) continue;
    bool waits = load_relaxed(&coroutine->stack_waiter) || waiter_is_armed(&coroutine->base.waiter);
    describe_coroutine(coroutine, out);
    out->print(out, ": %s%s", waits ? "waiting" : "running or ready",
               xrtCancelRequested(&coroutine->token) ? "; cancelled" : "");
    describe_group(task_at(link), out);
    out->print(out, "\n");
  }
  lock_release(&self->queue.lock);
  xrt_worker_describe_waiting(self, out);
}
