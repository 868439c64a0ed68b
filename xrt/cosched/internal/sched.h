// The inside of a scheduler and of a coroutine.
//
// Everything belongs to the scheduler's thread, except the mailbox, a coroutine's token, waiter and
// permit, and the fields marked constant. mailbox.c says how other threads use the mailbox.
//
// A *turn* is one coroutine's run up to its next suspension.

#ifndef XRT_COSCHED_INTERNAL_SCHED_H_
#define XRT_COSCHED_INTERNAL_SCHED_H_

#include "xrt/cancel/internal/deadlines.h"
#include "xrt/cancel/internal/token.h"
#include "xrt/cosched/cosched.h"
#include "xrt/cosched/internal/arena.h"
#include "xrt/cosched/internal/await.h"
#include "xrt/cosched/internal/cxx_watch.h"
#include "xrt/cosched/internal/fiber.h"
#include "xrt/cosched/internal/stacks.h"
#include "xrt/cosched/internal/timers.h"
#include "xrt/cosched/internal/waves.h"
#include "xrt/wait/internal/wait_list.h"

enum {
  XRT_MAX_POSTS = 1024,
  XRT_CALLS_PER_YIELD = 256,  // In a cooperative scheduler.
  XRT_CACHED = 1024,  // The records that a scheduler keeps, and the stacks of the default size.
  XRT_MANY_RECORDS = 2048,  // Further ones come from the arena.
};

#define XRT_STACK_CACHE (XRT_CACHED * XRT_STACK_DEFAULT)

typedef enum { XRT_SPARE, XRT_ALIVE, XRT_FINISHED } xrt_phase;

// A token that its scheduler's close cancels, in one of the mailbox's lists.
typedef struct xrt_member {
  xrt_link link;
  xcancel* token;
  struct xrt_member* next_to_cancel;  // Belongs to the first close.
} xrt_member;

// A coroutine's record. It is freed with its token, and reused only if that is as good as new.
struct xcoro {
  xcancel token;
  xcoro* next;       // In the run queue, the mailbox or the spares.
  xcosched* sched;   // Constant.
  xrt_stack* stack;  // NULL until it starts.
  xrt_fiber fiber;
  xrt_timer timer;
  xrt_phase phase;
  bool detached;
  bool has_spun;       // Since it last parked.
  uint8_t spins;       // Its steps of back-off since then, while other work was ready.
  uint8_t vain_spins;  // Its waits in a row that spinning has not seen out. It wraps.
  xcoroproc proc;
  void* value;                  // The argument, and then the result.
  xrt_stack_pool* pool;         // Where its stack is reserved.
  xrt_float_controls controls;  // Its spawner's, with which it starts.
  const char* name;
  uint64_t number;        // Counts the scheduler's spawns.
  xrt_wait_list joiners;  // Each holds a reference to the token, which keeps this record alive.
  xcoro* joining;         // Meaningful while its waiter is armed.
  xcoro* next_to_search;  // Belongs to a join that is looking for a cycle.

  struct {
    xrt_wait_list parked;  // Its lock covers `stored`.
    bool stored;
  } permit;

  xrt_coroutine_base base;

  xrt_arena_chunk* chunk;  // Where its memory comes from. Constant.
  xrt_member member;
  // While it is parked with a waiter on its stack, that one. Other threads may only test for NULL.
  _Atomic(xrt_waiter*) stack_waiter;
};

typedef struct {
  xcoro* first;
  xcoro* last;
} xrt_run_queue;

// The mailbox's signal.
enum {
  XRT_SIGNAL_NONE,
  XRT_SIGNAL_MAIL,      // Something has come since the scheduler last looked.
  XRT_SIGNAL_SLEEPING,  // The scheduler sleeps on this word.
  XRT_SIGNAL_POLLING,   // The scheduler, or the loop that it is part of, sleeps in the reactor.
};

typedef struct {
  xcoschedpostproc proc;
  void* data;
} xrt_post;

// What other threads touch, under `lock`.
typedef struct {
  xrt_lock lock;
  _Atomic uint32_t signal;     // Going to sleep and waking change it without the lock.
  _Atomic uint32_t notifiers;  // Threads that have unlocked, and have yet to notify somebody.
  atomic_bool closed;
  bool is_kept;  // Its pool keeps it running, even if it is closed and empty.
  xrt_run_queue woken;
  xrt_list records;  // Spare ones too. Only the scheduler's thread changes it.
  xrt_list groups;   // Those of tasks that belong here.
  size_t first_post, post_count;
  xrt_post posts[XRT_MAX_POSTS];
} xrt_mailbox;

