// Select cases for channels of any item size. They work in every select, beside pointer cases.

#ifndef XRT_SELECT_VALUE_H_
#define XRT_SELECT_VALUE_H_

#include "xrt/select/case.h"

#define XRT_FEATURE_CHANNEL_SELECT_VALUE 1

#ifdef __cplusplus
extern "C" {
#endif

// A case that does what xrtChannelSendValue() does. `*value` is read only if the case is chosen.
xchannelcase xrtChannelCaseSendValue(xchannel* channel, const void* value);

// A case that does what xrtChannelRecvValue() does: `out` needs no alignment, and may be null.
xchannelcase xrtChannelCaseRecvValue(xchannel* channel, void* out);

#ifdef __cplusplus
}
#endif

#endif  // XRT_SELECT_VALUE_H_
