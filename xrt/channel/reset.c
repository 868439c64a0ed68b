#include "xrt/channel/internal/check.h"
#include "xrt/channel/internal/flavour.h"

bool xrtChannelReset(xchannel* channel) {
  if (!xrt_check_channel(channel)) return false;
  xrt_channel* self = channel_in(channel);
  xrt_channel_lock(self);
  bool idle = self->registered == 0 && channel_count(self) == 0;
  if (idle) atomic_store(&self->closed, false);  // Ordered as a close is.
  xrt_channel_unlock(self);
  return idle || fail(XERR_AGAIN, "the channel holds a value or has a waiter");
}
