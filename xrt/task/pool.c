// The public calls on a pool, and its threads' beginning and end.

#include "xrt/task/internal/pool.h"

#include "xrt/platform/internal/processors.h"
#include "xrt/wait/internal/alloc.h"

enum { MOST_THREADS = 4096 };

static bool check_pool(const xpool* pool) {
  return pool || fail(XERR_ARGUMENT, "the pool is null");
}

static xcosched* sched_of(xpool* pool, size_t thread) { return pool->threads[thread].worker.sched; }

// The creator has made the scheduler, so that it can report a failure. This thread takes it over.
static void* run_thread(void* data) {
  xcosched* sched = data;
  sched->owner = xrt_thread_id();
  cxx_watch_search(&sched->cxx);
  while (!xrtCoSchedRun(sched)) {  // Only a poll of descriptors can fail, and the tasks must go on.
  }
  xrtCoSchedDestroy(sched);
  return NULL;
}

// Ends a pool that has no work. Only its first `started` threads exist.
static void free_pool(xpool* pool, size_t started) {
  for (size_t i = 0; i < pool->size; i++) xrt_mailbox_wait_for_notifiers(sched_of(pool, i));
  for (size_t i = 0; i < started; i++) xrt_mailbox_dismiss(sched_of(pool, i));
  for (size_t i = 0; i < started; i++) xrt_thread_join(pool->threads[i].thread);
  for (size_t i = started; i < pool->size; i++) xrtCoSchedDestroy(sched_of(pool, i));
  xrt_free(pool);
}

static bool add_worker(xpool* pool) {
  static const xrt_pool_ops ops = {.idle = xrt_worker_idle, .look_around = xrt_worker_look_around};
  xcosched* sched = xrtCoSchedCreate();
  if (!sched) return false;
  sched->is_cooperative = true;
  sched->pool_ops = &ops;
  sched->mailbox.is_kept = true;
  xrt_worker_init(&pool->threads[pool->size++].worker, sched, pool);
  return true;
}

xpool* xrtPoolCreate(size_t threads) {
  if (threads > MOST_THREADS) {
    fail(XERR_RANGE, "a pool has at most 4,096 threads");
    return NULL;
  }
  if (threads == 0) threads = min_size(xrt_usable_processors(""), MOST_THREADS);
  xpool* pool =
      xrt_alloc(sizeof *pool + threads * sizeof *pool->threads, "out of memory for a pool");
  if (!pool) return NULL;
  *pool = (xpool){0};
  while (pool->size < threads) {
    if (add_worker(pool)) continue;
    free_pool(pool, 0);
    return NULL;
  }
  for (size_t i = 0; i < threads; i++) {
    int error = xrt_thread_start(run_thread, sched_of(pool, i), &pool->threads[i].thread);
    if (!error) continue;
    free_pool(pool, i);
    fail_io(error, "starting a thread of a pool");
    return NULL;
  }
  return pool;
}

bool xrtPoolDestroy(xpool* pool) {
  if (!pool) return true;
  if (running_worker_of(pool)) return fail(XERR_STATE, "a pool's own thread cannot destroy it");
  xrt_pool_wait_until_empty(pool);
  for (size_t i = 0; i < pool->size; i++) {
    if (xrt_mailbox_has_groups(sched_of(pool, i))) {
      return fail(XERR_STATE, "the pool has a group left");
    }
  }
  free_pool(pool, pool->size);
  return true;
}

bool xrtPoolGo(xpool* pool, xcoroproc proc, void* data, const xcoroargs* args) {
  if (!check_pool(pool) || !check_pool_open(pool)) return false;
  xrt_task* task = xrt_task_create(NULL, proc, data, args);
  if (task) xrt_task_submit(task, pool, NULL);
  return task != NULL;
}

bool xrtPoolClose(xpool* pool) {
  if (!check_pool(pool)) return false;
  xcosched* first = sched_of(pool, 0);
  xrt_closing closing = {0};
  mailbox_enter(first);
  // Unchecked order: see check_pool_open().
  store_release(&pool->is_closed, true);
  for (size_t i = 0; i < pool->size; i++) xrt_mailbox_close(sched_of(pool, i), &closing);
  mailbox_leave(first);
  xrt_closing_finish(closing);
  return true;
}

xpool* xrtPoolCurrent(void) { return running_worker() ? running_worker()->pool : NULL; }

size_t xrtPoolThreads(const xpool* pool) { return check_pool(pool) ? pool->size : 0; }
