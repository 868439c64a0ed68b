// The parts of a transfer that are not worth inlining.

#include "xrt/channel/internal/transfer.h"

void xrt_channel_refill(xrt_channel* channel, xrt_wakes* wakes) {
  while (load_relaxed(&channel->senders.moved) != ring_limit(channel, XRT_SEND)) {
    xrt_node* sender = claim_peer(channel, XRT_SEND, wakes);
    if (!sender) return;
    xrt_transfer offer = {XRT_SEND, sender->data, channel->item_size, sender->count, 0};
    ring_move(channel, &offer);
    sender->count = (uint32_t)offer.moved;
  }
}

void xrt_channel_unregister(xrt_channel* channel, xrt_direction direction, xrt_node* node) {
  channel_lock(channel);
  queue_leave(&channel->hub.waiters[direction], node);
  channel->hub.registered--;
  channel_unlock(channel);
}

void xrt_channel_describe(const xrt_channel* channel, xrt_direction direction,
                          xrt_wait_info* info) {
  xchannel* storage = (xchannel*)channel;  // It is its own first cache-line boundary.
  *info = (xrt_wait_info){.operation = direction == XRT_SEND ? "send on" : "receive on",
                          .kind = XRT_WAITS_FOR_CHANNEL,
                          .object = channel,
                          .name = xrtChannelName(storage),
                          .count = xrtChannelCount(storage),
                          .capacity = channel->capacity};
}

static bool describe_recv(const void* channel, size_t index, xrt_wait_info* info) {
  xrt_channel_describe(channel, XRT_RECV, info);
  return index == 0;
}

static bool describe_send(const void* channel, size_t index, xrt_wait_info* info) {
  xrt_channel_describe(channel, XRT_SEND, info);
  return index == 0;
}

const xrt_describe xrt_channel_describers[2] = {describe_recv, describe_send};
