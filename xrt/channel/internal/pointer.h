// The one send and the one receive of a pointer, behind every spelling. They check the arguments,
// and take the steps that need no stack frame, compiled for a known size and direction. All else is
// left to the channel's flavour, by a tail call.
//
// `operand` is the item to send, or where to store the one received. A call's way is:
//
//   Step                          Holds on entry   If it does not end the call
//   ring_move_pointer()           nothing          ring_move_first_pointer()
//   ring_move_first_pointer()     nothing          go_on_unlocked(), or for a coroutine the next
//   ring_exchange_pointer()       nothing          its `wait`, or go_on_locked()
//   handoff_move_pointer()        nothing          its `wait`, go_on_locked() or go_on_unlocked()
//   any `wait`, go_on_locked()    the channel
//   go_on_unlocked()              nothing
//   xrt_move_pointer_from_side()  its side

#ifndef XRT_CHANNEL_INTERNAL_POINTER_H_
#define XRT_CHANNEL_INTERNAL_POINTER_H_

#include "xrt/channel/internal/check.h"
#include "xrt/channel/internal/flavour.h"

// The whole call, with every check. It is here that a thread's call may become a coroutine's.
xwaitresult xrt_check_and_move_pointer(xchannel* storage, void* operand, xrt_limit limit,
                                       xrt_caller caller, xrt_direction direction);

// For threads, with a valid limit.
xwaitresult xrt_send_pointer(xchannel* storage, void* item, xrt_limit limit, xrt_caller caller);
xwaitresult xrt_recv_pointer(xchannel* storage, void** out, xrt_limit limit, xrt_caller caller);

// The same with any limit. Most spellings have a constant one, and so no test here.
XRT_INLINE xwaitresult send_pointer(xchannel* storage, void* item, xrt_limit limit,
                                    xrt_caller caller) {
  return limit_is_valid(limit) ? xrt_send_pointer(storage, item, limit, caller)
                               : xrt_check_and_move_pointer(storage, item, limit, caller, XRT_SEND);
}

XRT_INLINE xwaitresult recv_pointer(xchannel* storage, void** out, xrt_limit limit,
                                    xrt_caller caller) {
  return limit_is_valid(limit) ? xrt_recv_pointer(storage, out, limit, caller)
                               : xrt_check_and_move_pointer(storage, out, limit, caller, XRT_RECV);
}

// ---- Their parts, from which coroutines and selects make their own.

XRT_INLINE bool is_plainly_valid_call(xchannel* storage, void* operand, xrt_direction direction) {
  return is_pointer_channel(storage) &&
         (direction == XRT_SEND || is_pointer_output(storage, operand));
}

// One way for a call to go on.
typedef xwaitresult xrt_pointer_step(xrt_channel* channel, void* operand, xrt_limit limit,
                                     xrt_caller caller, xrt_direction direction);

// The whole call, in any state of a valid channel.
xwaitresult xrt_transfer_pointer(xrt_channel* channel, void* operand, xrt_limit limit,
                                 xrt_caller caller, xrt_direction direction, bool is_locked);

XRT_INLINE xwaitresult go_on_unlocked(xrt_channel* channel, void* operand, xrt_limit limit,
                                      xrt_caller caller, xrt_direction direction) {
  return xrt_transfer_pointer(channel, operand, limit, caller, direction, false);
}

XRT_INLINE xwaitresult go_on_locked(xrt_channel* channel, void* operand, xrt_limit limit,
                                    xrt_caller caller, xrt_direction direction) {
  return xrt_transfer_pointer(channel, operand, limit, caller, direction, true);
}

// The same for a hand-off channel that is locked and not ready.
xrt_pointer_step xrt_wait_with_pointer;

// The same for a ring's side that is not in a run.
xrt_pointer_step xrt_move_pointer_between_runs;

// The same with only the lock of a ring's side held.
xrt_pointer_step xrt_move_pointer_from_side;

// Ends a call that has moved its item. `served` is a waiter to wake, or NULL.
xwaitresult xrt_release_and_succeed(xrt_lock* lock, xrt_waiter* served);

XRT_INLINE xwaitresult release_and_succeed(xrt_lock* lock) {
  return likely(lock_release_quickly(lock)) ? XWAIT_OK : xrt_release_and_succeed(lock, NULL);
}

// Wakes a waiter that has been served, and returns XWAIT_OK.
typedef xwaitresult xrt_pointer_wake(xrt_waiter* served);

XRT_INLINE xwaitresult release_and_wake(xrt_lock* lock, xrt_waiter* served,
                                        xrt_pointer_wake* wake) {
  return likely(lock_release_quickly(lock)) ? wake(served) : xrt_release_and_succeed(lock, served);
}

XRT_INLINE xwaitresult wake_and_succeed(xrt_waiter* served) {
  waiter_wake(served);
  return XWAIT_OK;
}

