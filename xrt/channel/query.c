// Inspecting and naming a channel, without a lock.

#include "xrt/channel/internal/check.h"
#include "xrt/channel/internal/flavour.h"

size_t xrtChannelCount(xchannel* channel) {
  return xrt_check_channel(channel) ? channel_count(channel_in(channel)) : 0;
}

size_t xrtChannelCapacity(xchannel* channel) {
  return xrt_check_channel(channel) ? channel_in(channel)->capacity : 0;
}

bool xrtChannelIsClosed(xchannel* channel) {
  // Sequentially consistent, as is the store, so that a close that has returned is never missed.
  return xrt_check_channel(channel) && atomic_load(&channel_in(channel)->closed);
}

bool xrtChannelIsDrained(xchannel* channel) {
  // In this order: once it is closed, the count can only fall.
  return xrtChannelIsClosed(channel) && xrtChannelCount(channel) == 0;
}

bool xrtChannelSetName(xchannel* channel, const char* name) {
  if (!xrt_check_channel(channel)) return false;
  store_release(&channel_in(channel)->name, name);
  return true;
}

const char* xrtChannelName(xchannel* channel) {
  return xrt_check_channel(channel) ? channel_name(channel_in(channel)) : NULL;
}
