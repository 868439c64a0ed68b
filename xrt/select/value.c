#include "xrt/select/value.h"

xchannelcase xrtChannelCaseSendValue(xchannel* channel, const void* value) {
  return (xchannelcase){
      .Channel = channel, .Operation = XCHANNEL_OP_SEND_VALUE, .Value = (void*)value};
}

xchannelcase xrtChannelCaseRecvValue(xchannel* channel, void* out) {
  return (xchannelcase){.Channel = channel, .Operation = XCHANNEL_OP_RECV_VALUE, .Value = out};
}
