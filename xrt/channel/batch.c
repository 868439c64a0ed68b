#include "xrt/channel/batch.h"

#include "xrt/cancel/internal/token.h"
#include "xrt/channel/internal/items.h"

xwaitresult xrtChannelSendMany(xchannel* channel, const void* items, size_t count, size_t* done,
                               xdeadline deadline, xcancel* token) {
  return xrt_channel_move_many(channel, XRT_SEND, items, count, done, deadline,
                               blocking_caller_with(token, deadline));
}

xwaitresult xrtChannelRecvMany(xchannel* channel, void* out, size_t max, size_t* done,
                               xdeadline deadline, xcancel* token) {
  return xrt_channel_move_many(channel, XRT_RECV, out, max, done, deadline,
                               blocking_caller_with(token, deadline));
}
