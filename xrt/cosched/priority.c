#include "xrt/cosched/priority.h"

#include "xrt/cosched/internal/await.h"
#include "xrt/select/internal/engine.h"
#include "xrt/select/internal/ordered.h"

xchannelselectresult xrtChannelSelectPriorityAwait(const xchannelcase* cases, size_t count,
                                                   xdeadline deadline) {
  if (!begin_await(limit_until(deadline))) return XRT_SELECT_FAILED;
  return xrt_select((xrt_cases){cases, count}, limit_until(deadline), coroutine_waiter(),
                    &xrt_ordered);
}
