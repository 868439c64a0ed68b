#include "xrt/channel/internal/channel.h"

void xrt_channel_lock(xrt_channel* channel) {
  lock_acquire(lock_at(channel, channel->first_lock));
  if (channel->second_lock) lock_acquire(lock_at(channel, channel->second_lock));
}

// The first lock goes last: until then it keeps the channel from being freed.
void xrt_channel_unlock(xrt_channel* channel) {
  if (channel->second_lock) lock_release(lock_at(channel, channel->second_lock));
  lock_release(lock_at(channel, channel->first_lock));
}

void xrt_channel_unlock_and_wake(xrt_channel* channel, xrt_wakes wakes) {
  xrt_channel_unlock(channel);
  if (wakes.first) xrt_wakes_deliver(wakes);
}
