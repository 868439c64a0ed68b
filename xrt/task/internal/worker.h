// A *worker* is what a scheduler needs to run tasks: above all, a queue of those that have not
// started. Each thread of a pool has one, and any other scheduler gets one with its first group.
//
// While the queue has tasks, the scheduler's *starter* stands for them in its run queue, and is
// woken as a coroutine would be. So what keeps a scheduler from sleeping on a wake (see its
// mailbox.c) also keeps it from sleeping on a task.
//
// queue.c adds and takes tasks, and worker.c starts and runs them. In a pool, balance.c moves them
// between workers, and idle.c is what a worker does when it has none.

#ifndef XRT_TASK_INTERNAL_WORKER_H_
#define XRT_TASK_INTERNAL_WORKER_H_

#include "xrt/cosched/internal/sched.h"
#include "xrt/task/pool.h"

typedef struct xgroup xgroup;

typedef struct {
  xrt_link link;  // In one list of a queue, in its group's backlog, or among a worker's spares.
  xcoroproc proc;
  void* data;
  xgroup* group;    // Or NULL.
  xcancel* parent;  // Of its token. With no group, a reference until it starts, or NULL.
  const char* name;
  size_t stack_size;
  _Atomic(xcoro*) coroutine;  // NULL until it starts. Released, for another thread's dump.
} xrt_task;

XRT_INLINE xrt_task* task_at(xrt_link* link) { return container_of(link, xrt_task, link); }

// Tasks on their way from one place to another.
typedef struct {
  xrt_list list;  // Oldest first.
  size_t count;
} xrt_tasks;

XRT_INLINE xrt_tasks only_task(xrt_task* task) {
  task->link = (xrt_link){0};
  return (xrt_tasks){{&task->link, &task->link}, 1};
}

// Something that another thread wants the worker to do between two turns.
typedef struct xrt_errand {
  xrt_link link;
  void (*run)(struct xrt_errand* errand);
  bool is_taken;
} xrt_errand;

// What other threads touch. The lock covers all changes but to `alive`, and is held with no other.
// Without it the atomics are hints, except as idle.c says.
typedef struct {
  xrt_lock lock;
  xrt_list waiting;     // Oldest first.
  atomic_size_t count;  // Of those.
  atomic_size_t alive;  // The scheduler's coroutines, when it last had to do with a task.
  // When another worker first found tasks here, if the starter has had no turn since. Otherwise 0.
  // Before GCC 11, 32-bit x86 would not align it unasked, and later versions print a note of that.
  _Alignas(8) _Atomic xdeadline stalled_since;
  // Thieves leave it so many for now, as it has been given that many on purpose.
  uint32_t reserved;
  atomic_bool is_scheduled;  // The starter is in the run queue, or on its way there.
  xrt_list started;          // For dumps.
  xrt_list delayed;          // Those that could not start, for want of memory. Newest first.
  xrt_list errands;
} xrt_task_queue;

struct xrt_worker {
  xcosched* sched;  // Constant, as is the pool.
  xpool* pool;      // Or NULL.

  // The pool's lock covers these three: see idle.c.
  xrt_link resting_link;
  atomic_bool is_resting;
  bool has_work_left;  // When it lay down: a coroutine, or a task that could not start.

  char apart_from_constants[XRT_CACHE_LINE];
  xrt_task_queue queue;
  char apart_from_queue[XRT_CACHE_LINE];

  // The rest belongs to the worker's thread.
  xrt_list spares;
  size_t spare_count;
  xrt_link* last_delayed;  // While tasks fail to start in a row, the latest. Else NULL.
  // The task that started last, unless it has ended or has made a task of its own since.
  const xrt_task* lingering;

  struct {
    uint32_t starts_left;  // Before the starter goes to the back of the run queue.
    uint32_t new_tasks;    // Made on this thread since it last did.
  } round;

  struct {
    uint32_t interval, starts_left;  // Between two starts of the oldest task.
    size_t alive, count;             // At the last.
  } aging;

  struct {
    size_t allowance;  // With so many coroutines it has to ask whether that is more than its share.
    size_t starts_until_look;
    xdeadline steals_from;  // After it has moved tasks, it pauses before it steals any.
  } balance;
};

// For the worker's thread, which is the only one to change that list.
XRT_INLINE bool has_delayed(const xrt_worker* worker) { return worker->queue.delayed.first; }

// The calling thread's, or NULL.
XRT_INLINE xrt_worker* running_worker(void) {
  return xrt_running_sched ? xrt_running_sched->worker : NULL;
}

// ---- queue.c

// Any thread: adds tasks, and sees to it that some thread will start them.
void xrt_queue_add(xrt_worker* worker, xrt_tasks tasks, uint32_t reserved);

// With the lock held: removes the oldest `count` tasks, of which there are enough.
xrt_tasks xrt_queue_take_oldest(xrt_task_queue* queue, size_t count);

// Any thread. Withdrawing returns false if it is too late: the errand has been taken, to be run.
void xrt_queue_add_errand(xrt_worker* worker, xrt_errand* errand);
bool xrt_queue_withdraw_errand(xrt_worker* worker, xrt_errand* errand);

// ---- task.c

// Checks the arguments of either Go, and makes the task. Returns NULL with the last error set.
xrt_task* xrt_task_create(xgroup* group, xcoroproc proc, void* data, const xcoroargs* args);

// Queues it: on the calling thread if that is in `pool`, else on any of the pool's; with no pool,
// on `home`.
void xrt_task_submit(xrt_task* task, xpool* pool, xrt_worker* home);

// On the worker's thread.
void xrt_task_free(xrt_worker* worker, xrt_task* task);

// ---- worker.c

// Makes `worker` that of `sched`. One that has no pool is from the allocator, and ends with
// `sched`.
void xrt_worker_init(xrt_worker* worker, xcosched* sched, xpool* pool);

// The task that a coroutine is, or NULL.
xrt_task* xrt_task_of(const xcoro* coroutine);

// ---- describe.c

// See xrt_worker_ops.
void xrt_task_describe_started(const xcoro* coroutine, xrt_writer* out);
void xrt_worker_describe_waiting(xrt_worker* worker, xrt_writer* out);

// Any thread: as much as can be told of a worker without its help.
void xrt_worker_describe_from_outside(const void* worker, xrt_writer* out);

#endif  // XRT_TASK_INTERNAL_WORKER_H_
