#include "xrt/cosched/value.h"

#include "xrt/channel/internal/items.h"
#include "xrt/cosched/internal/await.h"

xwaitresult xrtChannelSendValueAwait(xchannel* channel, const void* value, xdeadline deadline) {
  if (!begin_await(limit_until(deadline))) return XWAIT_ERROR;
  return xrt_channel_move_value(channel, XRT_SEND, value, deadline, coroutine_caller());
}

xwaitresult xrtChannelRecvValueAwait(xchannel* channel, void* out, xdeadline deadline) {
  if (!begin_await(limit_until(deadline))) return XWAIT_ERROR;
  return xrt_channel_move_value(channel, XRT_RECV, out, deadline, coroutine_caller());
}
