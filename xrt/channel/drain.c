// Emptying a channel of pointers: now, or when it is freed.

#include "xrt/channel/internal/check.h"
#include "xrt/channel/internal/flavour.h"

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

static void drop_pointers(xchannel* storage) {
  const xrt_channel* channel = channel_in(storage);
  xrtChannelDrain(storage, channel->drop, channel->drop_context);
}

bool xrtChannelSetDrop(xchannel* channel, xchanneldrainfn drop, void* context) {
  if (!xrt_check_pointer_channel(channel)) return false;
  channel_set_drop(channel_in(channel), drop, context, drop_pointers);
  return true;
}
