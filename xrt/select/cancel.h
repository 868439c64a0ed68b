// A select for threads that a token can cancel. The token works as in xrt/channel/cancel.h: NULL is
// never cancelled, a ready case beats it, and it may be freed as soon as the call returns.

#ifndef XRT_SELECT_CANCEL_H_
#define XRT_SELECT_CANCEL_H_

#include "xrt/cancel/cancel.h"
#include "xrt/select/select.h"

#define XRT_FEATURE_CHANNEL_SELECT_CANCEL 1

#ifdef __cplusplus
extern "C" {
#endif

// xrtChannelSelect(), until `token` is cancelled (XWAIT_CANCELLED).
xchannelselectresult xrtChannelSelectCancel(const xchannelcase* cases, size_t count,
                                            xcancel* token);
xchannelselectresult xrtChannelSelectForCancel(const xchannelcase* cases, size_t count,
                                               int64_t milliseconds, xcancel* token);
xchannelselectresult xrtChannelSelectUntilCancel(const xchannelcase* cases, size_t count,
                                                 xdeadline deadline, xcancel* token);

#ifdef __cplusplus
}
#endif

#endif  // XRT_SELECT_CANCEL_H_
