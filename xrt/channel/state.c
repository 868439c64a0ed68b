// Closing, emptying and reopening a channel.

#include "xrt/channel/internal/transfer.h"

void xrtChannelClose(xchannel* channel) {
  if (!xrt_check_channel(channel)) return;
  xrt_channel* self = channel_in(channel);
  xrt_wakes wakes = {0};
  xrt_channel_lock(self);
  // First, so that a select by priority takes no later case once the close can be seen.
  for (xrt_direction direction = XRT_RECV; direction <= XRT_SEND; direction++) {
    while (xrt_channel_claim(self, direction, XWAIT_CLOSED, &wakes)) {
    }
  }
  atomic_store(&self->hub.closed, true);  // Pairs with xrtChannelIsClosed().
  xrt_seats_close(self);
  xrt_channel_unlock(self);
  xrt_wakes_deliver(wakes);
}

size_t xrtChannelDrain(xchannel* channel, xchanneldrainfn take, void* context) {
  if (!xrt_check_pointer_channel(channel)) return 0;
  xrt_channel* self = channel_in(channel);
  // Later values, a blocked sender's among them, are numbered from `end` and stay.
  size_t end = xrt_side_count(&self->senders);
  size_t drained = 0;
  for (bool more = true; more;) {
    void* item = NULL;
    xrt_transfer transfer = {XRT_RECV, (char*)&item, sizeof item, 1, 0};
    xrt_wakes wakes = {0};
    xrt_channel_lock(self);
    size_t left = end - load_relaxed(&self->receivers.moved);
    bool any = left != 0 && left <= self->capacity;  // Other receivers may have got past `end`.
    if (any) xrt_channel_exchange(self, &transfer, &wakes);
    xrt_channel_unlock(self);
    xrt_wakes_deliver(wakes);
    if (any && take) take(item, context);
    drained += any;
    more = any && left > 1;
  }
  return drained;
}

bool xrtChannelReset(xchannel* channel) {
  if (!xrt_check_channel(channel)) return false;
  xrt_channel* self = channel_in(channel);
  xrt_channel_lock(self);
  bool idle = self->hub.registered == 0 && xrt_channel_count(self) == 0;
  if (idle) atomic_store(&self->hub.closed, false);
  xrt_channel_unlock(self);
  return idle || fail(XERR_AGAIN, "the channel holds a value or has a waiter");
}
