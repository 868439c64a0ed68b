#include "xrt/cosched/batch.h"

#include "xrt/channel/internal/items.h"
#include "xrt/cosched/internal/await.h"

static xwaitresult await_many(xchannel* channel, xrt_direction direction, const void* items,
                              size_t count, size_t* done, xdeadline deadline) {
  if (done) *done = 0;
  if (!begin_await(limit_until(deadline))) return XWAIT_ERROR;
  return xrt_channel_move_many(channel, direction, items, count, done, deadline,
                               coroutine_caller());
}

xwaitresult xrtChannelSendManyAwait(xchannel* channel, const void* items, size_t count,
                                    size_t* done, xdeadline deadline) {
  return await_many(channel, XRT_SEND, items, count, done, deadline);
}

xwaitresult xrtChannelRecvManyAwait(xchannel* channel, void* out, size_t max, size_t* done,
                                    xdeadline deadline) {
  return await_many(channel, XRT_RECV, out, max, done, deadline);
}
