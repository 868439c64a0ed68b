// A call is a *job* in one queue, from which the offload threads take the oldest.
//
// What must not happen is that a job that is abandoned is cleaned up twice, or never. Whoever
// removes it from the queue, under the queue's lock, decides whether it runs. After that, the job's
// own lock decides who comes second, the caller that leaves or the function that returns; and that
// one frees it.

#include "xrt/task/offload.h"

#include "xrt/cancel/internal/token.h"
#include "xrt/platform/internal/thread_start.h"
#include "xrt/wait/internal/alloc.h"
#include "xrt/wait/internal/wait_list.h"

enum { MOST_THREADS = 512 };
#define IDLE_TIME XRT_SECOND

typedef struct {
  xrt_link link;  // The queue's lock covers these two.
  bool is_queued;

  xcoroproc proc;
  void* data;
  xabandonproc abandon;

  xrt_wait_list caller;  // Its lock covers the rest.
  bool has_returned, is_abandoned;
  void* result;
} job;

static struct offload_state {
  xrt_wait_list idle;  // The threads that wait for a job, newest first. Its lock is the queue's.
  xrt_list queue;
  size_t threads;
  bool resets_after_fork;
} state;

static void reset_after_fork(void) { state = (struct offload_state){.resets_after_fork = true}; }

// ---- The threads.

// Returns NULL when it is time for the thread to end.
static job* take_job(void) {
  lock_acquire(&state.idle.lock);
  for (xwaitresult result = XWAIT_OK; !state.queue.first && result == XWAIT_OK;) {
    // The newest is woken first, so that threads beyond the need do run out of time.
    result = xrt_wait_list_wait(&state.idle, &(xrt_wait_request){.goes_first = true},
                                limit_until(xrt_clock_now() + IDLE_TIME), thread_caller(NULL));
    lock_acquire(&state.idle.lock);
  }
  xrt_link* link = list_pop(&state.queue);
  job* oldest = link ? container_of(link, job, link) : NULL;
  if (oldest) {
    oldest->is_queued = false;
  } else {
    state.threads--;
  }
  lock_release(&state.idle.lock);
  return oldest;
}

static void run_job(job* self) {
  void* result = self->proc(self->data);
  xrt_wakes wakes = {0};
  lock_acquire(&self->caller.lock);
  self->has_returned = true;
  self->result = result;
  bool is_abandoned = self->is_abandoned;
  xrt_wait_list_claim(&self->caller, XWAIT_OK, &wakes);
  xrt_wait_list_unlock_and_wake(&self->caller, wakes);
  if (!is_abandoned) return;
  xabandonproc abandon = self->abandon;
  void* data = self->data;
  xrt_free(self);
  abandon(data, result, true);
}

static void* run_thread(void* unused) {
  for (job* next; (next = take_job());) run_job(next);
  return unused;
}

// ---- The caller.

// Returns false if a thread has taken the job.
static bool withdraw(job* self) {
  lock_acquire(&state.idle.lock);
  bool is_queued = self->is_queued;
  if (is_queued) list_remove(&state.queue, &self->link);
  lock_release(&state.idle.lock);
  return is_queued;
}

// With the queue's lock held, so that no other call counts on a thread that then cannot start.
// Returns 0, or an errno value.
static int add_thread(void) {
  int error = state.resets_after_fork ? 0 : xrt_call_after_fork(reset_after_fork);
  state.resets_after_fork = !error;
  if (!error) error = xrt_thread_start(run_thread, NULL, NULL);
  state.threads += !error;
  return error;
}

// Returns 0, or the errno value of what has kept the job from being queued.
static int submit(job* self) {
  xrt_wakes wakes = {0};
  lock_acquire(&state.idle.lock);
  bool has_thread = xrt_wait_list_claim(&state.idle, XWAIT_OK, &wakes);
  int error = has_thread || state.threads == MOST_THREADS ? 0 : add_thread();
  self->is_queued = !error;
  if (!error) list_append(&state.queue, &self->link);
  xrt_wait_list_unlock_and_wake(&state.idle, wakes);
  return error;
}

static void describe(const void* data, xrt_writer* out) {
  out->print(out, "offload with data %p", data);
}

static xwaitresult wait_for(job* self, xrt_limit limit, xrt_caller caller) {
  lock_acquire(&self->caller.lock);
  if (self->has_returned) {
    lock_release(&self->caller.lock);
    return XWAIT_OK;
  }
  xrt_wait_request request = {.describe = describe, .subject = self->data};
  return xrt_wait_list_wait(&self->caller, &request, limit, caller);
}

// Leaves a job that has started to its thread, unless it has returned by now.
static bool try_abandon(job* self) {
  lock_acquire(&self->caller.lock);
  bool is_running = self->is_abandoned = !self->has_returned;
  lock_release(&self->caller.lock);
  return is_running;
}

typedef struct {
  xwaitresult outcome;
  bool has_started;
  void* result;  // For XWAIT_OK.
} ending;

// Frees the job, or leaves that to its thread.
static ending see_through(job* self, xrt_limit limit, xrt_caller caller) {
  ending end = {.outcome = wait_for(self, limit, caller)};
  end.has_started = end.outcome == XWAIT_OK || !withdraw(self);
  if (end.outcome != XWAIT_OK && end.has_started) {
    if (self->abandon && try_abandon(self)) return end;
    end.outcome = wait_for(self, XRT_LIMIT_NONE, any_shielded_caller());
  }
  end.result = self->result;
  xrt_free(self);
  return end;
}

static ending run_elsewhere(job call, xrt_limit limit, xrt_caller caller) {
  job* self = xrt_alloc(sizeof *self, "out of memory for an offload");
  if (!self) return (ending){.outcome = XWAIT_ERROR};
  *self = call;
  int error = submit(self);
  if (!error) return see_through(self, limit, caller);
  xrt_free(self);
  fail_io(error, "starting a thread for an offload");
  return (ending){.outcome = XWAIT_ERROR};
}

xwaitresult xrtOffload(xcoroproc proc, void* data, void** result, xabandonproc abandon,
                       xdeadline deadline, xcancel* token) {
  if (!proc) return fail_wait(XERR_ARGUMENT, "the function to offload is null");
  xrt_limit limit = limit_until(deadline);
  xrt_caller caller = any_caller_with(token);
  yield_if_due(limit);
  ending end = {.outcome = caller_stop_reason(caller, &limit)};
  if (end.outcome == XWAIT_OK) {
    job call = {.proc = proc, .data = data, .abandon = abandon};
    end = xrt_self.virtual_clock ? (ending){XWAIT_OK, true, proc(data)}
                                 : run_elsewhere(call, limit, caller);
  }
  if (end.outcome == XWAIT_OK && result) *result = end.result;
  if (end.outcome != XWAIT_ERROR && !end.has_started && abandon) abandon(data, NULL, false);
  return end.outcome;
}