// How the scheduler waits for descriptors, once somebody has asked it to.
typedef struct xrt_reactor xrt_reactor;
typedef struct {
  // Whether a coroutine waits for a descriptor.
  bool (*is_busy)(const xrt_reactor* reactor);
  // Readies such coroutines, sleeping until there is one, a notification or the deadline.
  bool (*poll)(xrt_reactor* reactor, xdeadline deadline);
  bool (*spin)(xrt_reactor* reactor, xdeadline deadline);  // As xrt_sched_spin().
  // Ends the sleep of a poll. Any thread, with no lock held.
  void (*notify)(xrt_reactor* reactor);
  // The scheduler's thread is leaving its loop.
  void (*leave)(xrt_reactor* reactor);
  void (*destroy)(xrt_reactor* reactor);
} xrt_reactor_ops;

// How the scheduler gets tasks, once it belongs to a pool or has had a group: see
// xrt/task/internal. Its *starter* is no real coroutine, but stands in the run queue for all the
// tasks that have not started. These are called on the scheduler's thread, outside any coroutine
// unless it is a dump's.
typedef struct xrt_worker xrt_worker;
typedef struct {
  // It is the starter's turn. Returns a new coroutine, which is to run at once, or NULL.
  xcoro* (*start)(xrt_worker* worker);
  void (*retry)(xrt_worker* worker);      // The scheduler's `retry_at` has come.
  bool (*has_tasks)(xrt_worker* worker);  // That have not started.
  // For a dump: the end of a coroutine's line, and a line for each task that has not started.
  void (*describe_started)(const xcoro* coroutine, xrt_writer* out);
  void (*describe_waiting)(xrt_worker* worker, xrt_writer* out);
  void (*destroy)(xrt_worker* worker);
} xrt_worker_ops;

// What a pool's scheduler does besides, in its loop.
typedef struct {
  bool (*idle)(xrt_worker* worker, xdeadline deadline);  // In place of spinning and sleeping.
  void (*look_around)(xrt_worker* worker);  // Every few hundred turns, for tasks that are held up.
} xrt_pool_ops;

// What a simulation's TCP sockets may still get from the kernel: see sim_tcp.h.
typedef struct {
  size_t waits;       // Coroutines that wait for one.
  size_t connects;    // Those of them that wait to be connected.
  bool has_sent;      // Since the kernel was last found to have nothing more.
  bool has_accepted;  // The same.
} xrt_simulated_tcp;

// What makes a scheduler a simulation.
typedef struct {
  void (*reorder)(xcosched* sched);  // Called before each coroutine runs; NULL if it is none.
  bool (*idle)(xcosched* sched, xdeadline deadline);  // Stands in for sleeping until then.
  xrt_virtual_clock clock;
  xrt_deadlines deadlines;  // The clock's.
  uint64_t random;
  uint32_t busy_switches;  // Since the clock last moved.
  xrt_simulated_tcp tcp;
} xrt_simulation;

struct xcosched {
  uint64_t owner;  // Constant.
  xrt_run_queue ready;
  uint32_t budget;       // How many more turns may pass before the clock is read.
  uint32_t full_budget;  // What the budget starts at.
  bool hands_over;       // Otherwise each turn ends in the loop.
  xrt_cxx_watch cxx;
  size_t alive;
  uint64_t spawned;
  xcoro* spares;
  size_t spare_count;
  size_t idle_spares;   // The least that that count has been since the last sweep.
  size_t record_count;  // Spare ones too.
  xrt_arena* arena;     // For records, once there are many.
  xrt_stacks stacks;
  xrt_waves waves;
  xrt_timers timers;

  xrt_fiber loop;               // The thread's own stack.
  xrt_fiber finished;           // Stands in for that of a coroutine that is leaving for good.
  xrt_stack* stack_to_discard;  // Its stack, if the loop has to discard that.
  xrt_fiber* returned;          // The fiber that last switched to the loop.
  xdeadline clock_read_at;      // When the clock was last read.
  xdeadline polled_at;
  uint32_t
      turns_owed;  // About so many of the coroutines that the last poll readied are yet to run.
  xrt_reactor* reactor;
  const xrt_reactor_ops* reactor_ops;
  xrt_simulation simulation;
  bool is_cooperative;

