#include "xrt/select/cancel.h"

#include "xrt/cancel/internal/token.h"
#include "xrt/select/internal/thread.h"

static xchannelselectresult select_with(const xchannelcase* cases, size_t count, xrt_limit limit,
                                        xcancel* token) {
  return xrt_select_on_thread((xrt_cases){cases, count}, limit, token_flag(token), &xrt_fair);
}

xchannelselectresult xrtChannelSelectCancel(const xchannelcase* cases, size_t count,
                                            xcancel* token) {
  return select_with(cases, count, XRT_LIMIT_NONE, token);
}

xchannelselectresult xrtChannelSelectForCancel(const xchannelcase* cases, size_t count,
                                               int64_t milliseconds, xcancel* token) {
  return select_with(cases, count, limit_for(milliseconds), token);
}

xchannelselectresult xrtChannelSelectUntilCancel(const xchannelcase* cases, size_t count,
                                                 xdeadline deadline, xcancel* token) {
  return select_with(cases, count, limit_until(deadline), token);
}
