// The one place that chooses a channel's flavour. Each function here is all that the rest of the
// library knows of one thing that the flavours do differently.

#ifndef XRT_CHANNEL_INTERNAL_FLAVOUR_H_
#define XRT_CHANNEL_INTERNAL_FLAVOUR_H_

#include "xrt/channel/internal/handoff.h"
#include "xrt/channel/internal/ring.h"

// With fewer slots, the two sides could never work at the same time.
XRT_INLINE bool is_ring(const xrt_channel* channel) { return channel->capacity >= 2; }

// Gives a channel that is otherwise complete its locks.
XRT_INLINE void channel_init_flavour(xrt_channel* channel) {
  is_ring(channel) ? ring_init(channel) : handoff_init(channel);
}

// With no lock held: a whole send or receive. XWAIT_OK means that at least one item has moved.
XRT_INLINE xwaitresult channel_transfer(xrt_channel* channel, xrt_transfer* transfer,
                                        xrt_limit limit, xrt_caller caller) {
  return is_ring(channel) ? xrt_ring_transfer(channel, transfer, limit, caller)
                          : xrt_handoff_transfer(channel, transfer, limit, caller);
}

// The same for one pointer: the same steps, compiled for a known size, count and direction.
XRT_INLINE xwaitresult channel_send_pointer(xrt_channel* channel, void* item, xrt_limit limit,
                                            xrt_caller caller) {
  return is_ring(channel) ? xrt_ring_send_pointer(channel, item, limit, caller)
                          : xrt_handoff_send_pointer(channel, item, limit, caller);
}

XRT_INLINE xwaitresult channel_recv_pointer(xrt_channel* channel, void** out, xrt_limit limit,
                                            xrt_caller caller) {
  return is_ring(channel) ? xrt_ring_recv_pointer(channel, out, limit, caller)
                          : xrt_handoff_recv_pointer(channel, out, limit, caller);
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
  unsigned ready = load_relaxed(&channel->closed);
  ready |= !queue_is_empty(&channel->waiters[opposite(direction)]);
  if (is_ring(channel)) return ready || ring_looks_ready(channel, direction);
  return ready | handoff_looks_ready(channel, direction);
}

// How many items were buffered at one instant during the call. Needs no lock.
XRT_INLINE size_t channel_count(const xrt_channel* channel) {
  return is_ring(channel) ? xrt_ring_count(channel) : handoff_count(channel);
}

// With the channel locked: a number that goes up by one for each item that leaves the buffer, and
// may wrap.
XRT_INLINE size_t channel_items_taken(const xrt_channel* channel) {
  return is_ring(channel) ? ring_items_taken(channel) : handoff_items_taken(channel);
}

// With the channel locked, once it is closed: ends the calls that wait outside the queues.
XRT_INLINE void channel_close_flavour(xrt_channel* channel) {
  if (!is_ring(channel)) xrt_handoff_close(channel);
}

// With the channel locked, before it is freed: waits until the calls that have ended outside the
// queues have left. Returns false if one is still waiting. May unlock meanwhile.
XRT_INLINE bool channel_wait_until_vacant(xrt_channel* channel) {
  return is_ring(channel) || xrt_handoff_wait_until_vacant(channel);
}

#endif  // XRT_CHANNEL_INTERNAL_FLAVOUR_H_