  xrt_worker* worker;
  const xrt_worker_ops* worker_ops;
  const xrt_pool_ops* pool_ops;  // NULL unless it is a pool's. Constant.
  int32_t budgets_until_look;    // Or passes of the loop, until `look_around`.
  xdeadline retry_at;            // When a task that could not start is to be tried again, or never.
  xcoro starter;                 // Its `controls` are those with which tasks start.
  xcoro* ended;                  // See start_task() in coroutine.c.

  xrt_stack_bounds loop_stack, current_stack;  // Only with AddressSanitizer.

  char apart[XRT_CACHE_LINE];
  xrt_mailbox mailbox;
};

// The scheduler whose loop this thread is in, or NULL.
extern _Thread_local xcosched* xrt_running_sched XRT_TLS_MODEL;

extern const xrt_parker xrt_coroutine_parker;

// For an embedded waiter.
XRT_INLINE xcoro* coroutine_of(xrt_waiter* waiter) {
  return container_of(waiter, xcoro, base.waiter);
}

// The waiter of the wait that a coroutine is in, if it is in one.
XRT_INLINE xrt_waiter* waiter_of(xcoro* coroutine) {
  xrt_waiter* on_stack = load_relaxed(&coroutine->stack_waiter);
  return on_stack ? on_stack : &coroutine->base.waiter;
}

// The thread's `cooperate`, in a cooperative scheduler.
bool xrt_cooperate(xrt_limit limit);

// Inside a coroutine only.
XRT_INLINE xcoro* running(void) { return container_of(xrt_self.coroutine, xcoro, base); }

// Sets the last error unless the calling thread owns `sched`.
XRT_INLINE bool check_owner(const xcosched* sched) {
  if (unlikely(!sched)) return fail(XERR_ARGUMENT, "the scheduler is null");
  return likely(sched->owner == xrt_self.id) ||
         fail(XERR_STATE, "the scheduler belongs to another thread");
}

// A spawn that reuses a record reads this without the lock. If it misses a close, that close has
// cancelled the record, and the spawn counts as the earlier of the two.
XRT_INLINE bool check_sched_open(const xcosched* sched) {
  return !load_relaxed(&sched->mailbox.closed) || fail(XERR_CLOSED, "the scheduler is closed");
}

XRT_INLINE bool check_handle(const xcoro* coroutine) {
  return coroutine || fail(XERR_ARGUMENT, "the coroutine is null");
}

XRT_INLINE bool check_coroutine_args(const xcoroargs* args) {
  if (args->Reserved[0] || args->Reserved[1] || args->Reserved[2]) {
    return fail(XERR_ARGUMENT, "the reserved fields of xcoroargs must be zero");
  }
  return args->StackSize <= XRT_STACK_MAX || fail(XERR_RANGE, "a stack is at most 1 GiB");
}

// As in `#2 "worker"`.
XRT_INLINE void describe_coroutine(const xcoro* coroutine, xrt_writer* out) {
  out->print(out, "#%llu%s", (unsigned long long)coroutine->number, coroutine->name ? " " : "");
  if (coroutine->name) out->print_name(out, coroutine->name);
}

XRT_INLINE void run_queue_push(xrt_run_queue* queue, xcoro* coroutine) {
  coroutine->next = NULL;
  *(queue->first ? &queue->last->next : &queue->first) = coroutine;
  queue->last = coroutine;
}

XRT_INLINE void run_queue_push_front(xrt_run_queue* queue, xcoro* coroutine) {
  coroutine->next = queue->first;
  if (!queue->first) queue->last = coroutine;
  queue->first = coroutine;
}

XRT_INLINE xcoro* run_queue_pop(xrt_run_queue* queue) {
  xcoro* first = queue->first;
  if (first) queue->first = first->next;
  return first;
}

XRT_INLINE bool is_simulated(const xcosched* sched) { return sched->simulation.reorder != NULL; }

// When the loop has something to do by the clock.
XRT_INLINE xdeadline next_deadline(const xcosched* sched) {
  xdeadline timer = timers_earliest(&sched->timers);
  xdeadline chore =
      sched->retry_at < sched->waves.sweep_at ? sched->retry_at : sched->waves.sweep_at;
  return timer < chore ? timer : chore;
}

