#include "xrt/cosched/channel.h"

#include "xrt/channel/internal/pointer.h"
#include "xrt/cosched/internal/await.h"

XRT_INLINE xwaitresult await_send(xchannel* channel, void* item, xrt_limit limit) {
  if (unlikely(!xrt_self.coroutine)) return xrt_fail_outside_coroutine();
  return send_pointer(channel, item, limit, coroutine_caller());
}

XRT_INLINE xwaitresult await_recv(xchannel* channel, void** out, xrt_limit limit) {
  if (unlikely(!xrt_self.coroutine)) return xrt_fail_outside_coroutine();
  return recv_pointer(channel, out, limit, coroutine_caller());
}

xwaitresult xrtChannelSendAwait(xchannel* channel, void* item) {
  return await_send(channel, item, XRT_LIMIT_NONE);
}

xwaitresult xrtChannelSendAwaitFor(xchannel* channel, void* item, int64_t milliseconds) {
  return await_send(channel, item, limit_for(milliseconds));
}

xwaitresult xrtChannelSendAwaitUntil(xchannel* channel, void* item, xdeadline deadline) {
  return await_send(channel, item, limit_until(deadline));
}

xwaitresult xrtChannelRecvAwait(xchannel* channel, void** out) {
  return await_recv(channel, out, XRT_LIMIT_NONE);
}

xwaitresult xrtChannelRecvAwaitFor(xchannel* channel, void** out, int64_t milliseconds) {
  return await_recv(channel, out, limit_for(milliseconds));
}

xwaitresult xrtChannelRecvAwaitUntil(xchannel* channel, void** out, xdeadline deadline) {
  return await_recv(channel, out, limit_until(deadline));
}
