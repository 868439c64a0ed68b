// Select in a coroutine. xrt/select/case.h has the rules, the results and the errors.

#ifndef XRT_COSCHED_SELECT_H_
#define XRT_COSCHED_SELECT_H_

#include "xrt/cosched/channel.h"
#include "xrt/select/case.h"

#ifdef __cplusplus
extern "C" {
#endif

// Suspends the coroutine until it has committed a case, it is cancelled, or the time is up. Outside
// a coroutine it fails with XERR_STATE.
xchannelselectresult xrtChannelSelectAwait(const xchannelcase* cases, size_t count);
xchannelselectresult xrtChannelSelectAwaitFor(const xchannelcase* cases, size_t count,
                                              int64_t milliseconds);
xchannelselectresult xrtChannelSelectAwaitUntil(const xchannelcase* cases, size_t count,
                                                xdeadline deadline);

#ifdef __cplusplus
}
#endif

#endif  // XRT_COSCHED_SELECT_H_
