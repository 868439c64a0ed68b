#include "xrt/channel/internal/transfer.h"

#include "xrt/wait/internal/self.h"

// With the side's lock held: moves as much as the ring allows, and returns whether that was any.
static XRT_NOINLINE bool through_ring(xrt_channel* channel, xrt_transfer* transfer) {
  if (channel->capacity == 0 || transfer_is_done(transfer)) return false;
  const xrt_side* side = side_of(channel, transfer->direction);
  size_t moved = load_relaxed(&side->moved);
  size_t ours = load_relaxed(&side->limit) - moved;
  size_t wanted = transfer->count - transfer->moved;
  if (ours < wanted) ours = ring_look(channel, transfer->direction, moved);
  if (ours) ring_advance(channel, transfer, min_size(ours, wanted), ours, false);
  return ours != 0;
}

XRT_NOINLINE xrt_node* xrt_channel_claim(xrt_channel* channel, xrt_direction direction,
                                         xwaitresult outcome, xrt_wakes* wakes) {
  xrt_node* peer = claim_peer(channel, direction, outcome);
  if (peer) wakes_add(wakes, peer);
  return peer;
}

// Moves items straight to or from the waiting peers, oldest first.
static void serve_peers(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes) {
  xrt_direction theirs = opposite(transfer->direction);
  if (!transfer_is_done(transfer) && seat_is_waiting(channel, theirs)) {
    transfer_copy(transfer, seat_item(channel, theirs), 1);
    seat_serve(channel, theirs);
  }
  for (xrt_node* peer; !transfer_is_done(transfer) &&
                       (peer = xrt_channel_claim(channel, theirs, XWAIT_OK, wakes));) {
    peer->count = (uint32_t)min_size(transfer->count - transfer->moved, peer->count);
    transfer_copy(transfer, peer->data, peer->count);
  }
}

// Receives from a full ring, and gives the slots to the blocked senders, oldest first. Each is
// claimed before its slots are freed: it must not time out after a count has shown room for it.
static void receive_and_refill(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes) {
  size_t wanted = transfer->count;
  for (xrt_node* sender; transfer->moved < wanted &&
                         (sender = xrt_channel_claim(channel, XRT_SEND, XWAIT_OK, wakes));) {
    xrt_transfer offer = {XRT_SEND, sender->data, transfer->size, sender->count, 0};
    transfer->count = min_size(wanted, transfer->moved + offer.count);
    through_ring(channel, transfer);
    through_ring(channel, &offer);
    sender->count = (uint32_t)offer.moved;
  }
  transfer->count = wanted;
}

// Oldest goes first: a receiver empties the ring before it turns to the waiting senders, and a
// sender serves the waiting receivers before it turns to the ring.
xwaitresult xrt_channel_exchange(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes) {
  bool sending = transfer->direction == XRT_SEND;
  bool closed = load_relaxed(&channel->hub.closed);
  if (sending && closed) return XWAIT_CLOSED;
  if (!sending && channel->capacity) {
    receive_and_refill(channel, transfer, wakes);
    through_ring(channel, transfer);
  }
  serve_peers(channel, transfer, wakes);
  if (sending) through_ring(channel, transfer);
  if (transfer->moved) return XWAIT_OK;
  return closed ? transfer_closed(transfer) : XWAIT_TIMEOUT;
}

// With the channel locked, which it still is afterwards only if nothing could move.
static XRT_NOINLINE xwaitresult exchange_and_unlock(xrt_channel* channel, xrt_transfer* transfer) {
  xrt_wakes wakes = {0};
  xwaitresult result = xrt_channel_exchange(channel, transfer, &wakes);
  if (result != XWAIT_TIMEOUT) {
    xrt_channel_unlock(channel);
    xrt_wakes_deliver(wakes);
  }
  return result;
}

// With the side's lock held: whether the ring has all that the transfer can get. An item that the
// other side has noted as moving already counts, and is usually a moment away.
static bool ring_is_current(xrt_channel* channel, const xrt_transfer* transfer) {
  const xrt_side* side = side_of(channel, transfer->direction);
  if (load_relaxed(&side->limit) - load_relaxed(&side->moved) >= transfer->count) return true;
  const xrt_side* other = side_of(channel, opposite(transfer->direction));
  size_t noted = xrt_side_count(other);
  for (xrt_backoff backoff = {0}; load_relaxed(&other->moved) == noted - 1;) {
    if (!xrt_backoff_step(&backoff, &XRT_BACKOFF_BRIEFLY)) return false;
  }
  return true;
}

