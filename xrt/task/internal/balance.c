// Moving tasks between the workers of a pool.
//
// An idle worker *steals* half of another's queue. That keeps all threads busy while tasks are
// short. But it does not spread tasks that live long, since their maker's thread starts them faster
// than a thief wakes up, and from then on they cannot move. So a worker also *gives* tasks away, to
// one with less *load*, which is coroutines and waiting tasks together. It does so in two cases:
//
//  * The task that it started last is still there, and has made no tasks itself. The next may be of
//    the same kind. A task and the one helper that it makes stay together, and talk cheaply.
//  * It has well over its share of the coroutines.
//
// What must not happen is that a task goes back and forth for ever. A worker publishes its own load
// before it compares, so two cannot both go on taking the other for the less loaded. Nor must a
// task stay with a worker whose thread is held up. That one has *stalled*: it gets no more, and
// even a busy worker takes what it has.

#include "xrt/task/internal/pool.h"

enum {
  LARGEST_BATCH = 256,  // Each task of a batch takes a step with the lock held.
  MOST_RESERVED = 16,
  PEERS_PER_LOOK = 8,
  // A worker's share is the mean load. It may have an eighth more, and a few besides.
  SHARE_DIVISOR = 8,
  FEW = 6,
  COROUTINES_PER_CHECK = 16,
};

// How long tasks wait for a thread that is running something else: those given to it, before an
// idle worker may steal them; and all, before a busy one does, and it no longer counts towards the
// shares.
#define RESERVED_PATIENCE XRT_MILLISECOND
#define SHARE_PATIENCE \
  (200 * XRT_MILLISECOND)  // Longer than a busy machine keeps a thread waiting.

// A resting worker has been woken for its tasks, and is only waiting for a processor.
static bool has_stalled(const xrt_worker* worker, int64_t patience) {
  xdeadline since = load_relaxed(&worker->queue.stalled_since);
  return since && !load_relaxed(&worker->is_resting) && xrt_clock_now() - since >= patience;
}

// ---- Stealing.

// With the lock held: starts the time that they have waited, unless that has been done.
static void note_waiting_tasks(xrt_task_queue* queue, xdeadline now) {
  if (queue->waiting.first && !load_relaxed(&queue->stalled_since)) {
    store_relaxed(&queue->stalled_since, now);
  }
}

// With the lock held.
static size_t count_to_steal(xrt_worker* victim, xdeadline now) {
  xrt_task_queue* queue = &victim->queue;
  size_t count = load_relaxed(&queue->count);
  if (count == 0) return 0;
  note_waiting_tasks(queue, now);
  if (count == 1 && now - load_relaxed(&queue->stalled_since) < XRT_LONE_TASK_PATIENCE) return 0;
  size_t reserved =
      queue->reserved && !has_stalled(victim, RESERVED_PATIENCE) ? queue->reserved : 0;
  return min_size(min_size((count + 1) / 2, count - reserved), LARGEST_BATCH);
}

// Returns whether it got any.
static bool steal_from(xrt_worker* self, xrt_worker* victim, xdeadline now) {
  lock_acquire(&victim->queue.lock);
  size_t count = count_to_steal(victim, now);
  store_relaxed(&self->queue.alive, self->sched->alive + count);  // They are our load already.
  xrt_tasks stolen = xrt_queue_take_oldest(&victim->queue, count);
  lock_release(&victim->queue.lock);
  if (count == 0) return false;
  xrt_queue_add(self, stolen, 0);
  store_relaxed(&self->queue.alive, self->sched->alive);
  // A thief that came straight back would take tiny tasks one by one, and slow their maker down.
  self->balance.steals_from = now + XRT_LONE_TASK_PATIENCE;
  return true;
}

xrt_theft xrt_worker_steal(xrt_worker* self) {
  xpool* pool = self->pool;
  xrt_theft result = XRT_SAW_NO_TASK;
  for (size_t i = 0, first = random_below((uint32_t)pool->size); i < pool->size; i++) {
    xrt_worker* victim = worker_of(pool, first + i);
    if (victim == self || load_relaxed(&victim->queue.count) == 0) continue;
    result = XRT_SAW_TASKS;
    xdeadline now = xrt_clock_now();
    if (now < self->balance.steals_from) break;
    if (steal_from(self, victim, now)) return XRT_STOLE_TASKS;
  }
  return result;
}

