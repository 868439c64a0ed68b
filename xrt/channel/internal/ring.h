// The ring flavour. flavour.h says what each function does, and ring.c how it works.

#ifndef XRT_CHANNEL_INTERNAL_RING_H_
#define XRT_CHANNEL_INTERNAL_RING_H_

#include "xrt/channel/internal/waiters.h"

// For a thread that watches the other side's count, which slows that side down with each check.
// One such wait stands for many messages.
enum { XRT_MESSAGES_PER_WAIT = 8 };
static const xrt_backoff_style XRT_BACKOFF_FOR_COUNT = {.spin_time = XRT_SPIN_TIME,
                                                        .quick_checks = XRT_QUICK_CHECKS,
                                                        .interval = XRT_CHECK_INTERVAL,
                                                        .interval_grows = true,
                                                        .yields = true,
                                                        .weight = XRT_MESSAGES_PER_WAIT};

// For what will happen in a moment, or else not for a long time.
static const xrt_backoff_style XRT_BACKOFF_BRIEFLY = {
    .spin_time = XRT_SPIN_TIME / 2, .quick_checks = XRT_QUICK_CHECKS, .weight = 1};

XRT_INLINE void ring_init(xrt_channel* channel) {
  channel->first_lock = &channel->senders.lock;
  channel->second_lock = &channel->receivers.lock;
}

xwaitresult xrt_ring_transfer(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                              xrt_caller caller);
xwaitresult xrt_ring_send_pointer(xrt_channel* channel, void* item, xrt_limit limit,
                                  xrt_caller caller);
xwaitresult xrt_ring_recv_pointer(xrt_channel* channel, void** out, xrt_limit limit,
                                  xrt_caller caller);
xrt_try_result xrt_ring_exchange(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes);
size_t xrt_ring_count(const xrt_channel* channel);

XRT_INLINE xrt_ring_side* side_of(xrt_channel* channel, xrt_direction direction) {
  return direction == XRT_SEND ? &channel->senders : &channel->receivers;
}

// How far a side's count may go: to the senders' count, or a whole ring past the receivers'.
//
// What must not happen is that we touch a slot while the other side still does. It copies first and
// then stores its count with at least release order, which this load acquires. The count only
// grows, so a stale one gives us fewer slots, never more.
XRT_INLINE size_t ring_end(xrt_channel* channel, xrt_direction direction) {
  return load_acquire(&side_of(channel, opposite(direction))->moved) +
         (direction == XRT_SEND ? channel->capacity : 0);
}

XRT_INLINE bool ring_looks_ready(xrt_channel* channel, xrt_direction direction) {
  const xrt_ring_side* side = side_of(channel, direction);
  size_t moved = load_relaxed(&side->moved);
  return moved != load_relaxed(&side->cached_end) || moved != ring_end(channel, direction);
}

XRT_INLINE size_t ring_items_taken(const xrt_channel* channel) {
  return load_relaxed(&channel->receivers.moved);
}

#endif  // XRT_CHANNEL_INTERNAL_RING_H_
