// The rule that chooses a channel's flavour. Each function here hides one thing that the flavours
// do differently. Only the short paths for pointers and values ask is_ring() themselves.

#ifndef XRT_CHANNEL_INTERNAL_FLAVOUR_H_
#define XRT_CHANNEL_INTERNAL_FLAVOUR_H_

#include "xrt/channel/internal/handoff.h"
#include "xrt/channel/internal/ring.h"

// With less room, the two sides would take turns anyway, and that is quicker on one cache line.
enum { XRT_SMALLEST_RING = 5 };

XRT_INLINE bool is_ring(const xrt_channel* channel) {
  return channel->capacity >= XRT_SMALLEST_RING;
}

// Gives a channel that is otherwise complete its locks.
XRT_INLINE void channel_init_flavour(xrt_channel* channel) {
  is_ring(channel) ? ring_init(channel) : handoff_init(channel);
}

// With no lock held: a whole send or receive. XWAIT_OK means that at least one item has moved.
XRT_INLINE xwaitresult channel_transfer(xrt_channel* channel, xrt_transfer* transfer,
                                        xrt_limit limit, xrt_caller caller) {
  if (!is_ring(channel)) {
    xrt_channel_lock(channel);
    return xrt_handoff_transfer(channel, transfer, limit, caller);
  }
  if (transfer->count == 1 && ring_move_one(channel, transfer, limit, caller)) return XWAIT_OK;
  return xrt_ring_transfer(channel, transfer, limit, caller);
}

// With the channel locked: moves what can be moved, and adds the peers that it serves to `wakes`.
XRT_INLINE xrt_try_result channel_exchange(xrt_channel* channel, xrt_transfer* transfer,
                                           xrt_wakes* wakes) {
  return is_ring(channel) ? xrt_ring_exchange(channel, transfer, wakes)
                          : xrt_handoff_exchange(channel, transfer, wakes);
}

// Whether an exchange would do anything. Without the locks this is a hint, read with no ordering:
// nothing is committed or reported on its word alone. With them it is wrong only about lost nodes.
XRT_INLINE bool channel_looks_ready(xrt_channel* channel, xrt_direction direction) {
  // No branch on these: which of a select's cases are ready is hard to predict.
  uintptr_t ready = load_relaxed(&channel->closed);
  ready |= (uintptr_t)queue_first(&channel->waiters[opposite(direction)]);
  if (is_ring(channel)) return ready || ring_looks_ready(channel, direction);
  return ready | handoff_readiness(channel, direction);
}

// How many items were buffered at one instant during the call. Needs no lock.
XRT_INLINE size_t channel_count(const xrt_channel* channel) {
  return is_ring(channel) ? xrt_ring_count(channel) : handoff_count(channel);
}

// With the channel locked and an item in its buffer: where the oldest lies.
XRT_INLINE char* channel_oldest(xrt_channel* channel) {
  return is_ring(channel) ? ring_oldest(channel) : buffered_item(channel, 0, channel->item_size);
}

// With the channel locked and its buffer full: counts the oldest item's place as the newest, once
// the caller has put another item there. No count shows room meanwhile.
XRT_INLINE void channel_rotate(xrt_channel* channel) {
  is_ring(channel) ? ring_rotate(channel) : (void)take_oldest(channel, channel->item_size);
}

// With the channel locked: how many items have left the buffer since this gave `mark` for a mark of
// 0.
XRT_INLINE size_t channel_taken_since(const xrt_channel* channel, size_t mark) {
  return is_ring(channel) ? ring_taken_since(channel, mark) : handoff_taken_since(channel, mark);
}

#endif  // XRT_CHANNEL_INTERNAL_FLAVOUR_H_
