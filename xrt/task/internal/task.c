// Making a task, and choosing its first queue.

#include "xrt/task/internal/group.h"
#include "xrt/task/internal/pool.h"
#include "xrt/wait/internal/alloc.h"

enum { MOST_SPARES = 256 };

static bool check_task(const xgroup* group, xcoroproc proc, const xcoroargs* args) {
  if (!proc) return fail(XERR_ARGUMENT, "the task's function is null");
  if (args && group && args->Cancel) {
    return fail(XERR_ARGUMENT, "a group's task takes no Cancel: its parent is the group's token");
  }
  return !args || check_coroutine_args(args);
}

static xrt_task* allocate(void) {
  xrt_worker* worker = running_worker();
  if (!worker || !worker->spares.first)
    return xrt_alloc(sizeof(xrt_task), "out of memory for a task");
  worker->spare_count--;
  return task_at(list_pop(&worker->spares));
}

void xrt_task_free(xrt_worker* worker, xrt_task* task) {
  if (worker->spare_count == MOST_SPARES) {
    xrt_free(task);
  } else {
    worker->spare_count++;
    list_prepend(&worker->spares, &task->link);
  }
}

xrt_task* xrt_task_create(xgroup* group, xcoroproc proc, void* data, const xcoroargs* args) {
  xrt_task* task = check_task(group, proc, args) ? allocate() : NULL;
  if (!task) return NULL;
  task->proc = proc;
  task->data = data;
  task->group = group;
  task->parent = group ? &group->token : args ? xrtCancelRef(args->Cancel) : NULL;
  task->name = args ? args->Name : NULL;
  task->stack_size = args ? args->StackSize : 0;
  store_relaxed(&task->coroutine, NULL);
  return task;
}

// A thread outside the pool keeps to one worker, which then seldom has to be woken, until that one
// falls behind.
static xrt_worker* worker_for_outsider(xpool* pool) {
  static _Thread_local uint32_t moves XRT_TLS_MODEL;
  xrt_worker* usual = worker_of(pool, xrt_thread_id() + moves);
  if (load_relaxed(&usual->queue.count) == 0) return usual;
  return worker_of(pool, xrt_thread_id() + ++moves);
}

void xrt_task_submit(xrt_task* task, xpool* pool, xrt_worker* home) {
  xrt_worker* own = running_worker();
  xrt_worker* worker = !pool ? home : running_worker_of(pool) ? own : worker_for_outsider(pool);
  if (own && worker == own) {
    worker->round.new_tasks++;
    if (xrt_self.coroutine && running()->value == worker->lingering) worker->lingering = NULL;
  }
  xrt_queue_add(worker, only_task(task), 0);
}
