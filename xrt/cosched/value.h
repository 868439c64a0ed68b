// Sending and receiving values of any size in a coroutine: the calls of xrt/channel/value.h, which
// suspend as those of xrt/cosched/channel.h do.

#ifndef XRT_COSCHED_VALUE_H_
#define XRT_COSCHED_VALUE_H_

#include "xrt/channel/value.h"
#include "xrt/cosched/cosched.h"

#define XRT_FEATURE_CHANNEL_VALUE_COROUTINE 1

#ifdef __cplusplus
extern "C" {
#endif

// xrtChannelSendValue() for a coroutine.
xwaitresult xrtChannelSendValueAwait(xchannel* channel, const void* value, xdeadline deadline);

// xrtChannelRecvValue() for a coroutine.
xwaitresult xrtChannelRecvValueAwait(xchannel* channel, void* out, xdeadline deadline);

#ifdef __cplusplus
}
#endif

#endif  // XRT_COSCHED_VALUE_H_
