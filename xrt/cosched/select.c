#include "xrt/cosched/select.h"

#include "xrt/cosched/internal/await.h"
#include "xrt/select/internal/engine.h"

XRT_INLINE xchannelselectresult await_select(const xchannelcase* cases, size_t count,
                                             xrt_limit limit) {
  if (!begin_await(limit)) return XRT_SELECT_FAILED;
  return xrt_select((xrt_cases){cases, count}, limit, coroutine_waiter(), &xrt_fair);
}

xchannelselectresult xrtChannelSelectAwait(const xchannelcase* cases, size_t count) {
  return await_select(cases, count, XRT_LIMIT_NONE);
}

xchannelselectresult xrtChannelSelectAwaitFor(const xchannelcase* cases, size_t count,
                                              int64_t milliseconds) {
  return await_select(cases, count, limit_for(milliseconds));
}

xchannelselectresult xrtChannelSelectAwaitUntil(const xchannelcase* cases, size_t count,
                                                xdeadline deadline) {
  return await_select(cases, count, limit_until(deadline));
}
