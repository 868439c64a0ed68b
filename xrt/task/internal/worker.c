// A worker's own thread: which task it starts next and when, and a task's life as a coroutine.

#include "xrt/task/internal/group.h"
#include "xrt/task/internal/pool.h"
#include "xrt/wait/internal/alloc.h"

// ---- Tasks that could not start.
//
// They get back into a queue one at a time, whenever another task has started or ended, so a
// lasting shortage costs few attempts. It is still the newest first. Otherwise the inner tasks of a
// tree would take all the stacks there are, and wait for ever for leaves that cannot get one.

#define RETRY_INTERVAL (10 * XRT_MILLISECOND)

// `link` is the first or the last of them.
static XRT_NOINLINE void requeue(xrt_worker* self, xrt_link* link, xrt_worker* target) {
  lock_acquire(&self->queue.lock);
  list_remove(&self->queue.delayed, link);
  lock_release(&self->queue.lock);
  self->last_delayed = NULL;
  self->sched->retry_at = has_delayed(self) ? xrt_now() + RETRY_INTERVAL : XRT_DEADLINE_NEVER;
  xrt_queue_add(target, only_task(task_at(link)), 0);
}

// Not while the queue has tasks, since it would go in front of newer ones.
XRT_INLINE void requeue_newest(xrt_worker* self) {
  if (likely(!has_delayed(self))) return;
  self->last_delayed = NULL;
  if (load_relaxed(&self->queue.count) == 0) requeue(self, self->queue.delayed.first, self);
}

// When nothing has happened for a while, the next worker gets a try: it may have stacks to spare.
// And it is for the oldest, in case the newest wants more than there ever will be.
static void retry(xrt_worker* self) {
  xrt_worker* next = self->pool ? worker_of(self->pool, number_of(self) + 1) : self;
  requeue(self, self->queue.delayed.last, next);
}

// Tasks that fail in a row come off the queue newest first, and are newer than those from before.
static XRT_NOINLINE void delay(xrt_worker* self, xrt_task* task) {
  if (!has_delayed(self)) self->sched->retry_at = xrt_now() + RETRY_INTERVAL;
  lock_acquire(&self->queue.lock);
  list_remove(&self->queue.started, &task->link);
  list_insert_after(&self->queue.delayed, self->last_delayed, &task->link);
  lock_release(&self->queue.lock);
  self->last_delayed = &task->link;
}

// ---- A task as a coroutine.

static void* run_task(void* data) {
  xrt_task* task = data;
  xrt_worker* self = running_worker();
  xgroup* group = task->group;
  // A task that a close did not find cancels itself. If this load misses a close, that one has
  // found the task's record: see check_sched_open().
  if (unlikely(load_relaxed(&self->sched->mailbox.closed))) {
    xrt_token_request(group ? &group->token : &running()->token, NULL);
  }
  void* failure = task->proc(task->data);
  if (group && unlikely(failure)) xrt_group_fail(group, failure);

  lock_acquire(&self->queue.lock);
  list_remove(&self->queue.started, &task->link);
  lock_release(&self->queue.lock);
  store_relaxed(&self->queue.alive, self->sched->alive - 1);
  if (self->lingering == task) self->lingering = NULL;
  xrt_task_free(self, task);
  requeue_newest(self);
  if (group) xrt_group_leave(group);
  return NULL;
}

xrt_task* xrt_task_of(const xcoro* coroutine) {
  return coroutine->proc == run_task ? coroutine->value : NULL;
}

// A failure here is nobody's, so it leaves the thread's last error as it was.
static xcoro* make_coroutine(xrt_worker* self, xrt_task* task) {
  const xerror* error = &xrt_self.error;
  xerrkind kind = error->kind;
  int code = error->code;
  const char* cause = error->cause;
  xcoroargs args = {.StackSize = task->stack_size, .Cancel = task->parent, .Name = task->name};
  xcoro* coroutine = xrt_coroutine_for_task(self->sched, run_task, task, &args);
  if (unlikely(!coroutine)) {
    xrt_set_error(kind, code, cause);
    delay(self, task);
    return NULL;
  }
  if (!task->group) xrt_token_unref(task->parent);
  store_release(&task->coroutine, coroutine);
  self->lingering = task;
  requeue_newest(self);
  return coroutine;
}

// ---- Which task, and when.

enum { LEAST_AGING_INTERVAL = 16, MOST_AGING_INTERVAL = 1 << 16 };

