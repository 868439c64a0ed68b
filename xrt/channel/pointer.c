// Sending and receiving pointers on a thread.

#include "xrt/channel/internal/pointer.h"

XRT_INLINE xwaitresult send_on_thread(xchannel* channel, void* item, xrt_limit limit) {
  return send_pointer(channel, item, limit, thread_caller(NULL));
}

XRT_INLINE xwaitresult recv_on_thread(xchannel* channel, void** out, xrt_limit limit) {
  return recv_pointer(channel, out, limit, thread_caller(NULL));
}

static xchannelresult try_result(xwaitresult result, xchannelresult not_now) {
  if (result == XWAIT_OK) return XCHANNEL_OK;
  if (result == XWAIT_TIMEOUT) return not_now;
  return result == XWAIT_CLOSED ? XCHANNEL_CLOSED : XCHANNEL_ERROR;
}

xchannelresult xrtChannelTrySend(xchannel* channel, void* item) {
  return try_result(send_on_thread(channel, item, XRT_LIMIT_TRY), XCHANNEL_FULL);
}

xchannelresult xrtChannelTryRecv(xchannel* channel, void** out) {
  xwaitresult result = recv_on_thread(channel, out, XRT_LIMIT_TRY);
  if (result == XWAIT_TIMEOUT) *out = NULL;
  return try_result(result, XCHANNEL_EMPTY);
}

xwaitresult xrtChannelSend(xchannel* channel, void* item) {
  return send_on_thread(channel, item, XRT_LIMIT_NONE);
}

xwaitresult xrtChannelSendFor(xchannel* channel, void* item, int64_t milliseconds) {
  return send_on_thread(channel, item, limit_for(milliseconds));
}

xwaitresult xrtChannelSendUntil(xchannel* channel, void* item, xdeadline deadline) {
  return send_on_thread(channel, item, limit_until(deadline));
}

xwaitresult xrtChannelRecv(xchannel* channel, void** out) {
  return recv_on_thread(channel, out, XRT_LIMIT_NONE);
}

xwaitresult xrtChannelRecvFor(xchannel* channel, void** out, int64_t milliseconds) {
  return recv_on_thread(channel, out, limit_for(milliseconds));
}

xwaitresult xrtChannelRecvUntil(xchannel* channel, void** out, xdeadline deadline) {
  return recv_on_thread(channel, out, limit_until(deadline));
}
