// Sending and receiving in a coroutine.
//
// Each call is its namesake in xrt/channel/channel.h, except that it suspends the coroutine and not
// its thread, and answers to the coroutine's token with XWAIT_CANCELLED. It neither ends on an
// xrtCoWake() nor uses up the permit. Outside a coroutine it fails with XERR_STATE.

#ifndef XRT_COSCHED_CHANNEL_H_
#define XRT_COSCHED_CHANNEL_H_

#include "xrt/channel/channel.h"
#include "xrt/cosched/cosched.h"

#define XRT_FEATURE_CHANNEL_COROUTINE 1

#ifdef __cplusplus
extern "C" {
#endif

// xrtChannelSend() for a coroutine.
xwaitresult xrtChannelSendAwait(xchannel* channel, void* item);
xwaitresult xrtChannelSendAwaitFor(xchannel* channel, void* item, int64_t milliseconds);
xwaitresult xrtChannelSendAwaitUntil(xchannel* channel, void* item, xdeadline deadline);

// xrtChannelRecv() for a coroutine.
xwaitresult xrtChannelRecvAwait(xchannel* channel, void** out);
xwaitresult xrtChannelRecvAwaitFor(xchannel* channel, void** out, int64_t milliseconds);
xwaitresult xrtChannelRecvAwaitUntil(xchannel* channel, void** out, xdeadline deadline);

#ifdef __cplusplus
}
#endif

#endif  // XRT_COSCHED_CHANNEL_H_
