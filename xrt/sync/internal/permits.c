#include "xrt/sync/internal/permits.h"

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
    xrt_permits_serve_and_unlock(demand);
  }
}

// Permits that go to a waiter lie idle until that runs, and meanwhile more calls queue up. A call
// that stays out of the queue for a while lets it drain. Returns whether it is worth another try.
static bool spin(const xrt_demand* demand, xrt_limit* limit, xrt_caller caller,
                 xrt_backoff* backoff) {
  while (xrt_keeps_spinning(caller, limit, backoff, &XRT_BACKOFF_FOR_HOLDER)) {
    if (permits_suffice(demand)) return true;
  }
  return false;
}

xwaitresult xrt_permits_acquire(const xrt_demand* demand, xrt_limit limit, xrt_caller caller,
                                xrt_describe describe) {
  xrt_permits* permits = demand->permits;
  xrt_wait_list* waiters = &permits->waiters;
  xrt_backoff backoff = {0};
  for (bool spins = caller_spins_for(caller, demand);;) {
    lock_acquire(&waiters->lock);
    if (permits_try(demand)) {
      lock_release(&waiters->lock);
      return XWAIT_OK;
    }
    const xrt_node* first = queue_first(&waiters->queue);
    if (first && !waiter_is_armed(first->waiter)) {
      xrt_permits_serve_and_unlock(demand);  // It has given up, and may not run for a while.
    } else if (spins) {
      lock_release(&waiters->lock);
      spins = spin(demand, &limit, caller, &backoff);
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
