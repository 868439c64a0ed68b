// A channel has a *hand-off slot* for each direction, in its first lock's cache line. A call with a
// one-word item that would be first in its queue spends its first microseconds there. On a ring,
// only a receive does.
//
// A hand-off through a queue moves three cache lines between the cores: the channel's and both
// calls' stacks. One through a slot moves the channel's alone.
//
// The *occupant* has not registered: nobody wakes it, and it reads its token itself. It spins on
// the slot's state, and soon withdraws. Until then, whoever would make it ready answers it instead.
// It is the one caller that touches a channel after being served, so freeing a channel waits for
// the slots to be empty.
//
// A state changes under the first lock, except that the occupant leaves without the lock once it
// has its answer. That makes two pairs of a release and an acquire:
//
//  * The answer, and the occupant's load of it. It then sees the item, and all that its peer did.
//  * The occupant's leaving, and the load by the next occupant or by whoever frees the channel.
//    What must not happen is that they overwrite or free an item that is still being read.

#ifndef XRT_CHANNEL_INTERNAL_SLOT_H_
#define XRT_CHANNEL_INTERNAL_SLOT_H_

#include "xrt/channel/internal/transfer.h"
#include "xrt/wait/internal/caller.h"

enum {
  XRT_SLOT_EMPTY = 0,
  XRT_SLOT_WAITING = 1 << 0,
  XRT_SLOT_SERVED = 1 << 1,   // An answer.
  XRT_SLOT_REFUSED = 1 << 2,  // The other answer: the channel was closed.
};

XRT_INLINE xrt_slots* slots_of(const xrt_channel* channel) {
  return (xrt_slots*)(lock_at(channel, channel->first_lock) + 1);
}

// Exact under the first lock, since a slot enters and leaves this state only under that.
XRT_INLINE bool slot_is_waiting(const xrt_slots* slots, xrt_direction direction) {
  return load_relaxed(&slots->states[direction]) & XRT_SLOT_WAITING;
}

// Under the first lock, for an occupant that is waiting.
XRT_INLINE void slot_answer(xrt_slots* slots, xrt_direction direction, uint32_t answer) {
  ASSERT_HELD((xrt_lock*)slots - 1);
  store_release(&slots->states[direction], answer);
}

// Under the first lock: moves one item to or from the peer in the other slot, if one waits there.
XRT_INLINE bool slot_serve_peer(xrt_slots* slots, xrt_transfer* transfer) {
  xrt_direction theirs = opposite(transfer->direction);
  if (!transfer_left(transfer) || !slot_is_waiting(slots, theirs)) return false;
  copy_across(transfer, transfer->moved++ * sizeof(void*), (char*)&slots->items[theirs],
              sizeof(void*));
  slot_answer(slots, theirs, XRT_SLOT_SERVED);
  return true;
}

// Whether the transfer would do well to wait in a slot.
XRT_INLINE bool slot_suits(const xrt_transfer* transfer) {
  return transfer_is_one_word(transfer) && xrt_backoff_spinning_pays();
}

// With the channel locked, and a transfer that suits not ready: waits in its slot, if it may. If it
// is then still not ready, the channel is locked, and otherwise it is not.
xrt_try_result xrt_slot_wait(xrt_channel* channel, xrt_transfer* transfer, xrt_limit* limit,
                             xrt_caller caller, xrt_backoff* backoff);

// With the channel locked, once it is closed: ends the occupants' calls.
void xrt_slots_close(xrt_channel* channel);

// With the channel locked, before it is freed: waits until the occupants that have their answers
// have left. Returns false if one is still waiting. May unlock meanwhile.
bool xrt_slots_wait_until_vacant(xrt_channel* channel);

#endif  // XRT_CHANNEL_INTERNAL_SLOT_H_
