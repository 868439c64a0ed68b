// Tokens with a deadline. Each waits in the heap of a *shard*, which its maker's thread picks, so
// that threads seldom share a lock. In a simulation it waits in that one's heap instead.
//
// Most deadlines are released long before they pass, and must not cost a wake of the token thread.
// So while tokens come and go, the thread *patrols* their shard: it comes by once a second, and has
// to be woken only for a deadline before its next visit. Once a shard has not changed between two
// visits, the thread sleeps until its earliest deadline, or lets go of it if it is empty.

#include "xrt/cancel/internal/deadlines.h"
#include "xrt/cancel/internal/token_thread.h"
#include "xrt/wait/internal/alloc.h"

#define PATROL_INTERVAL XRT_SECOND
enum { SHARDS = 64 };

// The heap's lock covers it all.
typedef struct {
  _Alignas(XRT_CACHE_LINE) xrt_deadlines heap;
  bool holds_thread;    // Always, unless the heap is empty.
  bool has_changed;     // Since the last visit.
  xdeadline patrol_at;  // Or 0, if the shard is not being patrolled.
  xdeadline visit_by;   // The thread will have come by then. No deadline here is earlier.
} shard;

static shard shards[SHARDS];

// ---- The token thread's side.

// Returns when the next visit is due.
static xdeadline visit(shard* self, xdeadline now) {
  while (xrt_deadlines_cancel_next(&self->heap, now)) {
  }
  lock_acquire(&self->heap.lock);
  if (self->patrol_at <= now) {
    self->patrol_at = self->has_changed ? now + PATROL_INTERVAL : 0;
    self->has_changed = false;
  }
  // A visit that has been asked for stands even if its token has gone. Otherwise each new token
  // with a deadline before the patrol would wake the thread again.
  xdeadline next = deadlines_earliest(&self->heap);
  if (self->patrol_at && self->patrol_at < next) next = self->patrol_at;
  if (self->patrol_at && now < self->visit_by && self->visit_by < next) next = self->visit_by;
  self->visit_by = next;
  bool lets_go = self->holds_thread && next == XRT_DEADLINE_NEVER;
  if (lets_go) self->holds_thread = false;
  lock_release(&self->heap.lock);
  if (lets_go) xrt_token_thread_release();
  return next;
}

static xdeadline visit_all(void) {
  xdeadline now = xrt_clock_now(), earliest = XRT_DEADLINE_NEVER;
  for (shard* each = shards; each < shards + SHARDS; each++) {
    xdeadline next = visit(each, now);
    if (next < earliest) earliest = next;
  }
  return earliest;
}

static void reset(void) {
  for (shard* each = shards; each < shards + SHARDS; each++) {
    *each = (shard){.heap.forks = each->heap.forks + 1};
  }
}

// ---- The users' side.

// Ends a change to the shard, after which the thread has to come by `deadline`.
static void unlock_after_change(shard* self, xdeadline deadline) {
  bool wakes = deadline < self->visit_by || !(self->patrol_at || self->has_changed);
  if (deadline < self->visit_by) self->visit_by = deadline;
  self->has_changed = true;
  lock_release(&self->heap.lock);
  if (wakes) xrt_wakeup_send();
}

static bool add_to_shard(xrt_timed_token* token) {
  static const xrt_duty duty = {XRT_DEADLINE_DUTY, visit_all, reset};
  shard* self = &shards[xrt_thread_id() % SHARDS];
  bool has_spare_hold = false;
  lock_acquire(&self->heap.lock);
  if (unlikely(!self->holds_thread)) {
    lock_release(&self->heap.lock);
    if (!xrt_token_thread_hold(&duty)) return false;
    lock_acquire(&self->heap.lock);
    has_spare_hold = self->holds_thread;
    self->holds_thread = true;
  }
  xrt_deadlines_add(&self->heap, token);
  unlock_after_change(self, token->deadline);
  if (has_spare_hold) xrt_token_thread_release();
  return true;
}

static void release_from_shard(void* memory) {
  xrt_timed_token* token = memory;
  if (token->heap) {
    lock_acquire(&token->heap->lock);
    if (xrt_deadlines_remove(token->heap, token)) {
      unlock_after_change(container_of(token->heap, shard, heap), XRT_DEADLINE_NEVER);
    } else {
      lock_release(&token->heap->lock);
    }
  }
  xrt_free(token);
}

static void add_to_simulation(xrt_timed_token* token, xrt_deadlines* heap) {
  lock_acquire(&heap->lock);
  xrt_deadlines_add(heap, token);
  lock_release(&heap->lock);
}

static void release_from_simulation(void* memory) {
  xrt_timed_token* token = memory;
  if (token->heap) {
    lock_acquire(&token->heap->lock);
    xrt_deadlines_remove(token->heap, token);
    lock_release(&token->heap->lock);
  }
  xrt_free(token);
}

xcancel* xrtCancelChildUntil(xcancel* parent, xdeadline deadline) {
  deadline = limit_until(deadline).value;
  if (deadline == XRT_DEADLINE_NEVER) return xrtCancelChild(parent);
  xrt_timed_token* self = xrt_alloc(sizeof *self, "out of memory for a cancellation token");
  if (!self) return NULL;
  xrt_virtual_clock* simulation = xrt_self.virtual_clock;
  xcancel* token = &self->token;
  token_init(token, simulation ? release_from_simulation : release_from_shard);
  self->deadline = deadline;
  self->heap = NULL;
  if (parent) xrt_token_adopt(parent, token);
  if (deadline < token->deadline) token->deadline = deadline;

  if (simulation ? token->deadline <= simulation->now : xrt_clock_has_reached(token->deadline)) {
    xrt_token_request(token, XRT_CAUSE_DEADLINE);
  } else if (simulation) {
    add_to_simulation(self, simulation->deadlines);
  } else if (!add_to_shard(self)) {
    xrt_token_unref(token);
    return NULL;
  }
  return token;
}