// A hint: see mailbox.c.
XRT_INLINE bool has_mail(const xcosched* sched) {
  return load_relaxed(&sched->mailbox.signal) == XRT_SIGNAL_MAIL;
}

// For the scheduler, and fails if mail has come: see mailbox.c.
XRT_INLINE bool change_signal(xcosched* sched, uint32_t from, uint32_t to) {
  return atomic_compare_exchange_strong_explicit(&sched->mailbox.signal, &from, to,
                                                 memory_order_release, memory_order_relaxed);
}

// Any thread: queues a coroutine by way of the mailbox.
void xrt_mailbox_wake(xcoro* coroutine);

// These two enclose what a thread still does with a scheduler after others can see its effect. The
// release of a lock publishes the first. The second is its last touch, which the wait below
// acquires.
XRT_INLINE void mailbox_enter(xcosched* sched) { add_relaxed(&sched->mailbox.notifiers, 1); }

XRT_INLINE void mailbox_leave(xcosched* sched) {
  atomic_fetch_sub_explicit(&sched->mailbox.notifiers, 1, memory_order_release);
}

// Waits for those that have entered to leave.
void xrt_mailbox_wait_for_notifiers(xcosched* sched);

// As xrtCoSchedPost(), with arguments that are not null.
bool xrt_mailbox_post(xcosched* sched, xrt_post post);

// Any thread: has the scheduler look up, although there is no mail. The second also ends `is_kept`.
void xrt_mailbox_poke(xcosched* sched);
void xrt_mailbox_dismiss(xcosched* sched);

// Returns whether there is nothing to collect, and then forgets any poke.
bool xrt_mailbox_clear_if_empty(xcosched* sched);

// A close has two steps, so that it can cover several schedulers. The first refuses further work,
// and adds to the tokens that the second cancels. That one does not touch the schedulers.
typedef struct {
  xrt_member *groups, *records;
} xrt_closing;
void xrt_mailbox_close(xcosched* sched, xrt_closing* closing);
void xrt_closing_finish(xrt_closing closing);

// Any thread. Adding returns whether the scheduler was open.
bool xrt_mailbox_add_group(xcosched* sched, xrt_member* group);
void xrt_mailbox_remove_group(xcosched* sched, xrt_member* group);
bool xrt_mailbox_has_groups(xcosched* sched);

// Moves the woken to the run queue and runs the posts that were pending. Returns whether any was.
bool xrt_mailbox_collect(xcosched* sched);

// Any thread.
XRT_INLINE void make_ready(xcoro* coroutine) {
  if (likely(coroutine->sched == xrt_running_sched)) {
    run_queue_push(&coroutine->sched->ready, coroutine);
  } else {
    xrt_mailbox_wake(coroutine);
  }
}

// Wakes a coroutine's waiter, if this thread is running its scheduler.
XRT_INLINE bool wake_if_local(xrt_waiter* waiter) {
  ASSERT_NO_LOCK_HELD();
  xcoro* coroutine = coroutine_of(waiter);
  xcosched* sched = coroutine->sched;
  if (unlikely(sched != xrt_running_sched)) return false;
  waiter->is_woken_remotely = false;
  run_queue_push(&sched->ready, coroutine);
  return true;
}

// Gives the coroutines more turns, unless the loop has something to do first.
bool xrt_sched_renew_budget(xcosched* sched);

// Counts a turn, and says whether another may follow before the loop has looked at the time.
XRT_INLINE bool spend_budget(xcosched* sched) {
  return likely(--sched->budget != 0) || xrt_sched_renew_budget(sched);
}

// The coroutine to switch to straight away, or NULL when it is the loop's turn.
XRT_INLINE xcoro* successor(xcosched* sched) {
  if (unlikely(has_mail(sched) || cxx_watch_saw_library(&sched->cxx))) return NULL;
  return spend_budget(sched) ? run_queue_pop(&sched->ready) : NULL;
}

// Gives a coroutine that is about to run for the first time its stack. But the starter may have to
// allocate, which no suspension does: that goes back into the run queue for the loop, with false.
bool xrt_coroutine_start(xcoro* coroutine);

