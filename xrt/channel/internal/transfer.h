// Moving items: the one algorithm behind every send, receive and select case. It is written for any
// direction, item size and count, and inlined so that constants fold away for single pointers.
//
// Throughout, XWAIT_TIMEOUT means "not now".

#ifndef XRT_CHANNEL_INTERNAL_TRANSFER_H_
#define XRT_CHANNEL_INTERNAL_TRANSFER_H_

#include <string.h>

#include "xrt/channel/internal/channel.h"
#include "xrt/wait/internal/thread.h"

// Items to send, or room to receive them in.
typedef struct {
  xrt_direction direction;
  char* data;    // NULL discards what is received.
  size_t size;   // Of one item.
  size_t count;  // From 1 to UINT32_MAX.
  size_t moved;  // How many have gone or come.
} xrt_transfer;

XRT_INLINE bool transfer_is_done(const xrt_transfer* transfer) {
  return transfer->moved == transfer->count;
}

XRT_INLINE void copy_bytes(void* to, const void* from, size_t size) {
  if (!to || !from) return;
  if (likely(size == sizeof(void*))) {
    memmove(to, from, sizeof(void*));
  } else {
    memmove(to, from, size);
  }
}

// Copies the transfer's next `count` items to or from `other`.
XRT_INLINE void transfer_copy(xrt_transfer* transfer, char* other, size_t count) {
  char* own = transfer->data ? transfer->data + transfer->moved * transfer->size : NULL;
  bool sending = transfer->direction == XRT_SEND;
  copy_bytes(sending ? other : own, sending ? own : other, count * transfer->size);
  transfer->moved += count;
}

// Ends a transfer that found its channel closed.
XRT_INLINE xwaitresult transfer_closed(const xrt_transfer* transfer) {
  if (transfer->direction == XRT_RECV && transfer->data) {
    memset(transfer->data, 0, transfer->count * transfer->size);
  }
  return XWAIT_CLOSED;
}

// How far a side's count may go. The load pairs with the store in ring_move(): the slots that the
// other side has filled or emptied are then ours.
XRT_INLINE size_t ring_limit(xrt_channel* channel, xrt_direction direction) {
  return load_acquire(&side_of(channel, opposite(direction))->moved) +
         (direction == XRT_SEND ? channel->capacity : 0);
}

// With the side's lock held: moves as much as the ring allows, and returns whether that was any.
XRT_INLINE bool ring_move(xrt_channel* channel, xrt_transfer* transfer) {
  xrt_side* side = side_of(channel, transfer->direction);
  size_t moved = load_relaxed(&side->moved);
  size_t count = transfer->count - transfer->moved;
  if (unlikely(side->limit - moved < count)) {
    side->limit = ring_limit(channel, transfer->direction);
    if (side->limit == moved) return false;
    if (count > 1) count = min_size(count, side->limit - moved);
  }
  size_t slot = side->slot;
  size_t before_wrap = count > 1 ? min_size(count, channel->capacity - slot) : count;
  char* ring = transfer->size ? channel->ring : NULL;
  transfer_copy(transfer, ring ? ring + slot * transfer->size : NULL, before_wrap);
  if (count > before_wrap) transfer_copy(transfer, ring, count - before_wrap);
  side->slot = slot + before_wrap == channel->capacity ? count - before_wrap : slot + count;
  store_release(&side->moved, moved + count);
  return true;
}

// With the side's lock held: whether the ring is all that a call in `direction` has to deal with.
XRT_INLINE bool ring_suffices(const xrt_channel* channel, xrt_direction direction) {
  return likely(!load_relaxed(&channel->hub.closed) &&
                queue_is_empty(&channel->hub.waiters[opposite(direction)]));
}

// With the channel locked: claims the oldest waiter in `direction`, for the caller to serve.
XRT_INLINE xrt_node* claim_peer(xrt_channel* channel, xrt_direction direction, xrt_wakes* wakes) {
  xrt_node* peer = queue_claim(&channel->hub.waiters[direction], XWAIT_OK);
  if (peer) {
    channel->hub.registered--;
    wakes_add(wakes, peer);
  }
  return peer;
}

// With the channel locked: fills the ring from the blocked senders, oldest first.
void xrt_channel_refill(xrt_channel* channel, xrt_wakes* wakes);

