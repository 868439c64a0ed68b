// The first-in, first-out queue in which waiters stand. The lock of whatever owns the queue covers
// it and its nodes; only queue_is_empty() may be called without that lock, as a hint.

#ifndef XRT_WAIT_INTERNAL_QUEUE_H_
#define XRT_WAIT_INTERNAL_QUEUE_H_

#include "xrt/wait/internal/base.h"

// One waiter's place in one queue.
typedef struct xrt_node {
  struct xrt_node* next;
  struct xrt_node* previous;
  struct xrt_waiter* waiter;
  void* data;      // The items on offer, or the room for them.
  uint32_t count;  // How many; the winner replaces it with how many it moved.
  uint16_t index;  // Tells the waiter which of its nodes won.
  bool linked;
} xrt_node;

// All zeroes is empty. Nodes do not point at their queue, so it may be moved.
typedef struct {
  _Atomic(xrt_node*) first;
  xrt_node* last;
} xrt_queue;

XRT_INLINE xrt_node* queue_first(const xrt_queue* queue) { return load_relaxed(&queue->first); }

XRT_INLINE bool queue_is_empty(const xrt_queue* queue) { return queue_first(queue) == NULL; }

XRT_INLINE void queue_append(xrt_queue* queue, xrt_node* node) {
  node->next = NULL;
  node->previous = queue->last;
  node->linked = true;
  if (queue->last) {
    queue->last->next = node;
  } else {
    store_relaxed(&queue->first, node);
  }
  queue->last = node;
}

XRT_INLINE void queue_remove(xrt_queue* queue, xrt_node* node) {
  if (node->previous) {
    node->previous->next = node->next;
  } else {
    store_relaxed(&queue->first, node->next);
  }
  if (node->next) {
    node->next->previous = node->previous;
  } else {
    queue->last = node->previous;
  }
  node->linked = false;
}

// Removes `node` unless a peer has done so.
XRT_INLINE void queue_leave(xrt_queue* queue, xrt_node* node) {
  if (node->linked) queue_remove(queue, node);
}

#endif  // XRT_WAIT_INTERNAL_QUEUE_H_
