// The hand-off flavour, for capacities 0 and 1.
//
// With so little room there is nothing to batch, and most items go straight from one call to
// another. So one lock covers everything, and all that changes lies in that lock's cache line, but
// for the one buffered item. The invariants are those in channel.h.
//
// A send, like a receive, locks the channel and takes the first of these steps that ends it:
//
//  1. send_locked()       It gives its item to a waiting receiver, or else buffers it.
//  2. wait_as_thread()    A thread spins in a hand-off slot for some microseconds, unregistered.
//  3. xrt_channel_wait()  It registers and parks, until a receiver takes its item.
//
// A count is reported without the lock. What must not happen is that two threads each send on one
// channel and then both count the other's as empty. `moves` is stored and loaded with sequential
// consistency, so one of the two stores comes before the other thread's load. For the other reads
// without the lock, see handoff_slot.h and channel_looks_ready().

#include "xrt/channel/internal/handoff.h"

#include "xrt/wait/internal/last_touch.h"

// ---- Step 1.

// The occupant of a slot came before anybody in the queue, so it goes first.
XRT_INLINE void serve_peers(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes) {
  slot_serve_peer(channel, transfer);
  serve_queued_peers(channel, transfer, wakes);
}

XRT_INLINE xrt_try_result send_locked(xrt_channel* channel, xrt_transfer* transfer,
                                      xrt_wakes* wakes, bool can_spin) {
  if (unlikely(load_relaxed(&channel->closed))) return XRT_TRY_CLOSED;
  serve_peers(channel, transfer, wakes);
  if (!transfer_left(transfer)) return XRT_TRY_OK;

  uint32_t moves = load_relaxed(&channel->handoff.moves);
  bool has_room = moves % 2 < channel->capacity;
  // While receivers keep coming within the spin, a thread waits in its slot even if there is room:
  // the buffer would be one more cache line to move.
  if (has_room && !(can_spin && channel->handoff.streaming)) {
    transfer_copy(transfer, channel->buffer, 1);
    store_seq_cst(&channel->handoff.moves, moves + 1);
  }
  return transfer->moved ? XRT_TRY_OK : XRT_TRY_NOT_READY;
}

// The buffered item is the oldest, and its place goes to a blocked sender. That one is claimed
// before the count is stored: it must not time out after a count has shown room for it. It may pass
// a sender in the slot, which is not blocked yet, and so has been promised no place in the order.
XRT_INLINE xrt_try_result receive_locked(xrt_channel* channel, xrt_transfer* transfer,
                                         xrt_wakes* wakes) {
  uint32_t moves = load_relaxed(&channel->handoff.moves);
  for (bool is_full = moves % 2; is_full && transfer_left(transfer);) {
    xrt_node* sender = xrt_channel_claim(channel, XRT_SEND, XWAIT_OK);
    transfer_copy(transfer, channel->buffer, 1);
    if (sender) {
      xrt_transfer offer = transfer_of(XRT_SEND, sender->data, transfer->size, 1);
      transfer_copy(&offer, channel->buffer, 1);
      sender->count = 1;
      wakes_add(wakes, sender);
    }
    is_full = sender != NULL;
    moves += is_full ? 2 : 1;  // One out, and perhaps one in.
    store_seq_cst(&channel->handoff.moves, moves);
  }
  serve_peers(channel, transfer, wakes);
  if (transfer->moved) return XRT_TRY_OK;
  return unlikely(load_relaxed(&channel->closed)) ? transfer_closed(transfer) : XRT_TRY_NOT_READY;
}

XRT_INLINE xrt_try_result exchange(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes,
                                   bool can_spin) {
  assert_locked(channel);
  XRT_ASSERT(invariants_hold(channel, handoff_count(channel)));
  return transfer->direction == XRT_SEND ? send_locked(channel, transfer, wakes, can_spin)
                                         : receive_locked(channel, transfer, wakes);
}

XRT_NOINLINE xrt_try_result xrt_handoff_exchange(xrt_channel* channel, xrt_transfer* transfer,
                                                 xrt_wakes* wakes) {
  return exchange(channel, transfer, wakes, false);
}

// ---- Steps 2 and 3.

