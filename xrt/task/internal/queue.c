// Adding to a worker's queue, from any thread, and taking from its old end.

#include "xrt/task/internal/pool.h"

// With the lock held, which it releases: gives the starter a turn, and with `calls_lookout` sees to
// it that a thief looks too.
//
// Once the lock is free, the task may run and the scheduler be destroyed while we are still here.
// So any thread but its own enters the mailbox first.
XRT_INLINE void unlock_and_schedule(xrt_worker* worker, bool calls_lookout) {
  xrt_task_queue* queue = &worker->queue;
  xcosched* sched = worker->sched;
  bool wakes = !load_relaxed(&queue->is_scheduled);
  store_relaxed(&queue->is_scheduled, true);
  bool is_visitor = sched != xrt_running_sched && (wakes || calls_lookout);
  if (is_visitor) mailbox_enter(sched);
  lock_release(&queue->lock);
  if (wakes) make_ready(&sched->starter);
  if (calls_lookout) xrt_pool_call_lookout(worker->pool);
  if (is_visitor) mailbox_leave(sched);
}

void xrt_queue_add(xrt_worker* worker, xrt_tasks tasks, uint32_t reserved) {
  xrt_task_queue* queue = &worker->queue;
  lock_acquire(&queue->lock);
  list_append_all(&queue->waiting, tasks.list);
  if (reserved > queue->reserved) queue->reserved = reserved;
  size_t before = load_relaxed(&queue->count);
  bool calls_lookout = before == 0 && worker->pool && worker->pool->size > 1;
  if (calls_lookout) {
    atomic_exchange(&queue->count, tasks.count);  // Before we look for a lookout: see idle.c.
  } else {
    store_relaxed(&queue->count, before + tasks.count);
  }
  unlock_and_schedule(worker, calls_lookout);
}

xrt_tasks xrt_queue_take_oldest(xrt_task_queue* queue, size_t count) {
  ASSERT_HELD(&queue->lock);
  xrt_tasks taken = {.count = count};
  for (size_t i = 0; i < count; i++) list_append(&taken.list, list_pop(&queue->waiting));
  size_t left = load_relaxed(&queue->count) - count;
  store_relaxed(&queue->count, left);
  queue->reserved = (uint32_t)min_size(queue->reserved, left);
  return taken;
}

void xrt_queue_add_errand(xrt_worker* worker, xrt_errand* errand) {
  lock_acquire(&worker->queue.lock);
  errand->is_taken = false;
  list_append(&worker->queue.errands, &errand->link);
  unlock_and_schedule(worker, false);
}

bool xrt_queue_withdraw_errand(xrt_worker* worker, xrt_errand* errand) {
  lock_acquire(&worker->queue.lock);
  bool is_in_time = !errand->is_taken;
  if (is_in_time) list_remove(&worker->queue.errands, &errand->link);
  lock_release(&worker->queue.lock);
  return is_in_time;
}
