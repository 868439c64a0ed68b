// The public calls on a scheduler. Its loop is in internal/loop.c.

#include "xrt/cosched/internal/sched.h"

#include "xrt/wait/internal/alloc.h"

xcosched* xrtCoSchedCreate(void) {
  xcosched* sched = xrt_alloc(sizeof *sched, "out of memory for a scheduler");
  if (!sched) return NULL;
  *sched = (xcosched){.owner = xrt_thread_id(),
                      .full_budget = 1,
                      .waves.sweep_at = XRT_DEADLINE_NEVER,
                      .retry_at = XRT_DEADLINE_NEVER,
                      .starter = {.sched = sched, .controls = xrt_float_controls_get()}};
  cxx_watch_search(&sched->cxx);
  return sched;
}

bool xrtCoSchedDestroy(xcosched* sched) {
  if (!sched) return true;
  if (!check_owner(sched)) return false;
  lock_acquire(&sched->mailbox.lock);
  bool has_posts = sched->mailbox.post_count != 0;
  lock_release(&sched->mailbox.lock);
  if (sched->alive || has_posts || xrt_running_sched == sched) {
    return fail(XERR_STATE, "the scheduler is running, or has a coroutine or a post left");
  }
  if (xrt_mailbox_has_groups(sched)) return fail(XERR_STATE, "the scheduler has a group left");
  xrt_mailbox_wait_for_notifiers(sched);
  if (sched->worker) sched->worker_ops->destroy(sched->worker);
  xrt_deadlines_clear(&sched->simulation.deadlines);
  xrt_sched_trim(sched, 0);
  for (xrt_link* link; (link = sched->mailbox.records.first);) {
    xrt_coroutine_free(container_of(link, xcoro, member.link));
  }
  xrt_arena_leave(&sched->arena);
  if (sched->reactor) sched->reactor_ops->destroy(sched->reactor);
  xrt_free(sched);
  return true;
}

xcosched* xrtCoSchedCurrent(void) { return xrt_running_sched; }

size_t xrtCoSchedAlive(const xcosched* sched) { return check_owner(sched) ? sched->alive : 0; }

bool xrtCoSchedRun(xcosched* sched) {
  return xrt_sched_drive(sched, (xrt_drive_mode){0}, XRT_LIMIT_NONE) != XWAIT_ERROR;
}

bool xrtCoSchedServe(xcosched* sched) {
  return xrt_sched_drive(sched, (xrt_drive_mode){.until_closed = true}, XRT_LIMIT_NONE) !=
         XWAIT_ERROR;
}

xwaitresult xrtCoSchedStep(xcosched* sched) {
  return xrt_sched_drive(sched, (xrt_drive_mode){.one_step = true}, XRT_LIMIT_TRY);
}

xwaitresult xrtCoSchedPollFor(xcosched* sched, int64_t milliseconds) {
  return xrt_sched_drive(sched, (xrt_drive_mode){.one_step = true, .until_closed = true},
                         limit_for(milliseconds));
}

xwaitresult xrtCoSchedPollUntil(xcosched* sched, xdeadline deadline) {
  return xrt_sched_drive(sched, (xrt_drive_mode){.one_step = true, .until_closed = true},
                         limit_until(deadline));
}

bool xrtCoSchedPost(xcosched* sched, xcoschedpostproc proc, void* data) {
  if (!sched || !proc) return fail(XERR_ARGUMENT, "a post needs a scheduler and a function");
  return xrt_mailbox_post(sched, (xrt_post){proc, data});
}

bool xrtCoSchedClose(xcosched* sched) {
  if (!sched) return fail(XERR_ARGUMENT, "the scheduler is null");
  if (sched->pool_ops) return fail(XERR_STATE, "the scheduler is a pool's: close the pool");
  xrt_closing closing = {0};
  xrt_mailbox_close(sched, &closing);
  xrt_closing_finish(closing);
  return true;
}

bool xrtCoSchedSetCooperative(xcosched* sched, bool on) {
  if (!check_owner(sched)) return false;
  if (sched->pool_ops && !on) return fail(XERR_STATE, "a pool's scheduler is always cooperative");
  sched->is_cooperative = on;
  if (sched == xrt_running_sched) xrt_self.cooperate = on ? xrt_cooperate : NULL;
  return true;
}