// With the channel locked: moves what can be moved. Oldest goes first: a receiver empties the ring
// before it turns to blocked senders, and a sender serves blocked receivers before the ring.
XRT_INLINE xwaitresult exchange(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes) {
  bool sending = transfer->direction == XRT_SEND;
  bool closed = load_relaxed(&channel->hub.closed);
  if (sending && closed) return XWAIT_CLOSED;
  if (channel->capacity && !sending) ring_move(channel, transfer);
  while (!transfer_is_done(transfer)) {
    xrt_node* peer = claim_peer(channel, opposite(transfer->direction), wakes);
    if (!peer) break;
    size_t count = transfer->count - transfer->moved;
    if (count > 1) count = min_size(count, peer->count);
    peer->count = (uint32_t)count;
    transfer_copy(transfer, peer->data, count);
  }
  if (channel->capacity) {
    if (sending && !transfer_is_done(transfer)) ring_move(channel, transfer);
    if (!sending && !queue_is_empty(&channel->hub.waiters[XRT_SEND])) {
      xrt_channel_refill(channel, wakes);
    }
  }
  if (transfer->moved) return XWAIT_OK;
  return closed ? transfer_closed(transfer) : XWAIT_TIMEOUT;
}

// Moves what can be moved without waiting.
XRT_INLINE xwaitresult attempt(xrt_channel* channel, xrt_transfer* transfer) {
  if (channel->capacity) {
    xrt_lock* lock = &side_of(channel, transfer->direction)->lock;
    lock_acquire(lock);
    bool suffices = ring_suffices(channel, transfer->direction);
    bool moved = suffices && ring_move(channel, transfer);
    lock_release(lock);
    if (suffices) return moved ? XWAIT_OK : XWAIT_TIMEOUT;
  }
  xrt_wakes wakes = {0};
  channel_lock(channel);
  xwaitresult result = exchange(channel, transfer, &wakes);
  channel_unlock(channel);
  wakes_deliver(wakes);
  return result;
}

// A hint, without a lock, that attempt() would end the call. Wrong only while others are at work,
// or when the peers that it sees have lost.
XRT_INLINE bool looks_ready(xrt_channel* channel, xrt_direction direction) {
  if (channel->capacity == 0) {
    if (!queue_is_empty(&channel->hub.waiters[opposite(direction)])) return true;
  } else if (load_relaxed(&side_of(channel, direction)->moved) != ring_limit(channel, direction)) {
    return true;
  }
  return load_relaxed(&channel->hub.closed);
}

// A thread's waiter, laid out so that serving it takes the winner a single cache line.
typedef struct {
  _Alignas(XRT_CACHE_LINE) void* pointer;  // For the caller to use as `data`.
  xrt_node node;
  xrt_waiter thread;
} xrt_wait_frame;

extern const xrt_describe xrt_channel_describers[2];  // By direction.

// Moves at least one item, waiting if it has to.
XRT_INLINE xwaitresult transfer_some(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                                     xrt_caller caller, xrt_wait_frame* frame) {
  xrt_direction direction = transfer->direction;
  xrt_waiter* waiter = caller.coroutine;
  xwaitresult result;
  if (!waiter) {
    waiter = thread_waiter_init(&frame->thread, &xrt_futex_parker, caller.interrupt);
    // Waiting for the ring without registering keeps the other side on its fast path.
    for (bool again = channel->capacity != 0; again;) {
      result = attempt(channel, transfer);
      if (result != XWAIT_TIMEOUT || (limit_is_try(limit) && !caller.interrupt)) return result;
      do {
        again = thread_lingers(waiter, &limit, XRT_BACKOFF_RING);
      } while (again && !looks_ready(channel, direction));
    }
  }

  xrt_wakes wakes = {0};
  channel_lock(channel);
  result = exchange(channel, transfer, &wakes);
  // The verdict is reached under the lock, so it holds at an instant when nothing could move.
  if (result != XWAIT_TIMEOUT || (result = waiter_arm(waiter, &limit)) != XWAIT_OK) {
    channel_unlock(channel);
    wakes_deliver(wakes);
    return result;
  }
  xrt_node* node = &frame->node;
  *node = (xrt_node){.waiter = waiter, .data = transfer->data, .count = (uint32_t)transfer->count};
  waiter->describe = xrt_channel_describers[direction];
  waiter->subject = channel;
  channel_register(channel, direction, node);
  channel_unlock(channel);

  result = waiter_park(waiter, limit);
  if (likely(result == XWAIT_OK)) {
    transfer->moved = node->count;
  } else if (result == XWAIT_CLOSED) {
    transfer_closed(transfer);
  } else {
    xrt_channel_unregister(channel, direction, node);
  }
  return result;
}

#endif  // XRT_CHANNEL_INTERNAL_TRANSFER_H_
