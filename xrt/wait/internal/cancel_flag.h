// What a wait needs of a token: a one-shot flag that ends the waits that answer to it with
// XWAIT_CANCELLED. All zeroes is clear.
//
// Flags form a tree, and one counts as set once an ancestor is. So that the usual read is one load,
// none may be set while it has a descendant that is still clear: those are made pending first.

#ifndef XRT_WAIT_INTERNAL_CANCEL_FLAG_H_
#define XRT_WAIT_INTERNAL_CANCEL_FLAG_H_

#include "xrt/wait/internal/limit.h"
#include "xrt/wait/internal/waiter.h"

// The states of a flag, which it only ever goes through in this order.
enum {
  XRT_FLAG_CLEAR,
  XRT_FLAG_PENDING,  // It or an ancestor is about to be set, or an ancestor has just been.
  XRT_FLAG_SET,
};

typedef struct xrt_cancel_flag {
  xrt_lock lock;  // Covers `waiters` and changes of `state`. Taken after what is waited for.
  _Atomic uint8_t state;
  xrt_queue waiters;
  struct xrt_cancel_flag* parent;  // Constant, and alive as long as this one is.
} xrt_cancel_flag;

// With its lock held: sets the flag, and claims the waiters that answer to it.
XRT_INLINE void cancel_flag_set(xrt_cancel_flag* flag, xrt_wakes* wakes) {
  ASSERT_HELD(&flag->lock);
  atomic_exchange(&flag->state, XRT_FLAG_SET);  // Before the claims: see coroutine_waiter_arm().
  for (xrt_node* node; (node = queue_first(&flag->waiters));) {
    queue_remove_first(&flag->waiters, node);
    xrt_waiter* waiter = node->waiter;
    if (node == &waiter->cancel_node
            ? xrt_waiter_claim_unless(waiter, XWAIT_CANCELLED, XRT_CLAIMED | XRT_SHIELDED)
            : node_claim(node, (xwaitresult)node->count)) {
      wakes_add(wakes, node);
    }
  }
}

// Call these three with no lock held.

// Queues the node of an armed waiter, or returns false because the flag is set.
bool xrt_cancel_flag_enqueue(xrt_cancel_flag* flag, xrt_node* node);

// A wait may listen to flags besides the one in its waiter, with a node of its own on each: to a
// coroutine's second token, or to one that is a case of its select. This has the flag claim the
// node's waiter, which has been armed, with `outcome`: now, if it is set.
void xrt_cancel_flag_register(xrt_cancel_flag* flag, xrt_node* node, xwaitresult outcome);

// Takes a node back after either, unless the flag has done that.
void xrt_cancel_flag_unregister(xrt_cancel_flag* flag, xrt_node* node);

// Whether `flag` or an ancestor is set. Walks up the tree as far as it is pending.
bool xrt_cancel_flag_walk(const xrt_cancel_flag* flag);

// NULL is never set. The loads acquire the setter's store, so whoever sees the flag sees what the
// setter did before. They are sequentially consistent for coroutine_waiter_arm(), and so that all
// threads see a tree cancelled at one instant.
XRT_INLINE bool cancel_flag_is_set(const xrt_cancel_flag* flag) {
  return likely(flag) && unlikely(atomic_load(&flag->state) != XRT_FLAG_CLEAR) &&
         xrt_cancel_flag_walk(flag);
}

// The last two checks of every wait: XWAIT_CANCELLED, XWAIT_TIMEOUT, or XWAIT_OK to go on waiting.
// Either reason holds for good once it does. Afterwards `*limit` is a deadline.
xwaitresult xrt_stop_reason(const xrt_cancel_flag* flag, xrt_limit* limit);

#endif  // XRT_WAIT_INTERNAL_CANCEL_FLAG_H_
