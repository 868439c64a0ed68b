// Moving many items under one lock, at any item size.
//
// `items` and `out` are arrays, and are checked as in xrt/channel/value.h. `*done` always says how
// many items moved; a null `done` is XERR_ARGUMENT, and an array whose size overflows is
// XERR_RANGE.

#ifndef XRT_CHANNEL_BATCH_H_
#define XRT_CHANNEL_BATCH_H_

#include "xrt/channel/value.h"

#define XRT_FEATURE_CHANNEL_BATCH 1

#ifdef __cplusplus
extern "C" {
#endif

// Blocks the thread until all `count` items have been sent, in order (XWAIT_OK). After any other
// result the first `*done` have gone and the caller still has the rest. Other senders' items may
// come in between when it has to wait.
xwaitresult xrtChannelSendMany(xchannel* channel, const void* items, size_t count, size_t* done,
                               xdeadline deadline, xcancel* token);

// Blocks the thread until there is an item, and takes as many as there are, up to `max`. XWAIT_OK
// means at least one; XWAIT_CLOSED zeroes `out`. A `max` of 0 is XERR_ARGUMENT.
xwaitresult xrtChannelRecvMany(xchannel* channel, void* out, size_t max, size_t* done,
                               xdeadline deadline, xcancel* token);

#ifdef __cplusplus
}
#endif

#endif  // XRT_CHANNEL_BATCH_H_
