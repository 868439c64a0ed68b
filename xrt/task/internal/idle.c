// What a pool's worker does when it has nothing to run.
//
// It tries to steal, spins, and then *rests*: it joins the pool's list, and sleeps until its own
// mail, timers or descriptors wake it. When tasks are waiting in some queue, one resting worker is
// made the *lookout*. That one keeps trying to steal, with naps in between, until it has something
// to run or has seen no task for a while. As long as there is a lookout, adding a task wakes no
// other thread.
//
// What must not happen is that a task waits behind a busy thread while all the others rest. Whoever
// makes a queue non-empty stores its count and then loads `wants_lookout`. Whoever sets that flag,
// by lying down or by resigning as the lookout, then loads every count. All four are sequentially
// consistent, so one of the two sees the other's store, and calls a lookout.

#include "xrt/task/internal/pool.h"

// So that a pool whose tasks come one at a time does not wake a thread for each.
enum { VAIN_LOOKS = 3 };

// ---- The list of those that rest.

static void lock_pool(xpool* pool) { lock_acquire(&pool->destroyer.lock); }

static void unlock_pool(xpool* pool) {
  bool wants_lookout = pool->resting.first && !pool->lookout;
  if (wants_lookout != load_relaxed(&pool->wants_lookout)) {
    atomic_store(&pool->wants_lookout, wants_lookout);
  }
  lock_release(&pool->destroyer.lock);
}

static void leave_list(xpool* pool, xrt_worker* worker) {
  list_remove(&pool->resting, &worker->resting_link);
  pool->resting_count--;
}

// The one that lay down last has the warmest caches, and may not have fallen asleep yet.
void xrt_pool_call_lookout(xpool* pool) {
  if (likely(!atomic_load(&pool->wants_lookout))) return;
  xrt_worker* called = NULL;
  lock_pool(pool);
  if (pool->resting.last && !pool->lookout) {
    called = pool->lookout = container_of(pool->resting.last, xrt_worker, resting_link);
    leave_list(pool, called);
    mailbox_enter(called->sched);  // It may get up by itself, and the pool end, before our poke.
  }
  unlock_pool(pool);
  if (!called) return;
  xrt_mailbox_poke(called->sched);
  mailbox_leave(called->sched);
}

static void call_lookout_if_needed(xpool* pool) {
  for (size_t i = 0; i < pool->size; i++) {
    if (atomic_load(&worker_of(pool, i)->queue.count) == 0) continue;
    xrt_pool_call_lookout(pool);
    return;
  }
}

// ---- The end of all work.

// With the pool's lock held. While all the workers rest, none can change what this reads, and each
// has published its last changes by that lock. One that has tasks or mail is about to get up.
static bool is_empty(xpool* pool) {
  if (pool->resting_count < pool->size) return false;
  for (size_t i = 0; i < pool->size; i++) {
    const xrt_worker* worker = worker_of(pool, i);
    if (worker->has_work_left || load_relaxed(&worker->queue.is_scheduled) ||
        has_mail(worker->sched)) {
      return false;
    }
  }
  return true;
}

static void describe(const void* pool, xrt_writer* out) {
  out->print(out, "destroy pool %p", pool);
}

void xrt_pool_wait_until_empty(xpool* pool) {
  lock_pool(pool);
  if (is_empty(pool)) {
    unlock_pool(pool);
    return;
  }
  xrt_wait_request request = {.describe = describe, .subject = pool};
  xrt_wait_list_wait(&pool->destroyer, &request, XRT_LIMIT_NONE, any_shielded_caller());
}

// ---- A worker's idle time.

static void lie_down(xrt_worker* self) {
  xpool* pool = self->pool;
  xrt_wakes wakes = {0};
  store_relaxed(&self->queue.alive, self->sched->alive);
  lock_pool(pool);
  list_append(&pool->resting, &self->resting_link);
  pool->resting_count++;
  store_relaxed(&self->is_resting, true);
  self->has_work_left = self->sched->alive || has_delayed(self);
  if (!queue_is_empty(&pool->destroyer.queue) && is_empty(pool)) {
    xrt_wait_list_claim_all(&pool->destroyer, XWAIT_OK, &wakes);
  }
  unlock_pool(pool);
  xrt_wakes_deliver(wakes);
  call_lookout_if_needed(pool);
}

// Returns whether it has been made the lookout.
static bool get_up(xrt_worker* self) {
  xpool* pool = self->pool;
  lock_pool(pool);
  bool is_lookout = pool->lookout == self;
  if (!is_lookout) leave_list(pool, self);
  store_relaxed(&self->is_resting, false);
  unlock_pool(pool);
  return is_lookout;
}

static void resign(xpool* pool) {
  lock_pool(pool);
  pool->lookout = NULL;
  unlock_pool(pool);
  call_lookout_if_needed(pool);
}

// Returns false if polling descriptors has failed.
static bool look_out(xrt_worker* self, xdeadline deadline) {
  xcosched* sched = self->sched;
  for (int vain_looks = 0; !sched->ready.first && xrt_mailbox_clear_if_empty(sched);) {
    xrt_theft theft = xrt_worker_steal(self);
    vain_looks = theft == XRT_SAW_NO_TASK ? vain_looks + 1 : 0;
    if (theft == XRT_STOLE_TASKS || vain_looks == VAIN_LOOKS) break;
    xdeadline now = xrt_clock_now(), nap_end = now + XRT_LONE_TASK_PATIENCE;
    if (deadline <= now) break;
    if (!xrt_sched_sleep(sched, nap_end < deadline ? nap_end : deadline)) return false;
  }
  return true;
}

bool xrt_worker_idle(xrt_worker* self, xdeadline deadline) {
  if (xrt_worker_steal(self) == XRT_STOLE_TASKS || !xrt_sched_spin(self->sched, deadline))
    return true;
  lie_down(self);
  bool has_polled = xrt_sched_sleep(self->sched, deadline);
  if (!get_up(self)) return has_polled;
  has_polled = has_polled && look_out(self, deadline);
  resign(self->pool);
  return has_polled;
}
