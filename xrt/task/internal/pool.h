// The inside of a pool. While its workers are busy, a task only reads the constants and two flags
// here. The lock is taken when a worker lies down or gets up, or a resting one is called to look
// for tasks.

#ifndef XRT_TASK_INTERNAL_POOL_H_
#define XRT_TASK_INTERNAL_POOL_H_

#include "xrt/platform/internal/thread_start.h"
#include "xrt/task/internal/worker.h"

typedef struct {
  xrt_worker worker;
  xrt_thread_handle thread;
  char apart_from_next[XRT_CACHE_LINE];
} xrt_pool_thread;

struct xpool {
  size_t size;  // Constant.
  atomic_bool is_closed;
  atomic_bool wants_lookout;  // There is none, and a resting worker could be it: see idle.c.

  char apart_from_flags[XRT_CACHE_LINE];
  // Waits for the pool to run out of work. Its lock is the pool's, and covers the next three.
  xrt_wait_list destroyer;
  xrt_list resting;
  size_t resting_count;
  xrt_worker* lookout;  // Or NULL.
  char apart_from_lock[XRT_CACHE_LINE];

  xrt_pool_thread threads[];
};

// The number wraps around.
XRT_INLINE xrt_worker* worker_of(xpool* pool, size_t number) {
  return &pool->threads[number % pool->size].worker;
}

XRT_INLINE size_t number_of(const xrt_worker* worker) {
  return (size_t)(container_of(worker, const xrt_pool_thread, worker) - worker->pool->threads);
}

// The calling thread's worker if it is one of the pool's, else NULL.
XRT_INLINE xrt_worker* running_worker_of(const xpool* pool) {
  xrt_worker* worker = running_worker();
  return worker && worker->pool == pool ? worker : NULL;
}

XRT_INLINE bool check_pool_open(const xpool* pool) {
  // Unchecked order: it would take the explorer four deviations. Whoever sees the pool closed may
  // destroy it, and must then see that the closer has entered the first mailbox.
  return likely(!load_acquire(&pool->is_closed)) || fail(XERR_CLOSED, "the pool is closed");
}

// ---- balance.c, on the worker's own thread.

// Before it starts a task. Returns whether it has given any away, and then it should ask again
// first.
bool xrt_worker_give_away(xrt_worker* self);

// Now and then while it is busy: see xrt_pool_ops.
void xrt_worker_look_around(xrt_worker* self);

// How long a thief leaves a lone task to its own thread, and so how often it pays to look.
#define XRT_LONE_TASK_PATIENCE (20 * XRT_MICROSECOND)

typedef enum { XRT_SAW_NO_TASK, XRT_SAW_TASKS, XRT_STOLE_TASKS } xrt_theft;

// Looks at the other queues, and moves tasks from one of them to its own if it may.
xrt_theft xrt_worker_steal(xrt_worker* self);

// ---- idle.c

// See xrt_pool_ops.
bool xrt_worker_idle(xrt_worker* self, xdeadline deadline);

// For whoever has made a queue non-empty, or has seen one that is.
void xrt_pool_call_lookout(xpool* pool);

// Waits until no worker has anything left to run or to wait for.
void xrt_pool_wait_until_empty(xpool* pool);

#endif  // XRT_TASK_INTERNAL_POOL_H_
