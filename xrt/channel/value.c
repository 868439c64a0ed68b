#include "xrt/channel/value.h"

#include "xrt/cancel/internal/token.h"
#include "xrt/channel/internal/create.h"
#include "xrt/channel/internal/items.h"

bool xrtChannelInitSized(xchannel* channel, size_t item_size, size_t capacity) {
  return check_item_size(item_size) && xrt_channel_init(channel, item_size, capacity);
}

xchannel* xrtChannelCreateSized(size_t item_size, size_t capacity) {
  return check_item_size(item_size) ? xrt_channel_create(item_size, capacity, sizeof(xchannel))
                                    : NULL;
}

size_t xrtChannelItemSize(xchannel* channel) {
  return xrt_check_channel(channel) ? channel_in(channel)->item_size : 0;
}

xwaitresult xrtChannelSendValue(xchannel* channel, const void* value, xdeadline deadline,
                                xcancel* token) {
  return xrt_channel_move_value(channel, XRT_SEND, value, deadline,
                                blocking_caller_with(token, deadline));
}

xwaitresult xrtChannelRecvValue(xchannel* channel, void* out, xdeadline deadline, xcancel* token) {
  return xrt_channel_move_value(channel, XRT_RECV, out, deadline,
                                blocking_caller_with(token, deadline));
}
