// A wait's further nodes on cancel flags. They are apart from cancel_flag.c so that a program that
// has only channels does not link them.

#include "xrt/wait/internal/cancel_flag.h"

void xrt_cancel_flag_register(xrt_cancel_flag* flag, xrt_node* node, xwaitresult outcome) {
  node->count = (uint32_t)outcome;
  if (!xrt_cancel_flag_enqueue(flag, node) && node_claim(node, outcome)) waiter_wake(node->waiter);
}
