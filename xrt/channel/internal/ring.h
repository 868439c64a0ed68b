// The ring flavour. flavour.h says what each function does, and ring.c how it works.

#ifndef XRT_CHANNEL_INTERNAL_RING_H_
#define XRT_CHANNEL_INTERNAL_RING_H_

#include "xrt/channel/internal/ring_side.h"
#include "xrt/channel/internal/waiters.h"

XRT_INLINE void ring_init(xrt_channel* channel) {
  channel->first_lock = offsetof(xrt_channel, senders.lock);
  channel->second_lock = offsetof(xrt_channel, receivers.lock);
}

xwaitresult xrt_ring_transfer(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                              xrt_caller caller);
xwaitresult xrt_ring_send_pointer(xrt_channel* channel, void* item, xrt_limit limit,
                                  xrt_caller caller);
xwaitresult xrt_ring_recv_pointer(xrt_channel* channel, void** out, xrt_limit limit,
                                  xrt_caller caller);
xrt_try_result xrt_ring_exchange(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes);

XRT_INLINE bool ring_looks_ready(xrt_channel* channel, xrt_direction direction) {
  const xrt_ring_side* side = side_of(channel, direction);
  size_t moved = load_relaxed(&side->moved);
  return moved != load_relaxed(&side->cached_end) || moved != ring_end(channel, direction);
}

XRT_INLINE size_t ring_items_taken(const xrt_channel* channel) {
  return load_relaxed(&channel->receivers.moved);
}

#endif  // XRT_CHANNEL_INTERNAL_RING_H_
