// Batches in a coroutine: the calls of xrt/channel/batch.h, which suspend as those of
// xrt/cosched/channel.h do.

#ifndef XRT_COSCHED_BATCH_H_
#define XRT_COSCHED_BATCH_H_

#include "xrt/cosched/value.h"

#define XRT_FEATURE_CHANNEL_BATCH_COROUTINE 1

#ifdef __cplusplus
extern "C" {
#endif

// xrtChannelSendMany() for a coroutine.
xwaitresult xrtChannelSendManyAwait(xchannel* channel, const void* items, size_t count,
                                    size_t* done, xdeadline deadline);

// xrtChannelRecvMany() for a coroutine.
xwaitresult xrtChannelRecvManyAwait(xchannel* channel, void* out, size_t max, size_t* done,
                                    xdeadline deadline);

#ifdef __cplusplus
}
#endif

#endif  // XRT_COSCHED_BATCH_H_
