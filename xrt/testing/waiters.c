// The tests' one look inside a channel, so that they can wait until a call has registered.

#include "xrt/channel/internal/channel.h"

size_t xrt_testing_waiters(xchannel* storage);

size_t xrt_testing_waiters(xchannel* storage) {
  xrt_channel* channel = channel_in(storage);
  xrt_channel_lock(channel);
  size_t count = channel->registered;
  xrt_channel_unlock(channel);
  return count;
}
