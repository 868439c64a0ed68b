// An unlock wakes the oldest waiter, which then competes with newcomers. So a thread that is
// running keeps going, and does not wait for one that has yet to wake up. A waiter that loses goes
// back to the front of the queue. If it has waited too long by then it is *starving*, and the next
// unlock *hands over*: it leaves the mutex held, for that waiter.
//
// What must not happen is that the waiters all sleep on while the mutex is free. A call registers
// only while the mutex is held, and sets XRT_MUTEX_HAS_WAITERS in the same update that sees that.
// And an unlock that finds that bit frees the mutex only if a woken waiter is on its way. That one
// takes the mutex, or finds another holder, and either way there is another unlock to come.
//
// While the one on its way is a thread, XRT_MUTEX_HAS_WOKEN saves the unlocks from waking more. A
// coroutine does not get that bit, since its scheduler may be too busy to run it soon.
//
// Nor must an unlock touch the mutex once another call can have it, since that one may free it. So
// it finishes with the list first, and clears XRT_MUTEX_HELD or wakes the new holder last.

#include "xrt/sync/internal/mutex.h"

// A waiter starves after so long, or so many losses: a simulation's clock may stand still.
#define PATIENCE XRT_MILLISECOND
enum { MOST_LOSSES = 16 };

// A call that waits. The unlock that claims it reads the first, and writes the other two.
typedef struct {
  bool is_starving;
  bool holds_mutex;
  uint32_t woken_bit;  // XRT_MUTEX_HAS_WOKEN if that is ours to clear, or 0.
} contender;

static void clear_bit(xrt_mutex* mutex, uint32_t bit) {
  atomic_fetch_and_explicit(&mutex->state, ~bit, memory_order_relaxed);
}

// ---- Locking.

// One attempt: takes the mutex if it is free, and else sets `marks`. Either way it ends our turn as
// the one that has been woken.
static bool take_or_mark(xrt_mutex* mutex, contender* self, uint32_t marks) {
  uint32_t state = load_relaxed(&mutex->state), next;
  do {
    next = (state & ~self->woken_bit) | (state & XRT_MUTEX_HELD ? marks : XRT_MUTEX_HELD);
  } while (!atomic_compare_exchange_weak_explicit(&mutex->state, &state, next, memory_order_acquire,
                                                  memory_order_relaxed));
  self->woken_bit = 0;
  return !(state & XRT_MUTEX_HELD);
}

// Returns whether it has taken the mutex.
//
// A thread that locks again and again gets far more done while the mutex's cache line stays with
// it. So each time that we see that between two looks, we give it a lead before the next; and the
// first time, even if the mutex is free just then.
static bool spin(xrt_mutex* mutex, xrt_limit* limit, xrt_caller caller) {
  enum { MOST_LEADS = 4 };
  if (!caller_spins_for(caller, mutex)) return false;
  // It does not yield: with more threads than processors, a sleeper costs the others less.
  xrt_backoff backoff = {.skips_yielding = true};
  uint32_t before = load_relaxed(&mutex->state);
  for (int leads = 0; xrt_keeps_spinning(caller, limit, &backoff, &XRT_BACKOFF_FOR_HOLDER);) {
    uint32_t state = load_relaxed(&mutex->state);
    uint32_t unlocks = state / XRT_MUTEX_UNLOCK_UNIT - before / XRT_MUTEX_UNLOCK_UNIT;
    before = state;
    bool is_held = state & XRT_MUTEX_HELD;
    bool was_locked_again = unlocks + is_held > 1;
    if (!is_held && (leads > 0 || !was_locked_again) && mutex_try(mutex)) return true;
    if (!was_locked_again) continue;
    if (leads++ == MOST_LEADS) break;
    backoff.lead = XRT_SPIN_TIME;
    backoff.spun = 0;  // The spinning starts again, with the lead.
  }
  return false;
}

static void describe(const void* mutex, xrt_writer* out) {
  out->print(out, "lock mutex %p", mutex);
}

xwaitresult xrt_mutex_lock_contended(xrt_mutex* mutex, xrt_limit limit, xrt_caller caller) {
  contender self = {0};
  xdeadline first_wait = 0;
  for (unsigned waits = 0;; waits++) {
    if (spin(mutex, &limit, caller)) {
      if (self.woken_bit) clear_bit(mutex, self.woken_bit);
      return XWAIT_OK;
    }
    // A try leaves no mark, or a stream of them could keep an unlock busy with an empty list.
    xwaitresult result = caller_stop_reason(caller, &limit);
    if (result != XWAIT_OK) return take_or_mark(mutex, &self, 0) ? XWAIT_OK : result;

    xdeadline now = xrt_now();
    if (waits == 0) first_wait = now;
    self.is_starving = waits >= MOST_LOSSES || now - first_wait >= PATIENCE;

    lock_acquire(&mutex->waiters.lock);
    if (take_or_mark(mutex, &self, XRT_MUTEX_HAS_WAITERS)) {
      lock_release(&mutex->waiters.lock);
      return XWAIT_OK;
    }
    xrt_wait_request request = {
        .describe = describe, .subject = mutex, .data = &self, .goes_first = waits > 0};
    result = xrt_wait_list_wait(&mutex->waiters, &request, limit, caller);
    // One that is out of time goes round for a last attempt, in case a woken coroutine is slow.
    if (result == XWAIT_CANCELLED || self.holds_mutex) return result;
  }
}

// ---- Unlocking.

// Passes the turn to the oldest waiter, and so ends the unlock; or returns false if there is none.
static bool pass_to_waiter(xrt_mutex* mutex) {
  xrt_wakes wakes = {0};
  lock_acquire(&mutex->waiters.lock);
  xrt_node* node = xrt_wait_list_claim(&mutex->waiters, XWAIT_OK, &wakes);
  if (queue_is_empty(&mutex->waiters.queue)) clear_bit(mutex, XRT_MUTEX_HAS_WAITERS);
  lock_release(&mutex->waiters.lock);
  if (!node) return false;

  contender* next = node->data;
  next->holds_mutex = next->is_starving;
  if (!next->holds_mutex) {
    next->woken_bit = node->waiter->coroutine ? 0 : XRT_MUTEX_HAS_WOKEN;
    // Only a holder sets the woken bit, and we have seen it clear. So this sets it as it unlocks.
    atomic_fetch_xor_explicit(&mutex->state, XRT_MUTEX_HELD | next->woken_bit,
                              memory_order_release);
  }
  xrt_wakes_deliver(wakes);
  return true;
}

bool xrt_mutex_unlock_contended(xrt_mutex* mutex) {
  for (;;) {
    uint32_t state = load_relaxed(&mutex->state);
    if (!(state & XRT_MUTEX_HELD)) return fail(XERR_STATE, "the mutex is not locked");
    if (mutex_has_to_wake(state) ? pass_to_waiter(mutex) : mutex_unlock_quietly(mutex, state)) {
      return true;
    }
  }
}
