// Sending and receiving that a token can cancel.
//
// Each call is its namesake in xrt/channel/channel.h with one more result, XWAIT_CANCELLED, after
// which nothing has moved. A ready or closed channel beats a cancelled token, so a loop over a busy
// channel tests xrtCancelRequested() itself, and XWAIT_CLOSED does not mean "not cancelled".
//
// A null token is never cancelled. The token is watched only while the call is blocked, and may be
// freed as soon as it returns. Nothing is allocated.

#ifndef XRT_CHANNEL_CANCEL_H_
#define XRT_CHANNEL_CANCEL_H_

#include "xrt/cancel/cancel.h"
#include "xrt/channel/channel.h"

#define XRT_FEATURE_CHANNEL_CANCEL 1

#ifdef __cplusplus
extern "C" {
#endif

// xrtChannelSend(), until `token` is cancelled.
xwaitresult xrtChannelSendCancel(xchannel* channel, void* item, xcancel* token);
xwaitresult xrtChannelSendForCancel(xchannel* channel, void* item, int64_t milliseconds,
                                    xcancel* token);
xwaitresult xrtChannelSendUntilCancel(xchannel* channel, void* item, xdeadline deadline,
                                      xcancel* token);

// xrtChannelRecv(), until `token` is cancelled.
xwaitresult xrtChannelRecvCancel(xchannel* channel, void** out, xcancel* token);
xwaitresult xrtChannelRecvForCancel(xchannel* channel, void** out, int64_t milliseconds,
                                    xcancel* token);
xwaitresult xrtChannelRecvUntilCancel(xchannel* channel, void** out, xdeadline deadline,
                                      xcancel* token);

#ifdef __cplusplus
}
#endif

#endif  // XRT_CHANNEL_CANCEL_H_
