// The hand-off flavour has a *hand-off slot* for each direction, in its lock's cache line. A thread
// with a one-word item that would be first in its queue spends its first microseconds there.
//
// A hand-off through a queue moves three cache lines between the cores: the channel's and both
// calls' stacks. One through a slot moves the channel's alone, and the peer usually enters the slot
// with its next item before it gives that line up.
//
// The *occupant* has not registered: nobody wakes it, and no token reaches it. It spins on the
// slot's state, and soon withdraws. It is the one caller that touches a channel after being served,
// so freeing a channel waits for the slots to be empty.
//
// A state changes with the channel locked, except that the occupant leaves without the lock once it
// has its answer. That makes two pairs of a release and an acquire:
//
//  * The answer, and the occupant's load of it. It then sees the item, and all that its peer did.
//  * The occupant's leaving, and the load by the next occupant or by whoever frees the channel.
//    What must not happen is that they overwrite or free an item that is still being read.

#ifndef XRT_CHANNEL_INTERNAL_HANDOFF_SLOT_H_
#define XRT_CHANNEL_INTERNAL_HANDOFF_SLOT_H_

#include "xrt/channel/internal/transfer.h"

enum {
  XRT_SLOT_EMPTY,
  XRT_SLOT_WAITING,
  XRT_SLOT_SERVED,   // An answer.
  XRT_SLOT_REFUSED,  // The other answer: the channel was closed.
};

// Exact with the channel locked, since a slot enters and leaves this state only under the lock.
XRT_INLINE bool slot_is_waiting(const xrt_channel* channel, xrt_direction direction) {
  return load_relaxed(&channel->handoff.slot_states[direction]) == XRT_SLOT_WAITING;
}

XRT_INLINE char* slot_item(xrt_channel* channel, xrt_direction direction) {
  return (char*)&channel->handoff.slot_items[direction];
}

// With the channel locked, for an occupant that is waiting.
XRT_INLINE void slot_answer(xrt_channel* channel, xrt_direction direction, uint32_t answer) {
  assert_locked(channel);
  store_release(&channel->handoff.slot_states[direction], answer);
}

// With the channel locked: moves one item to or from the peer in the other slot, if one waits.
XRT_INLINE void slot_serve_peer(xrt_channel* channel, xrt_transfer* transfer) {
  xrt_direction theirs = opposite(transfer->direction);
  if (!transfer_left(transfer) || likely(!slot_is_waiting(channel, theirs))) return;
  transfer_copy(transfer, slot_item(channel, theirs), 1);
  channel->handoff.streaming = true;
  slot_answer(channel, theirs, XRT_SLOT_SERVED);
}

// With the channel locked and open: becomes the occupant, if the transfer may.
XRT_INLINE bool slot_enter(xrt_channel* channel, const xrt_transfer* transfer) {
  assert_locked(channel);
  xrt_direction direction = transfer->direction;
  xrt_futex* state = &channel->handoff.slot_states[direction];
  if (!transfer_is_one_word(transfer) || !queue_is_empty(&channel->waiters[direction]) ||
      load_acquire(state) != XRT_SLOT_EMPTY || !xrt_backoff_spinning_pays()) {
    return false;
  }
  if (direction == XRT_SEND) memcpy(slot_item(channel, XRT_SEND), transfer->data, sizeof(void*));
  store_relaxed(state, XRT_SLOT_WAITING);
  return true;
}

// With no lock held: returns whether the answer came before it was time to stop spinning.
XRT_INLINE bool slot_spin(xrt_channel* channel, xrt_direction direction, xrt_backoff* backoff) {
  // Slow checks, since the peer needs this line until it has entered a slot too; and no yielding.
  enum { INTERVAL = 45 };  // Nanoseconds.
  static const xrt_backoff_style style = {
      .spin_time = XRT_SPIN_TIME, .interval = INTERVAL, .weight = 1};
  while (load_acquire(&channel->handoff.slot_states[direction]) == XRT_SLOT_WAITING) {
    if (!xrt_backoff_step(backoff, &style)) return false;
  }
  return true;
}

// With the channel locked again: empties the slot, unless the answer has come meanwhile.
XRT_INLINE bool slot_withdraw(xrt_channel* channel, xrt_direction direction) {
  assert_locked(channel);
  if (!slot_is_waiting(channel, direction)) return false;
  store_relaxed(&channel->handoff.slot_states[direction], XRT_SLOT_EMPTY);
  channel->handoff.streaming = false;
  return true;
}

// With no lock held, once the answer has been seen: takes it, and lets go of the channel.
XRT_INLINE xrt_try_result slot_leave(xrt_channel* channel, xrt_transfer* transfer) {
  xrt_futex* state = &channel->handoff.slot_states[transfer->direction];
  bool served = load_relaxed(state) == XRT_SLOT_SERVED;
  if (served && transfer->direction == XRT_RECV) {
    copy_across(transfer, 0, slot_item(channel, XRT_RECV), sizeof(void*));
  }
  transfer->moved = served;
  store_release(state, XRT_SLOT_EMPTY);
  return served ? XRT_TRY_OK : transfer_closed(transfer);
}

#endif  // XRT_CHANNEL_INTERNAL_HANDOFF_SLOT_H_
