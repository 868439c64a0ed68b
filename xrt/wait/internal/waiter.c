#include "xrt/wait/internal/waiter.h"

bool xrt_waiter_claim_unless(xrt_waiter* waiter, xwaitresult outcome, uint32_t refuse) {
  // The load pairs with coroutine_waiter_arm(), and must not pass the raising of an interrupt.
  for (uint32_t state; !((state = atomic_load(&waiter->state)) & refuse);) {
    if (state & XRT_PINNED) {
      xrt_futex_wait(&waiter->state, state, XRT_DEADLINE_NEVER);
    } else if (atomic_compare_exchange_strong(&waiter->state, &state, state | XRT_CLAIMED)) {
      waiter->outcome = (int8_t)outcome;  // The swap has the same partners as in waiter_claim().
      return true;
    }
  }
  return false;
}

void xrt_wakes_deliver(xrt_wakes wakes) {
  for (xrt_node *node = wakes.first, *next; node; node = next) {
    next = node == wakes.last ? NULL : node->next;  // The node is gone once its waiter is awake.
    waiter_wake(node->waiter);
  }
}

size_t xrt_queue_claim_all(xrt_queue* queue, xwaitresult outcome, xrt_wakes* wakes) {
  size_t count = 0;
  for (xrt_node* node; (node = queue_claim(queue, outcome)); count++) wakes_add(wakes, node);
  return count;
}

void xrt_interrupt_raise(xrt_interrupt* interrupt, xrt_wakes* wakes) {
  atomic_exchange(&interrupt->state, XRT_RAISED);  // Pairs with interrupt_is_raised().
  for (xrt_node* node; (node = queue_first(&interrupt->waiters));) {
    queue_remove_first(&interrupt->waiters, node);
    if (xrt_waiter_claim_unless(node->waiter, XWAIT_CANCELLED, XRT_CLAIMED | XRT_SHIELDED)) {
      wakes_add(wakes, node);
    }
  }
}

bool xrt_interrupt_walk(const xrt_interrupt* interrupt) {
  for (; interrupt; interrupt = interrupt->parent) {
    int state = atomic_load(&interrupt->state);  // Pairs with xrt_interrupt_raise().
    if (state != XRT_PENDING) return state == XRT_RAISED;
  }
  return false;
}

xwaitresult xrt_wait_verdict(const xrt_interrupt* interrupt, xrt_limit* limit) {
  bool late = limit_passed(limit);  // First, since a cancel that comes meanwhile beats it.
  if (interrupt_is_raised(interrupt)) return XWAIT_CANCELLED;
  return late ? XWAIT_TIMEOUT : XWAIT_OK;
}

xwaitresult xrt_waiter_arm(xrt_waiter* waiter, xrt_limit* limit) {
  xrt_interrupt* interrupt = waiter->interrupt;
  xwaitresult verdict = xrt_wait_verdict(interrupt, limit);
  if (verdict != XWAIT_OK) return verdict;
  if (waiter->is_coroutine) return coroutine_waiter_arm(waiter) ? XWAIT_OK : XWAIT_CANCELLED;
  store_relaxed(&waiter->state, 0);
  if (!interrupt) return XWAIT_OK;
  waiter->watch.waiter = waiter;
  lock_acquire(&interrupt->lock);
  bool raised = load_relaxed(&interrupt->state) == XRT_RAISED;
  if (!raised) queue_append(&interrupt->waiters, &waiter->watch);
  lock_release(&interrupt->lock);
  return raised ? XWAIT_CANCELLED : XWAIT_OK;
}