xwaitresult xrt_channel_attempt(xrt_channel* channel, xrt_transfer* transfer, bool exact) {
  if (!is_narrow(channel)) {
    xrt_lock* lock = &side_of(channel, transfer->direction)->lock;
    lock_acquire(lock);
    bool suffices = ring_suffices(channel, transfer->direction) &&
                    (!exact || ring_is_current(channel, transfer));
    bool moved = suffices && through_ring(channel, transfer);
    lock_release(lock);
    if (suffices) return moved ? XWAIT_OK : XWAIT_TIMEOUT;
  }
  xrt_channel_lock(channel);
  xwaitresult result = exchange_and_unlock(channel, transfer);
  if (result == XWAIT_TIMEOUT) xrt_channel_unlock(channel);
  return result;
}

// A thread that waits for the ring without registering keeps the other side on its fast path.
static xwaitresult linger(xrt_channel* channel, xrt_transfer* transfer, xrt_limit* limit,
                          xrt_waiter* waiter) {
  const xrt_side* side = side_of(channel, transfer->direction);
  if (load_relaxed(&side->patient) &&
      load_relaxed(&side->limit) - load_relaxed(&side->moved) < transfer->count) {
    xrt_backoff_pause(100 + 4 * (int64_t)min_size(channel->capacity / transfer->count, 475),
                      &XRT_BACKOFF_FOR_RING);
  }
  for (;;) {
    xwaitresult result = xrt_channel_attempt(channel, transfer, transfer->count > 1);
    if (result != XWAIT_TIMEOUT) return result;
    do {
      if (!thread_keeps_spinning(waiter->cancel, limit, &waiter->backoff, &XRT_BACKOFF_FOR_RING))
        return XWAIT_TIMEOUT;
    } while (!looks_ready(channel, transfer->direction));
  }
}

// With the channel locked, and nothing to move. The verdict is reached under the lock, so it holds
// at an instant when nothing could move.
static xwaitresult block(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                         xrt_waiter* waiter, xrt_node* node) {
  return channel_wait(channel, transfer, limit, waiter, node);
}

// Whether a call that has found no peer on a narrow channel goes straight to its seat. A sender in
// a stream does so even if the one slot is free: its receiver is about to come, and going through
// the ring would move three more cache lines.
static bool sits_at_once(const xrt_channel* channel, xrt_direction direction) {
  if (load_relaxed(&channel->hub.closed)) return false;
  if (direction == XRT_RECV) return bypasses_ring(channel, direction);
  return channel->capacity == 0 || channel->hub.streaming;
}

xwaitresult xrt_channel_transfer(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                                 xrt_caller caller, xrt_wait_frame* frame, bool is_locked) {
  bool is_thread = !caller.coroutine;
  xrt_waiter* waiter = is_thread
                           ? thread_waiter_init(&frame->thread, &xrt_futex_parker, caller.cancel)
                           : &xrt_self.coroutine->waiter;
  xwaitresult result;
  if (!is_locked) {
    if (limit_is_try(limit) && !caller.cancel && is_thread)
      return xrt_channel_attempt(channel, transfer, true);
    if (is_thread && !is_narrow(channel) &&
        (result = linger(channel, transfer, &limit, waiter)) != XWAIT_TIMEOUT)
      return result;
    xrt_channel_lock(channel);
  }
  if (is_thread && is_narrow(channel)) {
    if (!(is_locked && sits_at_once(channel, transfer->direction)) &&
        (result = exchange_and_unlock(channel, transfer)) != XWAIT_TIMEOUT)
      return result;
    if (xrt_stop_reason(waiter->cancel, &limit) == XWAIT_OK &&
        (result = xrt_seat_sit(channel, transfer, &waiter->backoff)) != XWAIT_TIMEOUT)
      return result;
  }
  result = exchange_and_unlock(channel, transfer);
  return result == XWAIT_TIMEOUT ? block(channel, transfer, limit, waiter, &frame->node) : result;
}
