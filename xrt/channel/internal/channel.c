#include "xrt/channel/internal/channel.h"

void xrt_channel_lock(xrt_channel* channel) {
  lock_acquire(channel->first_lock);
  if (channel->second_lock) lock_acquire(channel->second_lock);
}

// The first lock goes last: until then it keeps the channel from being freed.
void xrt_channel_unlock(xrt_channel* channel) {
  if (channel->second_lock) lock_release(channel->second_lock);
  lock_release(channel->first_lock);
}
