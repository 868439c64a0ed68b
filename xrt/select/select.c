#include "xrt/select/select.h"

#include "xrt/select/internal/thread.h"

static xchannelselectresult select_fairly(const xchannelcase* cases, size_t count,
                                          xrt_limit limit) {
  return xrt_select_on_thread((xrt_cases){cases, count}, limit, NULL, &xrt_fair);
}

xchannelselectresult xrtChannelSelectTry(const xchannelcase* cases, size_t count) {
  return select_fairly(cases, count, XRT_LIMIT_TRY);
}

xchannelselectresult xrtChannelSelect(const xchannelcase* cases, size_t count) {
  return select_fairly(cases, count, XRT_LIMIT_NONE);
}

xchannelselectresult xrtChannelSelectFor(const xchannelcase* cases, size_t count,
                                         int64_t milliseconds) {
  return select_fairly(cases, count, limit_for(milliseconds));
}

xchannelselectresult xrtChannelSelectUntil(const xchannelcase* cases, size_t count,
                                           xdeadline deadline) {
  return select_fairly(cases, count, limit_until(deadline));
}
