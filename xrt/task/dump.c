// Only a scheduler's own thread can say what its coroutines wait for, so each gets that as an
// errand.

#include "xrt/task/dump.h"

#include "xrt/cosched/internal/dump.h"
#include "xrt/task/internal/pool.h"

#define PATIENCE (250 * XRT_MILLISECOND)

typedef struct {
  xrt_errand errand;
  xrt_worker* worker;
  xrt_dump dump;
  bool is_made;
  xrt_wait_list asker;  // Its lock covers `is_over`.
  bool is_over;
} thread_dump;

static void describe(const void* worker, xrt_writer* out) {
  const xrt_worker* self = worker;
  out->print(out, "thread %zu: ", number_of(self) + 1);
  if (self == running_worker()) {
    xrt_describe_sched(self->sched, out);
  } else {
    xrt_worker_describe_from_outside(self, out);
  }
}

static void answer(xrt_errand* errand) {
  thread_dump* self = container_of(errand, thread_dump, errand);
  self->is_made = xrt_dump_make(&self->dump, describe, self->worker);
  xrt_wakes wakes = {0};
  lock_acquire(&self->asker.lock);
  self->is_over = true;
  xrt_wait_list_claim(&self->asker, XWAIT_OK, &wakes);
  xrt_wait_list_unlock_and_wake(&self->asker, wakes);
}

static void describe_wait(const void* pool, xrt_writer* out) {
  out->print(out, "dump pool %p", pool);
}

static bool wait_for_answer(thread_dump* self, xrt_limit limit) {
  lock_acquire(&self->asker.lock);
  if (self->is_over) {
    lock_release(&self->asker.lock);
    return true;
  }
  xrt_wait_request request = {.describe = describe_wait, .subject = self->worker->pool};
  return xrt_wait_list_wait(&self->asker, &request, limit, any_shielded_caller()) == XWAIT_OK;
}

// Returns whether the worker has answered.
static bool ask(thread_dump* self) {
  xrt_queue_add_errand(self->worker, &self->errand);
  if (wait_for_answer(self, limit_until(xrt_now() + PATIENCE))) return true;
  return !xrt_queue_withdraw_errand(self->worker, &self->errand) &&
         wait_for_answer(self, XRT_LIMIT_NONE);
}

static bool dump_thread(xrt_worker* worker, FILE* out) {
  thread_dump self = {.errand.run = answer, .worker = worker};
  if (worker == running_worker() || !ask(&self)) answer(&self.errand);
  return self.is_made ? xrt_dump_write(&self.dump, out)
                      : fail(XERR_MEMORY, "out of memory for a dump");
}

bool xrtPoolDump(xpool* pool, FILE* out) {
  if (!pool || !out) return fail(XERR_ARGUMENT, "a dump needs a pool and a stream");
  for (size_t i = 0; i < pool->size; i++) {
    if (!dump_thread(worker_of(pool, i), out)) return false;
  }
  return true;
}
