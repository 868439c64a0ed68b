// Closing and reopening a channel.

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

XRT_COLD bool xrtChannelReset(xchannel* channel) {
  if (!xrt_check_channel(channel)) return false;
  xrt_channel* self = channel_in(channel);
  xrt_channel_lock(self);
  bool idle = self->registered == 0 && channel_count(self) == 0;
  if (idle) atomic_store(&self->closed, false);  // Ordered as a close is.
  xrt_channel_unlock(self);
  return idle || fail(XERR_AGAIN, "the channel holds a value or has a waiter");
}
