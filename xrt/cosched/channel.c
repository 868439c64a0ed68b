#include "xrt/cosched/channel.h"

#include "xrt/channel/internal/pointer.h"
#include "xrt/cosched/internal/await.h"

// With a narrow channel locked, open, and nothing to move: the steps of a blocked transfer, inline.
// One body serves both directions, so that a coroutine resumes into the very return address that
// its peer left on the processor's prediction stack.
static XRT_NOINLINE xwaitresult await_peer(xrt_channel* channel, void* operand, xrt_limit limit,
                                           xrt_direction direction) {
  xrt_waiter* waiter = &xrt_self.coroutine->waiter;
  void* item = operand;
  xrt_transfer transfer = {direction, direction == XRT_SEND ? (char*)&item : operand, sizeof item,
                           1, 0};
  xrt_node node;
  return channel_wait(channel, &transfer, limit, waiter, &node);
}

XRT_INLINE xwaitresult meet(xrt_channel* channel, void* operand, xrt_limit limit,
                            xrt_direction direction) {
  xrt_lock* lock = &channel->hub.lock;
  void* item = operand;
  void* own = direction == XRT_SEND ? &item : operand;
  lock_acquire(lock);
  if (meet_peer(channel, direction, own, waiter_wake)) return XWAIT_OK;
  if (unlikely(channel->capacity) && xrt_pointer_meet_slot(channel, direction, own))
    return XWAIT_OK;
  if (unlikely(load_relaxed(&channel->hub.closed) ||
               (channel->capacity && looks_ready(channel, direction)))) {
    return xrt_pointer_unlock_and_move(channel, operand, limit, coroutine_caller(), direction,
                                       lock);
  }
  return await_peer(channel, operand, limit, direction);
}

static XRT_NOINLINE xwaitresult meet_receiver(xrt_channel* channel, void* item, xrt_limit limit,
                                              xrt_caller caller) {
  (void)caller;
  return meet(channel, item, limit, XRT_SEND);
}

static XRT_NOINLINE xwaitresult meet_sender(xrt_channel* channel, void* out, xrt_limit limit,
                                            xrt_caller caller) {
  (void)caller;
  return meet(channel, out, limit, XRT_RECV);
}

XRT_INLINE xwaitresult await_send(xchannel* channel, void* item, xrt_limit limit) {
  if (unlikely(!xrt_self.coroutine)) return xrt_fail_outside_coroutine();
  return pointer_move(channel, item, limit, coroutine_caller(), XRT_SEND, meet_receiver);
}

XRT_INLINE xwaitresult await_recv(xchannel* channel, void** out, xrt_limit limit) {
  if (unlikely(!xrt_self.coroutine)) return xrt_fail_outside_coroutine();
  return pointer_move(channel, out, limit, coroutine_caller(), XRT_RECV, meet_sender);
}

xwaitresult xrtChannelSendAwait(xchannel* channel, void* item) {
  return await_send(channel, item, XRT_LIMIT_NONE);
}

xwaitresult xrtChannelSendAwaitFor(xchannel* channel, void* item, int64_t milliseconds) {
  return await_send(channel, item, limit_for(milliseconds));
}

xwaitresult xrtChannelSendAwaitUntil(xchannel* channel, void* item, xdeadline deadline) {
  return await_send(channel, item, limit_until(deadline));
}

xwaitresult xrtChannelRecvAwait(xchannel* channel, void** out) {
  return await_recv(channel, out, XRT_LIMIT_NONE);
}

xwaitresult xrtChannelRecvAwaitFor(xchannel* channel, void** out, int64_t milliseconds) {
  return await_recv(channel, out, limit_for(milliseconds));
}

xwaitresult xrtChannelRecvAwaitUntil(xchannel* channel, void** out, xdeadline deadline) {
  return await_recv(channel, out, limit_until(deadline));
}
