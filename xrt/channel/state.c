// Closing, emptying and reopening a channel.

#include "xrt/channel/internal/check.h"
#include "xrt/channel/internal/flavour.h"

XRT_COLD void xrtChannelClose(xchannel* channel) {
  if (!xrt_check_channel(channel)) return;
  xrt_channel* self = channel_in(channel);
  xrt_wakes wakes = {0};
  xrt_channel_lock(self);
  // First, so that a select by priority takes no later case once the close can be seen.
  for (xrt_direction direction = XRT_RECV; direction <= XRT_SEND; direction++) {
    for (xrt_node* node; (node = xrt_channel_claim(self, direction, XWAIT_CLOSED));) {
      wakes_add(&wakes, node);
    }
  }
  atomic_store(&self->closed, true);  // Ordered for xrtChannelIsClosed(), which takes no lock.
  channel_expect_peer(self, XRT_SEND);
  xrt_slots_close(self);
  xrt_channel_unlock_and_wake(self, wakes);
}

XRT_COLD size_t xrtChannelDrain(xchannel* channel, xchanneldrainfn take, void* context) {
  if (!xrt_check_pointer_channel(channel)) return 0;
  xrt_channel* self = channel_in(channel);
  xrt_channel_lock(self);
  // Other receivers may take some of these too. Later values, such as a blocked sender's, stay.
  size_t mark = channel_taken_since(self, 0), count = channel_count(self);
  size_t drained = 0;
  for (size_t gone; (gone = channel_taken_since(self, mark)) < count;) {
    void* item = NULL;
    xrt_transfer transfer = transfer_of(XRT_RECV, &item, sizeof item, 1);
    xrt_wakes wakes = {0};
    channel_exchange(self, &transfer, &wakes);
    xrt_channel_unlock_and_wake(self, wakes);
    if (take) take(item, context);
    drained++;
    if (gone + 1 == count) return drained;  // `take` may have let somebody free the channel.
    xrt_channel_lock(self);
  }
  xrt_channel_unlock(self);
  return drained;
}

XRT_COLD bool xrtChannelReset(xchannel* channel) {
  if (!xrt_check_channel(channel)) return false;
  xrt_channel* self = channel_in(channel);
  xrt_channel_lock(self);
  bool idle = self->registered == 0 && channel_count(self) == 0;
  if (idle) atomic_store(&self->closed, false);  // Ordered as a close is.
  xrt_channel_unlock(self);
  return idle || fail(XERR_AGAIN, "the channel holds a value or has a waiter");
}
