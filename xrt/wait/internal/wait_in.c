#include "xrt/wait/internal/waiter.h"

xwaitresult xrt_wait_in(xrt_queue* queue, xrt_lock* lock, uint32_t* registered, xrt_waiter* waiter,
                        xrt_limit limit) {
  xwaitresult result = xrt_waiter_arm(waiter, &limit);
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
