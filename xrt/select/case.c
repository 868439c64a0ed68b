#include "xrt/select/case.h"

xchannelcase xrtChannelCaseSend(xchannel* channel, void* item) {
  return (xchannelcase){.Channel = channel, .Operation = XCHANNEL_OP_SEND, .Value = item};
}

xchannelcase xrtChannelCaseRecv(xchannel* channel, void** out) {
  return (xchannelcase){.Channel = channel, .Operation = XCHANNEL_OP_RECV, .Output = out};
}

xchannelcase xrtChannelCaseNone(void) { return (xchannelcase){.Operation = XCHANNEL_OP_NONE}; }
