// Select for threads. xrt/select/case.h has the rules, the results and the errors.

#ifndef XRT_SELECT_SELECT_H_
#define XRT_SELECT_SELECT_H_

#include "xrt/event/event.h"
#include "xrt/select/case.h"

#define XRT_FEATURE_CHANNEL_SELECT 1

#ifdef __cplusplus
extern "C" {
#endif

// Commits a ready case without waiting. XWAIT_TIMEOUT means that at one instant none was ready.
xchannelselectresult xrtChannelSelectTry(const xchannelcase* cases, size_t count);

// Blocks the thread until it has committed a case, or the time is up.
xchannelselectresult xrtChannelSelect(const xchannelcase* cases, size_t count);
xchannelselectresult xrtChannelSelectFor(const xchannelcase* cases, size_t count,
                                         int64_t milliseconds);
xchannelselectresult xrtChannelSelectUntil(const xchannelcase* cases, size_t count,
                                           xdeadline deadline);

// A case, for any select, that does what xrtEventWait() does: if chosen, it takes the signal of an
// auto-reset event. The select fails for a bad event as that call would.
xchannelcase xrtChannelCaseEvent(xevent* event);

#ifdef __cplusplus
}
#endif

#endif  // XRT_SELECT_SELECT_H_
