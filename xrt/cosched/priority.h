// A select for coroutines in which order counts.

#ifndef XRT_COSCHED_PRIORITY_H_
#define XRT_COSCHED_PRIORITY_H_

#include "xrt/cosched/select.h"

#define XRT_FEATURE_CHANNEL_SELECT_PRIORITY_COROUTINE 1

#ifdef __cplusplus
extern "C" {
#endif

// As xrtChannelSelectAwaitUntil(), except that the first ready case in the array wins: a case
// commits only at an instant when none before it is ready. So a busy early case starves later ones.
// For a case that is no channel's the promise is weaker: if it has been ready since the call began,
// no later case is chosen.
xchannelselectresult xrtChannelSelectPriorityAwait(const xchannelcase* cases, size_t count,
                                                   xdeadline deadline);

#ifdef __cplusplus
}
#endif

#endif  // XRT_COSCHED_PRIORITY_H_
