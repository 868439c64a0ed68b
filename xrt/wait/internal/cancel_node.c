// A wait's further nodes on cancel flags. They are apart from cancel_flag.c so that a program that
// has only channels does not link them.

#include "xrt/wait/internal/cancel_flag.h"

// Under the flag's lock it is either set already, or its setter will find the node.
void xrt_cancel_flag_register(xrt_cancel_flag* flag, xrt_node* node, xwaitresult outcome) {
  node->count = (uint32_t)outcome;
  lock_acquire(&flag->lock);
  bool is_set = cancel_flag_is_set(flag);
  if (!is_set) queue_append(&flag->waiters, node);
  lock_release(&flag->lock);
  if (is_set && node_claim(node, outcome)) waiter_wake(node->waiter);
}

void xrt_cancel_flag_unregister(xrt_cancel_flag* flag, xrt_node* node) {
  lock_acquire(&flag->lock);
  queue_leave(&flag->waiters, node);
  lock_release(&flag->lock);
}
