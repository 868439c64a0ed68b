#include "xrt/sync/internal/permits.h"

// A *convoy* is a queue that never empties, because each thread that is served soon comes back to
// its end. Permits then lie idle while their next owner wakes up, which takes a hundred times as
// long as a short use of them. So threads that may be part of one stay out of the queue for a
// while: they spin, and if they have just served a waiter, they also nap until the queue should
// have drained. They would have waited about that long in it anyway.

// What this thread last added permits to, if that had waiters; otherwise NULL. It is only compared.
static _Thread_local const xrt_permits* last_served XRT_TLS_MODEL;

#define NAP_PER_WAITER (20 * XRT_MICROSECOND)
#define LONGEST_NAP XRT_MILLISECOND

// With the lock held: what the oldest waiter asks for, if it can have that, or else 0.
static size_t count_to_serve(const xrt_demand* demand) {
  const xrt_node* node = xrt_wait_list_first(&demand->permits->waiters);
  size_t count = node ? (uintptr_t)node->data : 0;
  return count <= permits_available(demand) ? count : 0;
}

void xrt_permits_serve_and_unlock(const xrt_demand* demand) {
  xrt_wait_list* waiters = &demand->permits->waiters;
  xrt_wakes wakes = {0};
  for (size_t count; (count = count_to_serve(demand)) != 0;) {
    if (xrt_wait_list_claim_first(waiters, XWAIT_OK, &wakes)) permits_take(demand->permits, count);
  }
  xrt_wait_list_unlock_and_wake(waiters, wakes);
}

void xrt_permits_add_and_unlock(const xrt_demand* demand) {
  xrt_permits* permits = demand->permits;
  ASSERT_HELD(&permits->waiters.lock);
  store_relaxed(&permits->balance, load_relaxed(&permits->balance) + demand->count);
  last_served = queue_is_empty(&permits->waiters.queue) ? NULL : permits;
  if (last_served) {
    xrt_permits_serve_and_unlock(demand);
  } else {
    lock_release(&permits->waiters.lock);
  }
}

// Lets time pass outside a queue of `waiters`. Returns whether it may do so again after a try.
static bool back_off(const xrt_demand* demand, uint32_t waiters, xrt_limit* limit,
                     xrt_caller caller, xrt_backoff* backoff) {
  while (xrt_keeps_spinning(caller, limit, backoff, &XRT_BACKOFF_FOR_HOLDER)) {
    bool has_queue = !queue_is_empty(&demand->permits->waiters.queue);
    if (!has_queue && demand->count <= permits_available(demand)) return true;
  }
  if (last_served != demand->permits || caller_is_coroutine(caller) ||
      caller_stop_reason(caller, limit) != XWAIT_OK) {
    return false;
  }
  last_served = NULL;
  int64_t nap = NAP_PER_WAITER * (waiters + 1);
  xrt_backoff_nap(nap < LONGEST_NAP ? nap : LONGEST_NAP, limit->value);
  *backoff = (xrt_backoff){0};
  return true;
}

// A wait that gives up goes round once more, to serve those behind it. If it is out of time, that
// is also a last try. A cancellation stands, as it does on a channel.
xwaitresult xrt_permits_acquire(const xrt_demand* demand, xrt_limit limit, xrt_caller caller,
                                xrt_describe describe) {
  yield_if_due(limit);
  xrt_wait_list* waiters = &demand->permits->waiters;
  xrt_backoff backoff = {0};
  xwaitresult result = XWAIT_OK;
  // The demand's address stands for the place of the call, which is all that a guess needs.
  for (bool backs_off = caller_spins_for(caller, demand);;) {
    lock_acquire(&waiters->lock);
    if (result != XWAIT_CANCELLED && permits_try(demand)) {
      lock_release(&waiters->lock);
      return XWAIT_OK;
    }
    if (count_to_serve(demand)) {
      xrt_permits_serve_and_unlock(demand);
      if (result != XWAIT_OK) return result;  // Those it has served may have freed the object.
      continue;
    }
    xwaitresult reason = caller_stop_reason(caller, &limit);
    if (reason != XWAIT_OK) {
      lock_release(&waiters->lock);
      return reason;
    }
    if (backs_off) {
      uint32_t ahead = waiters->registered;
      lock_release(&waiters->lock);
      backs_off = back_off(demand, ahead, &limit, caller, &backoff);
      continue;
    }
    permits_expect_waiter(demand);
    xrt_wait_request request = {
        .describe = describe, .subject = demand, .data = (void*)(uintptr_t)demand->count};
    result = xrt_wait_list_wait(waiters, &request, limit, caller);
    if (result == XWAIT_OK) return result;
  }
}

void xrt_semaphore_describe(const void* subject, xrt_writer* out) {
  const xrt_demand* demand = subject;
  out->print(out, "acquire %zu of semaphore %p (%zu available)", demand->count,
             (void*)demand->permits, permits_available(demand));
}
