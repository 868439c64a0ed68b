// A select for threads in which order counts.

#ifndef XRT_SELECT_PRIORITY_H_
#define XRT_SELECT_PRIORITY_H_

#include "xrt/cancel/cancel.h"
#include "xrt/select/select.h"

#define XRT_FEATURE_CHANNEL_SELECT_PRIORITY 1

#ifdef __cplusplus
extern "C" {
#endif

// As xrtChannelSelectUntilCancel(), except that the first ready case in the array wins: a case
// commits only at an instant when none before it is ready. So a busy early case starves later ones.
// For a case that is no channel's the promise is weaker: if it has been ready since the call began,
// no later case is chosen.
xchannelselectresult xrtChannelSelectPriority(const xchannelcase* cases, size_t count,
                                              xdeadline deadline, xcancel* token);

#ifdef __cplusplus
}
#endif

#endif  // XRT_SELECT_PRIORITY_H_