void xrt_worker_look_around(xrt_worker* self) {
  xrt_worker* peer = worker_of(self->pool, random_below((uint32_t)self->pool->size));
  if (peer == self || load_relaxed(&peer->queue.count) == 0) return;
  xdeadline now = xrt_clock_now();
  lock_acquire(&peer->queue.lock);
  note_waiting_tasks(&peer->queue, now);
  lock_release(&peer->queue.lock);
  if (has_stalled(peer, SHARE_PATIENCE)) steal_from(self, peer, now);
}

// ---- Giving.

static size_t load_of(const xrt_worker* worker) {
  return load_relaxed(&worker->queue.alive) + load_relaxed(&worker->queue.count);
}

typedef struct {
  size_t own_load, mean_load, least_load;
  xrt_worker* least_loaded;  // NULL if none has less than we have.
} survey;

// Looks at so many of the other workers, but for those that have stalled or have over
// `most_waiting` tasks.
static survey look_at_peers(xrt_worker* self, size_t peers, int64_t patience, size_t most_waiting) {
  size_t others = self->pool->size - 1, first = random_below((uint32_t)others);
  size_t own = self->sched->alive + load_relaxed(&self->queue.count), total = own, counted = 1;
  store_relaxed(&self->queue.alive, self->sched->alive);
  survey found = {.own_load = own, .least_load = own};
  for (size_t i = 0; i < min_size(peers, others); i++) {
    xrt_worker* peer = worker_of(self->pool, number_of(self) + 1 + (first + i) % others);
    if (load_relaxed(&peer->queue.count) > most_waiting || has_stalled(peer, patience)) continue;
    size_t load = load_of(peer);
    total += load;
    counted++;
    if (load >= found.least_load) continue;
    found.least_load = load;
    found.least_loaded = peer;
  }
  found.mean_load = total / counted;
  return found;
}

// Gives the oldest, since the newest may be the helper of a task that has just started here.
static void give(xrt_worker* self, xrt_worker* peer, size_t count) {
  lock_acquire(&self->queue.lock);
  count = min_size(min_size(count, load_relaxed(&self->queue.count)), LARGEST_BATCH);
  xrt_tasks given = xrt_queue_take_oldest(&self->queue, count);
  lock_release(&self->queue.lock);
  if (count == 0) return;
  xrt_queue_add(peer, given, (uint32_t)min_size(count, MOST_RESERVED));
  self->balance.steals_from = xrt_clock_now() + XRT_LONE_TASK_PATIENCE;
}

// The two cases. Each returns whether it has given tasks away.

static XRT_NOINLINE bool give_beyond_share(xrt_worker* self) {
  survey found = look_at_peers(self, SIZE_MAX, SHARE_PATIENCE, SIZE_MAX);
  size_t share = found.mean_load + found.mean_load / SHARE_DIVISOR + FEW;
  self->balance.allowance = share < COROUTINES_PER_CHECK ? COROUTINES_PER_CHECK : share;
  if (self->sched->alive < self->balance.allowance) return false;
  give(self, found.least_loaded, (found.own_load - found.least_load + 1) / 2);
  return true;
}

// The more coroutines it has, the less one matters, and the longer it waits after a look in vain.
static XRT_NOINLINE bool give_to_even_out(xrt_worker* self) {
  if (self->balance.starts_until_look > 0) {
    self->balance.starts_until_look--;
    return false;
  }
  // A peer with tasks of its own may be deep in a tree, and would leave that branch open for ours.
  survey found = look_at_peers(self, PEERS_PER_LOOK, RESERVED_PATIENCE, 0);
  size_t surplus = (found.own_load - found.least_load) / 2;
  if (surplus <= found.least_load / COROUTINES_PER_CHECK) {
    self->balance.starts_until_look = self->sched->alive / COROUTINES_PER_CHECK;
    return false;
  }
  give(self, found.least_loaded, surplus);
  return true;
}

bool xrt_worker_give_away(xrt_worker* self) {
  if (self->pool->size == 1) return false;
  if (self->lingering && give_to_even_out(self)) return true;
  size_t alive = self->sched->alive;
  self->balance.allowance = min_size(self->balance.allowance, alive + COROUTINES_PER_CHECK);
  return unlikely(alive >= self->balance.allowance) && give_beyond_share(self);
}