// The ring's step 1 in a run, or `otherwise`.
XRT_INLINE xwaitresult ring_move_pointer(xrt_channel* channel, void* operand, xrt_limit limit,
                                         xrt_caller caller, xrt_direction direction,
                                         xrt_pointer_step* otherwise) {
  xrt_ring_side* side = side_of(channel, direction);
  if (!lock_in_run(side)) return otherwise(channel, operand, limit, caller, direction);
  void* copy = operand;
  xrt_transfer transfer = pointer_transfer(direction, &copy);
  if (unlikely(!move_in_run(channel, &transfer))) {
    return xrt_move_pointer_from_side(channel, operand, limit, caller, direction);
  }
  return release_and_succeed(&side->lock);
}

// Ends a call that has moved its item, and has the lock of a side with cells to spare.
xwaitresult xrt_start_run_and_succeed(xrt_channel* channel, xrt_direction direction);

// The ring's step 1 between runs, or `otherwise`.
XRT_INLINE xwaitresult ring_move_first_pointer(xrt_channel* channel, void* operand, xrt_limit limit,
                                               xrt_caller caller, xrt_direction direction,
                                               xrt_pointer_step* otherwise) {
  if (!lock_for_one(channel, direction, limit, caller)) {
    return otherwise(channel, operand, limit, caller, direction);
  }
  void* copy = operand;
  xrt_transfer transfer = pointer_transfer(direction, &copy);
  size_t cells = move_one(channel, &transfer);
  if (unlikely(cells == 0))
    return xrt_move_pointer_from_side(channel, operand, limit, caller, direction);
  if (cells > 1) return xrt_start_run_and_succeed(channel, direction);
  return release_and_succeed(&side_of(channel, direction)->lock);
}

// The ring's step 3, for a call that mostly finds its peers in the queue. If it is not ready, it
// goes on to `wait` with the channel locked.
XRT_INLINE xwaitresult ring_exchange_pointer(xrt_channel* channel, void* operand, xrt_limit limit,
                                             xrt_caller caller, xrt_direction direction,
                                             xrt_pointer_wake* wake, xrt_pointer_step* wait) {
  lock_acquire(&channel->senders.lock);
  lock_acquire(&channel->receivers.lock);
  if (unlikely(load_relaxed(&channel->closed)) ||
      unlikely(slot_is_waiting(&channel->senders.slots, opposite(direction)))) {
    return go_on_locked(channel, operand, limit, caller, direction);
  }
  xrt_node* peer = channel_claim_quickly(channel, opposite(direction));
  if (!peer) {
    bool waits = queue_is_empty(&channel->waiters[opposite(direction)]) &&
                 ring_count_locked(channel) == (direction == XRT_SEND ? channel->capacity : 0);
    if (waits) return wait(channel, operand, limit, caller, direction);
    return go_on_locked(channel, operand, limit, caller, direction);
  }
  if (direction == XRT_SEND) {
    copy_bytes(XRT_SEND, (char*)&operand, 0, peer->data, sizeof(void*));
  } else {
    ring_take_and_refill(channel, operand, peer->data);
  }
  peer->count = 1;
  lock_release(&channel->receivers.lock);
  return release_and_wake(&channel->senders.lock, peer->waiter, wake);
}

// The hand-off flavour's step 1. Queued peers are left to the general case if `wake` is NULL.
// If it is not ready, it goes on to `wait` with the channel locked.
XRT_INLINE xwaitresult handoff_move_pointer(xrt_channel* channel, void* operand, xrt_limit limit,
                                            xrt_caller caller, xrt_direction direction,
                                            xrt_pointer_wake* wake, xrt_pointer_step* wait) {
  xrt_lock* lock = &channel->handoff.lock;
  if (unlikely(!lock_try(lock))) return go_on_unlocked(channel, operand, limit, caller, direction);
  xrt_slots* slots = &channel->handoff.slots;
  if (unlikely(slot_is_waiting(slots, opposite(direction)))) {
    handoff_serve_pointer(channel, operand, &slots->items[opposite(direction)], direction);
    slot_answer(slots, opposite(direction), XRT_SLOT_SERVED);
    return release_and_succeed(lock);
  }
  xrt_node* peer = wake ? channel_claim_quickly(channel, opposite(direction)) : NULL;
  if (peer) {
    handoff_serve_pointer(channel, operand, peer->data, direction);
    peer->count = 1;
    return release_and_wake(lock, peer->waiter, wake);
  }
  if (unlikely(!queue_is_empty(&channel->waiters[opposite(direction)])) ||
      unlikely(load_relaxed(&channel->closed))) {
    return go_on_locked(channel, operand, limit, caller, direction);
  }
  if (!handoff_move_buffered(channel, operand, direction)) {
    return wait(channel, operand, limit, caller, direction);
  }
  return release_and_succeed(lock);
}

#endif  // XRT_CHANNEL_INTERNAL_POINTER_H_