// Switches to a coroutine, or with NULL to the loop.
XRT_INLINE void switch_to(xcosched* sched, xrt_fiber* from, xcoro* to, bool for_good) {
  if (unlikely(!to) || (unlikely(!to->stack) && !xrt_coroutine_start(to))) {
    to = NULL;
    sched->returned = from;
  }
  xrt_exceptions* live = sched->cxx.runtime.exceptions;
  xrt_self.coroutine = likely(to) ? &to->base : NULL;
  fiber_switch(from, likely(to) ? &to->fiber : &sched->loop, live, for_good);
}

// Runs others until the running coroutine is next. Whatever will ready it has been arranged.
XRT_INLINE void suspend(xcoro* self) {
  ASSERT_NO_LOCK_HELD();
  xcosched* sched = self->sched;
  xcoro* next = successor(sched);
  if (likely(next != self)) switch_to(sched, &self->fiber, next, false);
}

// Before a suspension, where turns are spent in the kernel. That leaves little in the caches, and
// the next coroutine would miss its frames one at a time as it returned through them.
XRT_INLINE void prefetch_next_turns(const xcosched* sched) {
  enum { FRAMES_OF_A_WAIT = 12 * XRT_CACHE_LINE };
  const xcoro* next = sched->ready.first;
  if (!next) return;
  if (next->stack) prefetch_range(next->fiber.context, FRAMES_OF_A_WAIT);
  if (next->next) prefetch_range(next->next, sizeof *next);
}

XRT_INLINE void go_to_back_of_queue(xcoro* self) {
  run_queue_push(&self->sched->ready, self);
  suspend(self);
}

// The `park` of xrt_coroutine_parker, for an embedded waiter.
XRT_INLINE xwaitresult coroutine_park(xrt_waiter* waiter, xdeadline deadline) {
  xcoro* self = coroutine_of(waiter);
  if (unlikely(deadline != XRT_DEADLINE_NEVER)) {
    xrt_timer_start(&self->sched->timers, &self->timer, deadline);
  }
  self->has_spun = false;
  suspend(self);
  if (unlikely(self->timer.position)) xrt_timer_stop(&self->sched->timers, &self->timer);
  return (xwaitresult)waiter->outcome;
}

typedef struct {
  bool one_step;      // Return as soon as anything has run.
  bool until_closed;  // Being empty is no reason to return.
} xrt_drive_mode;

// Runs the scheduler's loop, for Run, Serve, Step and Poll. XWAIT_CLOSED means that nothing is
// left.
xwaitresult xrt_sched_drive(xcosched* sched, xrt_drive_mode mode, xrt_limit limit);

// The two halves of waiting for mail, a descriptor or `deadline`. Both may return early. The first
// backs off, and returns whether it is time for the second. That returns false if polling fails.
bool xrt_sched_spin(xcosched* sched, xdeadline deadline);
bool xrt_sched_sleep(xcosched* sched, xdeadline deadline);

// A coroutine for a task, which is in no queue. Even a closed scheduler makes one, but does not
// cancel it. Returns NULL with the last error set.
xcoro* xrt_coroutine_for_task(xcosched* sched, xcoroproc proc, void* data, const xcoroargs* args);

// Queues a new coroutine, whose arguments have been checked. Returns NULL with the last error set.
xcoro* xrt_coroutine_spawn(xcosched* sched, xcoroproc proc, void* data, const xcoroargs* args,
                           bool detached);

// Ends the handle of a coroutine that has returned.
void xrt_coroutine_release(xcoro* coroutine);

// Frees what the scheduler keeps for future coroutines, down to enough for `keep`. None is alive.
void xrt_sched_trim(xcosched* sched, size_t keep);

// The same, by as much as suits a scheduler that has no coroutine for now.
void xrt_sched_trim_empty(xcosched* sched, bool stays_in_loop);

// See waves.h. Called from the loop.
void xrt_sched_sweep(xcosched* sched);

XRT_INLINE xcoro* take_spare_record(xcosched* sched) {
  xcoro* record = sched->spares;
  sched->spares = record->next;
  sched->idle_spares = min_size(sched->idle_spares, --sched->spare_count);
  return record;
}

// Takes a record that is not alive away from its scheduler.
void xrt_coroutine_free(xcoro* coroutine);

#endif  // XRT_COSCHED_INTERNAL_SCHED_H_
