// A drop function for values.

#include "xrt/channel/internal/check.h"
#include "xrt/channel/internal/flavour.h"
#include "xrt/channel/value.h"

// A value may not fit the stack, so the function gets it where it lies. Nothing overwrites that,
// since the channel is closed.
static void drop_values(xchannel* storage) {
  xrt_channel* channel = channel_in(storage);
  xchanneldrainfn drop = channel->drop;
  void* context = channel->drop_context;
  while (channel_count(channel) > 0) {
    xrt_transfer discard = transfer_of(XRT_RECV, NULL, channel->item_size, 1);
    xrt_wakes wakes = {0};
    xrt_channel_lock(channel);
    void* value = channel_oldest(channel);
    channel_exchange(channel, &discard, &wakes);
    xrt_channel_unlock_and_wake(channel, wakes);
    drop(value, context);
  }
}

bool xrtChannelSetDropValue(xchannel* channel, xchanneldrainfn drop, void* context) {
  if (!xrt_check_channel(channel)) return false;
  channel_set_drop(channel_in(channel), drop, context, drop_values);
  return true;
}
