// The first-in, first-out queue in which waiters stand. The lock of whatever owns the queue covers
// it and its nodes; only queue_is_empty() may be called without that lock, as a hint. That is why
// `first` is atomic, and as no node is reached that way, relaxed accesses are enough.

#ifndef XRT_WAIT_INTERNAL_QUEUE_H_
#define XRT_WAIT_INTERNAL_QUEUE_H_

#include "xrt/platform/internal/atomics.h"

// One waiter's place in one queue.
typedef struct xrt_node {
  struct xrt_node* next;
  struct xrt_node* previous;
  struct xrt_waiter* waiter;
  // These two mean what the queue's owner likes. In a channel they are the items on offer, or the
  // room for them, and how many; the winner replaces that with how many it moved.
  void* data;
  uint32_t count;
  uint16_t index;  // Tells the waiter which of its nodes won.
  bool linked;
  bool may_have_siblings;  // Its waiter may have more nodes in the same object.
} xrt_node;

// One word: the first node's `previous` is the last. All zeroes is empty.
typedef struct {
  _Atomic(xrt_node*) first;
} xrt_queue;

XRT_INLINE xrt_node* queue_first(const xrt_queue* queue) { return load_relaxed(&queue->first); }

XRT_INLINE bool queue_is_empty(const xrt_queue* queue) { return queue_first(queue) == NULL; }

XRT_INLINE void queue_append(xrt_queue* queue, xrt_node* node) {
  xrt_node* first = queue_first(queue);
  node->next = NULL;
  node->linked = true;
  if (first) {
    node->previous = first->previous;
    first->previous->next = node;
    first->previous = node;
  } else {
    node->previous = node;
    store_relaxed(&queue->first, node);
  }
}

XRT_INLINE void queue_prepend(xrt_queue* queue, xrt_node* node) {
  xrt_node* first = queue_first(queue);
  node->next = first;
  node->linked = true;
  node->previous = first ? first->previous : node;
  if (first) first->previous = node;
  store_relaxed(&queue->first, node);
}

XRT_INLINE void queue_remove_first(xrt_queue* queue, xrt_node* first) {
  XRT_ASSERT(first == queue_first(queue) && first->linked);
  xrt_node* next = first->next;
  if (next) next->previous = first->previous;
  store_relaxed(&queue->first, next);
  first->linked = false;
}

// Removes `node` unless a peer has done so.
XRT_INLINE void queue_leave(xrt_queue* queue, xrt_node* node) {
  if (!node->linked) return;
  xrt_node* first = queue_first(queue);
  if (node == first) {
    queue_remove_first(queue, node);
    return;
  }
  node->previous->next = node->next;
  (node->next ? node->next : first)->previous = node->previous;
  node->linked = false;
}

#endif  // XRT_WAIT_INTERNAL_QUEUE_H_
