#include "xrt/wait/internal/waiter.h"

#include "xrt/platform/internal/clock.h"

bool xrt_waiter_claim_unless(xrt_waiter* waiter, xwaitresult outcome, uint32_t refuse) {
  // The load is sequentially consistent for the sake of cancellation: see coroutine_waiter_arm().
  for (uint32_t state; !((state = atomic_load(&waiter->state)) & refuse);) {
    if (state & XRT_PINNED) {
      xrt_futex_wait(&waiter->state, state, XRT_NEVER);
    } else if (atomic_compare_exchange_strong_explicit(&waiter->state, &state, state | XRT_CLAIMED,
                                                       memory_order_acq_rel,
                                                       memory_order_relaxed)) {
      waiter->outcome = (int8_t)outcome;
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
