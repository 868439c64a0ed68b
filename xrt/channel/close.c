#include "xrt/channel/internal/check.h"
#include "xrt/channel/internal/flavour.h"

XRT_COLD void xrtChannelClose(xchannel* channel) {
  if (!xrt_check_channel(channel)) return;
  xrt_channel* self = channel_in(channel);
  if (self->unsubscribe) self->unsubscribe(channel, false);
  xrt_wakes wakes = {0};
  xrt_channel_lock(self);
  xrt_channel_close_locked(self, &wakes);
  xrt_channel_unlock_and_wake(self, wakes);
}
