#include "xrt/channel/cancel.h"

#include "xrt/cancel/internal/token.h"
#include "xrt/channel/internal/pointer.h"

xwaitresult xrtChannelSendCancel(xchannel* channel, void* item, xcancel* token) {
  return send_pointer(channel, item, XRT_LIMIT_NONE, thread_with(token));
}

xwaitresult xrtChannelSendForCancel(xchannel* channel, void* item, int64_t milliseconds,
                                    xcancel* token) {
  return send_pointer(channel, item, limit_for(milliseconds), thread_with(token));
}

xwaitresult xrtChannelSendUntilCancel(xchannel* channel, void* item, xdeadline deadline,
                                      xcancel* token) {
  return send_pointer(channel, item, limit_until(deadline), thread_with(token));
}

xwaitresult xrtChannelRecvCancel(xchannel* channel, void** out, xcancel* token) {
  return recv_pointer(channel, out, XRT_LIMIT_NONE, thread_with(token));
}

xwaitresult xrtChannelRecvForCancel(xchannel* channel, void** out, int64_t milliseconds,
                                    xcancel* token) {
  return recv_pointer(channel, out, limit_for(milliseconds), thread_with(token));
}

xwaitresult xrtChannelRecvUntilCancel(xchannel* channel, void** out, xdeadline deadline,
                                      xcancel* token) {
  return recv_pointer(channel, out, limit_until(deadline), thread_with(token));
}