// Called with the channel locked, and returns with it unlocked.
static XRT_NOINLINE xwaitresult wait_as_thread(xrt_channel* channel, xrt_transfer* transfer,
                                               xrt_limit limit, xrt_caller caller) {
  xrt_backoff backoff = {0};
  if (xrt_stop_reason(caller_cancel(caller), &limit) == XWAIT_OK && slot_enter(channel, transfer)) {
    xrt_channel_unlock(channel);
    bool is_answered = slot_spin(channel, transfer->direction, &backoff);
    if (!is_answered) {
      xrt_channel_lock(channel);
      is_answered = !slot_withdraw(channel, transfer->direction);
      if (is_answered) xrt_channel_unlock(channel);
    }
    if (is_answered) return as_wait_result(slot_leave(channel, transfer));
  }

  // Step 1 again: the channel has been unlocked, or a sender has passed over the buffer.
  xrt_wakes wakes = {0};
  xrt_try_result result = xrt_handoff_exchange(channel, transfer, &wakes);
  if (result == XRT_TRY_NOT_READY) {
    return xrt_channel_wait(channel, transfer, limit, caller, &backoff);
  }
  xrt_channel_unlock_and_wake(channel, wakes);
  return as_wait_result(result);
}

// ---- The whole call.

xwaitresult xrt_handoff_transfer(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                                 xrt_caller caller) {
  xrt_wakes wakes = {0};
  xrt_channel_lock(channel);
  xrt_try_result result = xrt_handoff_exchange(channel, transfer, &wakes);
  if (result == XRT_TRY_NOT_READY && !is_plain_try(caller, limit)) {
    return caller_is_coroutine(caller)
               ? xrt_channel_wait(channel, transfer, limit, caller, &(xrt_backoff){0})
               : wait_as_thread(channel, transfer, limit, caller);
  }
  xrt_channel_unlock_and_wake(channel, wakes);
  return as_wait_result(result);
}

// The same for a pointer.

// One body serves both directions, and is reached by a tail call. So a coroutine resumes into the
// very return addresses that its peer has left on the processor's prediction stack.
static XRT_NOINLINE xwaitresult suspend_with_pointer(xrt_channel* channel, void* operand,
                                                     xrt_limit limit, xrt_direction direction) {
  xrt_transfer transfer = pointer_transfer(direction, &operand);
  xrt_node node;
  return channel_wait_with(channel, &transfer, limit, coroutine_waiter(), &node);
}

static XRT_NOINLINE xwaitresult block_with_pointer(xrt_channel* channel, void* operand,
                                                   xrt_limit limit, xrt_caller caller,
                                                   xrt_direction direction) {
  xrt_transfer transfer = pointer_transfer(direction, &operand);
  return wait_as_thread(channel, &transfer, limit, caller);
}

XRT_INLINE xwaitresult move_pointer(xrt_channel* channel, void* operand, xrt_limit limit,
                                    xrt_caller caller, xrt_direction direction) {
  void* copy = operand;
  xrt_transfer transfer = pointer_transfer(direction, &copy);
  xrt_wakes wakes = {0};
  lock_acquire(&channel->handoff.lock);
  xrt_try_result result =
      exchange(channel, &transfer, &wakes, !caller_is_coroutine(caller) && !limit_is_try(limit));
  if (result == XRT_TRY_NOT_READY) {
    if (caller_is_coroutine(caller))
      return suspend_with_pointer(channel, operand, limit, direction);
    if (!is_plain_try(caller, limit))
      return block_with_pointer(channel, operand, limit, caller, direction);
  }
  lock_release(&channel->handoff.lock);
  wakes_deliver(wakes);
  return as_wait_result(result);
}

xwaitresult xrt_handoff_send_pointer(xrt_channel* channel, void* item, xrt_limit limit,
                                     xrt_caller caller) {
  return move_pointer(channel, item, limit, caller, XRT_SEND);
}

xwaitresult xrt_handoff_recv_pointer(xrt_channel* channel, void** out, xrt_limit limit,
                                     xrt_caller caller) {
  return move_pointer(channel, out, limit, caller, XRT_RECV);
}

// ---- Closing and freeing.

void xrt_handoff_close(xrt_channel* channel) {
  for (xrt_direction direction = XRT_RECV; direction <= XRT_SEND; direction++) {
    if (slot_is_waiting(channel, direction)) slot_answer(channel, direction, XRT_SLOT_REFUSED);
  }
}

// An occupant leaves with a plain store. To look for a sleeper as well would cost every hand-off an
// atomic update.
XRT_COLD bool xrt_handoff_wait_until_vacant(xrt_channel* channel) {
  for (xrt_direction direction = XRT_RECV; direction <= XRT_SEND; direction++) {
    xrt_futex* slot = &channel->handoff.slot_states[direction];
    for (uint32_t state; (state = load_acquire(slot)) != XRT_SLOT_EMPTY;) {
      if (state == XRT_SLOT_WAITING) return false;
      xrt_channel_unlock(channel);  // The occupant may be waiting for the lock, to withdraw.
      xrt_wait_for_last_touch(slot, state);
      xrt_channel_lock(channel);
    }
  }
  return true;
}
