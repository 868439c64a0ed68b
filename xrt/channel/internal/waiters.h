// A channel's two queues of blocked calls: serving those that are there, and joining them. Both
// flavours use these, with the channel locked unless a function says otherwise.

#ifndef XRT_CHANNEL_INTERNAL_WAITERS_H_
#define XRT_CHANNEL_INTERNAL_WAITERS_H_

#include "xrt/channel/internal/slot.h"
#include "xrt/wait/internal/caller.h"
#include "xrt/wait/internal/sequence.h"

// Takes the lost nodes off the front of both queues. They stay registered until their owners come
// for them, except for those of `served`, a waiter that the caller has just claimed here, or NULL.
void xrt_channel_drop_lost(xrt_channel* channel, const xrt_waiter* served);

// Claims the oldest waiter in `direction`, for the caller to serve and later wake; or gives NULL.
xrt_node* xrt_channel_claim(xrt_channel* channel, xrt_direction direction, xwaitresult outcome);

// The same with XWAIT_OK and no call. It also gives NULL, and leaves a node in the queue, if that
// one's waiter is not the usual kind: asleep, shielded, pinned, or with other nodes here.
XRT_INLINE xrt_node* channel_claim_quickly(xrt_channel* channel, xrt_direction direction) {
  assert_locked(channel);
  xrt_queue* queue = &channel->waiters[direction];
  for (xrt_node* node; (node = queue_first(queue)) && likely(!node->may_have_siblings);) {
    xrt_waiter* waiter = node->waiter;
    if (likely(waiter_try_claim(waiter, XWAIT_OK))) {
      waiter->index = node->index;
      queue_remove_first(queue, node);
      channel->registered--;
      return node;
    }
    if (waiter_is_armed(waiter)) break;
    queue_remove_first(queue, node);
  }
  return NULL;
}

// Moves items straight to or from the waiting peers, oldest first.
void xrt_channel_serve_peers(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes);

// Closes the channel, and ends the calls that wait on it.
void xrt_channel_close_locked(xrt_channel* channel, xrt_wakes* wakes);

XRT_INLINE void channel_enqueue(xrt_channel* channel, xrt_direction direction, xrt_node* node) {
  assert_locked(channel);
  XRT_ASSERT(!load_relaxed(&channel->closed));
  queue_append(&channel->waiters[direction], node);
  channel->registered++;
}

// Queues the node of an armed waiter.
XRT_INLINE void channel_register(xrt_channel* channel, xrt_direction direction, xrt_node* node) {
  channel_enqueue(channel, direction, node);
  channel_expect_peer(channel, opposite(direction));
}

// With no lock held: takes back a node that has not won.
void xrt_channel_unregister(xrt_channel* channel, xrt_direction direction, xrt_node* node);

// For dumps, with a channel as the subject.
void xrt_channel_describe_send(const void* subject, xrt_writer* out);
void xrt_channel_describe_recv(const void* subject, xrt_writer* out);

XRT_INLINE xrt_describe describer_of(xrt_direction direction) {
  return direction == XRT_SEND ? xrt_channel_describe_send : xrt_channel_describe_recv;
}

// The steps of the wait sequence for a transfer that has moved nothing.

typedef struct {
  xrt_channel* channel;
  xrt_transfer* transfer;
  xrt_node* node;
  bool is_handoff;  // Known to be of that flavour, which saves some steps.
} xrt_blocked_transfer;

XRT_INLINE void blocked_unlock(void* wait) {
  xrt_channel_unlock(((xrt_blocked_transfer*)wait)->channel);
}

XRT_INLINE void blocked_register_and_unlock(void* wait, xrt_waiter* waiter) {
  const xrt_blocked_transfer* self = wait;
  xrt_node* node = self->node;
  node->waiter = waiter;
  node->data = self->transfer->data;
  node->count = (uint32_t)self->transfer->count;
  node->index = 0;
  node->may_have_siblings = false;
  waiter->describe = describer_of(self->transfer->direction);
  waiter->subject = self->channel;
  if (self->is_handoff) {
    channel_enqueue(self->channel, self->transfer->direction, node);
    lock_release(&self->channel->handoff.lock);
  } else {
    channel_register(self->channel, self->transfer->direction, node);
    xrt_channel_unlock(self->channel);
  }
}

XRT_INLINE void blocked_unregister(void* wait, xwaitresult outcome) {
  const xrt_blocked_transfer* self = wait;
  if (likely(outcome == XWAIT_OK)) {
    self->transfer->moved = self->node->count;
  } else if (outcome == XWAIT_CLOSED) {
    transfer_closed(self->transfer);
  } else {
    xrt_channel_unregister(self->channel, self->transfer->direction, self->node);
  }
}

// Blocks a transfer that has just found nothing to move. Returns with the channel unlocked.
XRT_INLINE xwaitresult channel_wait_with(xrt_blocked_transfer self, xrt_limit limit,
                                         xrt_waiter* waiter, xrt_park park_coroutine) {
  return wait_sequence((xrt_wait_steps){blocked_unlock, blocked_register_and_unlock,
                                        blocked_unregister, park_coroutine},
                       &self, waiter, limit);
}

// The same for any caller. A thread goes on with `backoff`, which holds how long it has spun.
xwaitresult xrt_channel_wait(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                             xrt_caller caller, const xrt_backoff* backoff);

#endif  // XRT_CHANNEL_INTERNAL_WAITERS_H_
