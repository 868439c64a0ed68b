#include "xrt/sync/internal/permits.h"

// A *convoy* is a queue that never empties, because each thread that is served soon comes back to
// its end. Permits then lie idle while their next owner wakes up, which takes a hundred times as
// long as a short use of them. So threads that may be part of one stay out of the queue for a
// while: they spin, and if they have just served a waiter, they also nap until the queue should
// have drained. They would have waited about that long in it anyway.

// The last to which this thread has added permits for a waiter, or NULL. It is only compared.
static _Thread_local const xrt_permits* last_served XRT_TLS_MODEL;

#define NAP_PER_WAITER (20 * XRT_MICROSECOND)
#define LONGEST_NAP XRT_MILLISECOND

void xrt_permits_serve_and_unlock(const xrt_demand* demand) {
  xrt_wait_list* waiters = &demand->permits->waiters;
  xrt_wakes wakes = {0};
  for (xrt_node* node; (node = xrt_wait_list_first(waiters));) {
    size_t count = (uintptr_t)node->data;
    if (count > permits_available(demand)) break;
    if (xrt_wait_list_claim_first(waiters, XWAIT_OK, &wakes)) permits_take(demand->permits, count);
  }
  xrt_wait_list_unlock_and_wake(waiters, wakes);
}

void xrt_permits_add_and_unlock(const xrt_demand* demand) {
  xrt_permits* permits = demand->permits;
  ASSERT_HELD(&permits->waiters.lock);
  store_relaxed(&permits->balance, load_relaxed(&permits->balance) + demand->count);
  if (likely(queue_is_empty(&permits->waiters.queue))) {
    lock_release(&permits->waiters.lock);
  } else {
    last_served = permits;
    xrt_permits_serve_and_unlock(demand);
  }
}

// Lets time pass outside a queue of `waiters`. Returns whether it may do so again after a try.
static bool back_off(const xrt_demand* demand, uint32_t waiters, xrt_limit* limit,
                     xrt_caller caller, xrt_backoff* backoff) {
  while (xrt_keeps_spinning(caller, limit, backoff, &XRT_BACKOFF_FOR_HOLDER)) {
    if (permits_suffice(demand)) return true;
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

xwaitresult xrt_permits_acquire(const xrt_demand* demand, xrt_limit limit, xrt_caller caller,
                                xrt_describe describe) {
  xrt_permits* permits = demand->permits;
  xrt_wait_list* waiters = &permits->waiters;
  xrt_backoff backoff = {0};
  for (bool backs_off = caller_spins_for(caller, demand);;) {
    lock_acquire(&waiters->lock);
    if (permits_try(demand)) {
      lock_release(&waiters->lock);
      return XWAIT_OK;
    }
    const xrt_node* first = queue_first(&waiters->queue);
    if (first && !waiter_is_armed(first->waiter)) {
      xrt_permits_serve_and_unlock(demand);  // It has given up, and may not run for a while.
    } else if (backs_off) {
      uint32_t ahead = waiters->registered;
      lock_release(&waiters->lock);
      backs_off = back_off(demand, ahead, &limit, caller, &backoff);
    } else {
      break;
    }
  }

  permits->version++;
  xrt_wait_request request = {
      .describe = describe, .subject = demand, .data = (void*)(uintptr_t)demand->count};
  xwaitresult result = xrt_wait_list_wait(waiters, &request, limit, caller);
  if (result != XWAIT_OK) {
    lock_acquire(&waiters->lock);
    xrt_permits_serve_and_unlock(demand);
  }
  return result;
}

void xrt_semaphore_describe(const void* subject, xrt_writer* out) {
  const xrt_demand* demand = subject;
  out->print(out, "acquire %zu of semaphore %p (%zu available)", demand->count,
             (void*)demand->permits, permits_available(demand));
}
