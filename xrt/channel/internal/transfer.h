// The one algorithm behind every send, receive and select case. XWAIT_TIMEOUT means "not now".

#ifndef XRT_CHANNEL_INTERNAL_TRANSFER_H_
#define XRT_CHANNEL_INTERNAL_TRANSFER_H_

#include "xrt/channel/internal/ring.h"
#include "xrt/channel/internal/seat.h"
#include "xrt/wait/internal/caller.h"

// With the channel locked: claims the oldest waiter in `direction`, for the caller to serve.
//
// The channel may be freed before that waiter runs again, so none of its nodes may stay behind. A
// select that names the channel in several cases has more: right after the claimed one, since it
// registered them under one lock, and in the other queue, where nobody else can be armed.
XRT_INLINE xrt_node* claim_peer(xrt_channel* channel, xrt_direction direction,
                                xwaitresult outcome) {
  xrt_node* peer = queue_claim(&channel->hub.waiters[direction], outcome);
  if (!peer) return NULL;
  channel->hub.registered--;
  if (unlikely(peer->may_have_siblings)) xrt_channel_drop_lost(channel, peer->waiter);
  return peer;
}

// The same, and adds it to those to wake after unlocking.
xrt_node* xrt_channel_claim(xrt_channel* channel, xrt_direction direction, xwaitresult outcome,
                            xrt_wakes* wakes);

// Whether a call on a narrow channel has no buffered item to take first.
XRT_INLINE bool bypasses_ring(const xrt_channel* channel, xrt_direction direction) {
  return likely(channel->capacity == 0) || direction == XRT_SEND ||
         load_relaxed(&channel->senders.moved) == load_relaxed(&channel->receivers.moved);
}

// The fast path of a narrow channel of pointers, with its lock held: serves one peer directly, and
// if there was one, unlocks and wakes it.
XRT_INLINE bool meet_peer(xrt_channel* channel, xrt_direction direction, void* own,
                          void (*wake)(xrt_waiter*)) {
  if (!bypasses_ring(channel, direction)) return false;
  xrt_direction theirs = opposite(direction);
  xrt_transfer transfer = {direction, own, sizeof(void*), 1, 0};
  xrt_waiter* sleeper = NULL;
  xrt_node* peer;
  if (unlikely(seat_is_waiting(channel, theirs))) {
    transfer_copy(&transfer, seat_item(channel, theirs), 1);
    seat_serve(channel, theirs);
  } else if ((peer = claim_peer(channel, theirs, XWAIT_OK))) {
    sleeper = peer->waiter;
    transfer_copy(&transfer, peer->data, 1);
    peer->count = 1;
  } else {
    return false;
  }
  lock_release(&channel->hub.lock);
  if (likely(sleeper)) wake(sleeper);
  return true;
}

// With the channel locked: moves what can be moved.
xwaitresult xrt_channel_exchange(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes);

// The same, with no lock held. Unless `exact`, it may overlook an item that is noted as moving.
xwaitresult xrt_channel_attempt(xrt_channel* channel, xrt_transfer* transfer, bool exact);

// A hint, without a lock, that an attempt would end the call. Wrong only while others are at work,
// or when the peers that it sees have lost.
XRT_INLINE bool looks_ready(xrt_channel* channel, xrt_direction direction) {
  // No branch on the hub's state: which of a select's cases are ready is hard to predict.
  unsigned ready = load_relaxed(&channel->hub.closed);
  ready |= !queue_is_empty(&channel->hub.waiters[opposite(direction)]);
  ready |= seat_is_waiting(channel, opposite(direction));
  if (channel->capacity == 0) return ready;
  const xrt_side* side = side_of(channel, direction);
  size_t moved = load_relaxed(&side->moved);
  return ready || moved != load_relaxed(&side->limit) || moved != ring_limit(channel, direction);
}

// With the channel locked, and `waiter` armed.
XRT_INLINE void register_transfer(xrt_channel* channel, const xrt_transfer* transfer,
                                  xrt_waiter* waiter, xrt_node* node) {
  node->waiter = waiter;
  node->data = transfer->data;
  node->count = (uint32_t)transfer->count;
  node->index = 0;
  node->may_have_siblings = false;
  waiter->describe = xrt_channel_describe;
  waiter->subject = side_of(channel, transfer->direction);
  channel_register(channel, transfer->direction, node);
}

// Ends a registered transfer whose wait has had `outcome`, and returns that.
XRT_INLINE xwaitresult finish_transfer(xrt_channel* channel, xrt_transfer* transfer, xrt_node* node,
                                       xwaitresult outcome) {
  if (likely(outcome == XWAIT_OK)) {
    transfer->moved = node->count;
  } else if (outcome == XWAIT_CLOSED) {
    transfer_closed(transfer);
  } else {
    xrt_channel_unregister(channel, transfer->direction, node);
  }
  return outcome;
}

typedef struct {
  xrt_channel* channel;
  xrt_transfer* transfer;
  xrt_node* node;
} channel_waiting;
static inline void step_unlock(void* wait) {
  xrt_channel_unlock(((channel_waiting*)wait)->channel);
}
static inline void step_register(void* wait, xrt_waiter* waiter) {
  channel_waiting* self = wait;
  register_transfer(self->channel, self->transfer, waiter, self->node);
  step_unlock(wait);
}
static inline void step_unregister(void* wait, xwaitresult outcome) {
  channel_waiting* self = wait;
  finish_transfer(self->channel, self->transfer, self->node, outcome);
}

// With the channel locked, and nothing to move.
XRT_INLINE xwaitresult channel_wait(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                                    xrt_waiter* waiter, xrt_node* node) {
  channel_waiting self = {channel, transfer, node};
  return wait_sequence((xrt_wait_steps){step_unlock, step_register, step_unregister}, &self, waiter,
                       limit);
}

// Room for a thread's waiter, laid out so that serving it takes the winner a single cache line.
typedef struct {
  _Alignas(XRT_CACHE_LINE) void* pointer;  // For the caller to use as `data`.
  xrt_node node;
  xrt_waiter thread;
} xrt_wait_frame;

// Moves at least one item, waiting if it has to. With `is_locked`, the channel is narrow, and the
// caller has locked it and found no peer to serve.
xwaitresult xrt_channel_transfer(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                                 xrt_caller caller, xrt_wait_frame* frame, bool is_locked);

#endif  // XRT_CHANNEL_INTERNAL_TRANSFER_H_
