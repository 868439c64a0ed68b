// The hand-off flavour. flavour.h says what each function does, and handoff.c how it works.

#ifndef XRT_CHANNEL_INTERNAL_HANDOFF_H_
#define XRT_CHANNEL_INTERNAL_HANDOFF_H_

#include "xrt/channel/internal/handoff_slot.h"
#include "xrt/channel/internal/waiters.h"

XRT_INLINE void handoff_init(xrt_channel* channel) {
  channel->first_lock = offsetof(xrt_channel, handoff.lock);
}

xwaitresult xrt_handoff_transfer(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                                 xrt_caller caller);
xwaitresult xrt_handoff_send_pointer(xrt_channel* channel, void* item, xrt_limit limit,
                                     xrt_caller caller);
xwaitresult xrt_handoff_recv_pointer(xrt_channel* channel, void** out, xrt_limit limit,
                                     xrt_caller caller);
xrt_try_result xrt_handoff_exchange(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes);
void xrt_handoff_close(xrt_channel* channel);
bool xrt_handoff_wait_until_vacant(xrt_channel* channel);

// Sequentially consistent: see handoff.c.
XRT_INLINE size_t handoff_count(const xrt_channel* channel) {
  return atomic_load(&channel->handoff.moves) % 2;
}

XRT_INLINE bool handoff_looks_ready(const xrt_channel* channel, xrt_direction direction) {
  size_t count = load_relaxed(&channel->handoff.moves) % 2;
  return (count != (direction == XRT_SEND ? channel->capacity : 0)) |
         slot_is_waiting(channel, opposite(direction));
}

XRT_INLINE size_t handoff_items_taken(const xrt_channel* channel) {
  return load_relaxed(&channel->handoff.moves) / 2;
}

#endif  // XRT_CHANNEL_INTERNAL_HANDOFF_H_