// The newest task goes first, so that a tree of tasks needs only its depth in stacks. But so that
// none starves, the oldest gets a start now and then. In a tree, each of those opens one more
// branch, with more stacks and more tasks; while that goes on, they become rarer. There are none
// while stacks are short.
static bool is_time_for_oldest(xrt_worker* self, size_t count) {
  if (is_simulated(self->sched)) return random_below(2);
  if (count == 1 || unlikely(self->last_delayed)) {
    self->aging.interval = self->aging.starts_left = LEAST_AGING_INTERVAL;
  }
  if (likely(--self->aging.starts_left != 0)) return false;
  size_t alive = self->sched->alive;
  uint32_t interval = self->aging.interval;
  bool may_be_tree = alive > self->aging.alive || task_at(self->queue.waiting.last)->group;
  if (may_be_tree && count > self->aging.count) {
    if (interval < MOST_AGING_INTERVAL) interval *= 2;
  } else if (interval > LEAST_AGING_INTERVAL) {
    interval /= 2;
  }
  self->aging.interval = self->aging.starts_left = interval;
  self->aging.alive = alive;
  self->aging.count = count;
  return true;
}

// With the lock held: moves the next task, if there is one, to those that have started.
static xrt_task* take_next(xrt_worker* self) {
  xrt_task_queue* queue = &self->queue;
  size_t count = load_relaxed(&queue->count);
  if (count == 0) return NULL;
  xrt_link* link = is_time_for_oldest(self, count) ? queue->waiting.first : queue->waiting.last;
  list_remove(&queue->waiting, link);
  list_append(&queue->started, link);
  store_relaxed(&queue->alive, self->sched->alive + 1);
  store_relaxed(&queue->count, count - 1);
  queue->reserved -= queue->reserved > 0;
  return task_at(link);
}

// The starter stays at the front of the run queue for a *round* of starts, and then lets the ready
// coroutines run. A round is longer by as many tasks as those made, or else a coroutine that does
// nothing but make tasks would get ever further ahead of them.
static void plan_next_turn(xrt_worker* self, bool has_more) {
  enum { SHORTEST_ROUND = 16, LONGEST_ROUND = 1024 };
  xcosched* sched = self->sched;
  if (self->round.starts_left == 0) {
    self->round.starts_left =
        (uint32_t)min_size(SHORTEST_ROUND + (size_t)self->round.new_tasks, LONGEST_ROUND);
  }
  if (has_more && --self->round.starts_left != 0) {
    run_queue_push_front(&sched->ready, &sched->starter);
    return;
  }
  self->round.starts_left = self->round.new_tasks = 0;
  if (has_more) run_queue_push(&sched->ready, &sched->starter);
}

// With the lock held, which it lets go meanwhile.
static XRT_NOINLINE void run_errands(xrt_task_queue* queue) {
  for (xrt_link* link; (link = list_pop(&queue->errands));) {
    xrt_errand* errand = container_of(link, xrt_errand, link);
    errand->is_taken = true;
    lock_release(&queue->lock);
    errand->run(errand);
    lock_acquire(&queue->lock);
  }
}

static xcoro* start(xrt_worker* self) {
  xrt_task_queue* queue = &self->queue;
  xcosched* sched = self->sched;
  bool may_start = !self->pool || !xrt_worker_give_away(self);
  lock_acquire(&queue->lock);
  if (unlikely(queue->errands.first)) run_errands(queue);
  store_relaxed(&queue->stalled_since, 0);
  xrt_task* task = may_start ? take_next(self) : NULL;
  bool has_more = queue->waiting.first;
  store_relaxed(&queue->is_scheduled, has_more);
  lock_release(&queue->lock);
  plan_next_turn(self, has_more);

  xcoro* coroutine = task ? make_coroutine(self, task) : NULL;
  if (!coroutine || !cxx_watch_count_spawn(&sched->cxx, (uintptr_t)task->proc)) return coroutine;
  run_queue_push_front(&sched->ready, coroutine);  // The loop has to look for a C++ runtime first.
  return NULL;
}

// ---- The scheduler's other questions.

static bool has_tasks(xrt_worker* self) {
  lock_acquire(&self->queue.lock);
  bool is_scheduled = load_relaxed(&self->queue.is_scheduled);
  lock_release(&self->queue.lock);
  return is_scheduled || has_delayed(self);
}

static void destroy(xrt_worker* self) {
  for (xrt_link* link; (link = list_pop(&self->spares));) xrt_free(task_at(link));
  if (!self->pool) xrt_free(self);
}

void xrt_worker_init(xrt_worker* worker, xcosched* sched, xpool* pool) {
  static const xrt_worker_ops ops = {.start = start,
                                     .retry = retry,
                                     .has_tasks = has_tasks,
                                     .describe_started = xrt_task_describe_started,
                                     .describe_waiting = xrt_worker_describe_waiting,
                                     .destroy = destroy};
  *worker = (xrt_worker){
      .sched = sched,
      .pool = pool,
      .aging = {.interval = LEAST_AGING_INTERVAL, .starts_left = LEAST_AGING_INTERVAL}};
  sched->worker = worker;
  sched->worker_ops = &ops;
}
