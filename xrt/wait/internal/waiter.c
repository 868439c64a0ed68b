#include "xrt/wait/internal/waiter.h"

size_t xrt_queue_claim_all(xrt_queue* queue, xwaitresult outcome, xrt_wakes* wakes) {
  size_t count = 0;
  for (xrt_node* node; (node = queue_claim(queue, outcome)); count++) wakes_add(wakes, node);
  return count;
}

void xrt_interrupt_raise(xrt_interrupt* interrupt, xrt_wakes* wakes) {
  atomic_store(&interrupt->raised, true);  // Pairs with interrupt_is_raised(); see waiter_arm().
  for (xrt_node* node; (node = queue_first(&interrupt->waiters));) {
    queue_remove(&interrupt->waiters, node);
    if (waiter_claim_unless(node->waiter, XWAIT_CANCELLED, XRT_CLAIMED | XRT_SHIELDED)) {
      wakes_add(wakes, node);
    }
  }
}

bool xrt_waiter_watch(xrt_waiter* waiter) {
  xrt_interrupt* interrupt = waiter->interrupt;
  waiter->watch.waiter = waiter;
  lock_acquire(&interrupt->lock);
  bool lowered = !load_relaxed(&interrupt->raised);
  if (lowered) queue_append(&interrupt->waiters, &waiter->watch);
  lock_release(&interrupt->lock);
  return lowered;
}

xwaitresult xrt_wait_in(xrt_queue* queue, xrt_lock* lock, uint32_t* registered, xrt_waiter* waiter,
                        xrt_limit limit) {
  xwaitresult result = waiter_arm(waiter, &limit);
  if (result == XWAIT_OK) {
    xrt_node node = {.waiter = waiter};
    queue_append(queue, &node);
    ++*registered;
    lock_release(lock);
    result = waiter_park(waiter, limit);
    if (outcome_is_from_node(result)) return result;
    lock_acquire(lock);
    queue_leave(queue, &node);
    --*registered;
  }
  lock_release(lock);
  return result;
}
