// Sending and receiving pointers on a thread.

#include "xrt/channel/internal/pointer.h"

static XRT_NOINLINE xwaitresult move_checked(xrt_channel* channel, void* operand, xrt_limit limit,
                                             xrt_caller caller, xrt_direction direction,
                                             bool is_locked) {
  xrt_wait_frame frame;
  frame.pointer = operand;
  xrt_transfer transfer = {direction, (char*)&frame.pointer, sizeof operand, 1, 0};
  xwaitresult result = xrt_channel_transfer(channel, &transfer, limit, caller, &frame, is_locked);
  if (direction == XRT_RECV && outcome_is_from_node(result)) *(void**)operand = frame.pointer;
  return result;
}

XRT_NOINLINE xwaitresult xrt_pointer_move(xchannel* storage, void* operand, xrt_limit limit,
                                          xrt_caller caller, xrt_direction direction) {
  if (!xrt_check_pointer_channel(storage) || !limit_check(limit) ||
      (direction == XRT_RECV &&
       !(xrt_check_pointer_output(operand) && xrt_check_apart(storage, operand, sizeof operand)))) {
    return XWAIT_ERROR;
  }
  return move_checked(channel_in(storage), operand, limit, caller, direction, false);
}

XRT_NOINLINE xwaitresult xrt_pointer_unlock_and_move(xrt_channel* channel, void* operand,
                                                     xrt_limit limit, xrt_caller caller,
                                                     xrt_direction direction, xrt_lock* lock) {
  lock_release(lock);
  return move_checked(channel, operand, limit, caller, direction, false);
}

XRT_NOINLINE bool xrt_pointer_meet_slot(xrt_channel* channel, xrt_direction direction, void* own) {
  xrt_side* side = side_of(channel, direction);
  size_t moved = load_relaxed(&side->moved);
  if (!ring_suffices(channel, direction) || moved == ring_limit(channel, direction)) return false;
  memcpy(direction == XRT_SEND ? channel->ring : own, direction == XRT_SEND ? own : channel->ring,
         sizeof own);
  store_relaxed(&side->limit, moved + 1);
  ring_publish(side, moved + 1, false);
  xrt_channel_unlock(channel);
  return true;
}

static XRT_NOINLINE xwaitresult meet(xrt_channel* channel, void* operand, xrt_limit limit,
                                     xrt_caller caller, xrt_direction direction) {
  void* item = operand;
  void* own = direction == XRT_SEND ? &item : operand;
  xrt_channel_lock(channel);
  if (meet_peer(channel, direction, own, waiter_wake) ||
      (channel->capacity && !channel->hub.streaming &&
       xrt_pointer_meet_slot(channel, direction, own)))
    return XWAIT_OK;
  return move_checked(channel, operand, limit, caller, direction, true);
}

XRT_INLINE xwaitresult meet_receiver(xrt_channel* channel, void* item, xrt_limit limit,
                                     xrt_caller caller) {
  return meet(channel, item, limit, caller, XRT_SEND);
}

XRT_INLINE xwaitresult meet_sender(xrt_channel* channel, void* out, xrt_limit limit,
                                   xrt_caller caller) {
  return meet(channel, out, limit, caller, XRT_RECV);
}

XRT_NOINLINE xwaitresult xrt_channel_send(xchannel* storage, void* item, xrt_limit limit,
                                          xrt_caller caller) {
  return pointer_move(storage, item, limit, caller, XRT_SEND, meet_receiver);
}

XRT_NOINLINE xwaitresult xrt_channel_recv(xchannel* storage, void** out, xrt_limit limit,
                                          xrt_caller caller) {
  return pointer_move(storage, out, limit, caller, XRT_RECV, meet_sender);
}

static xchannelresult try_result(xwaitresult result, xchannelresult not_now) {
  if (result == XWAIT_OK) return XCHANNEL_OK;
  if (result == XWAIT_TIMEOUT) return not_now;
  return result == XWAIT_CLOSED ? XCHANNEL_CLOSED : XCHANNEL_ERROR;
}

xchannelresult xrtChannelTrySend(xchannel* channel, void* item) {
  return try_result(xrt_channel_send(channel, item, XRT_LIMIT_TRY, thread_caller(NULL)),
                    XCHANNEL_FULL);
}

xchannelresult xrtChannelTryRecv(xchannel* channel, void** out) {
  xwaitresult result = xrt_channel_recv(channel, out, XRT_LIMIT_TRY, thread_caller(NULL));
  if (result == XWAIT_TIMEOUT) *out = NULL;
  return try_result(result, XCHANNEL_EMPTY);
}

xwaitresult xrtChannelSend(xchannel* channel, void* item) {
  return xrt_channel_send(channel, item, XRT_LIMIT_NONE, thread_caller(NULL));
}

xwaitresult xrtChannelSendFor(xchannel* channel, void* item, int64_t milliseconds) {
  return xrt_channel_send(channel, item, limit_for(milliseconds), thread_caller(NULL));
}

xwaitresult xrtChannelSendUntil(xchannel* channel, void* item, xdeadline deadline) {
  return xrt_channel_send(channel, item, limit_until(deadline), thread_caller(NULL));
}

xwaitresult xrtChannelRecv(xchannel* channel, void** out) {
  return xrt_channel_recv(channel, out, XRT_LIMIT_NONE, thread_caller(NULL));
}

xwaitresult xrtChannelRecvFor(xchannel* channel, void** out, int64_t milliseconds) {
  return xrt_channel_recv(channel, out, limit_for(milliseconds), thread_caller(NULL));
}

xwaitresult xrtChannelRecvUntil(xchannel* channel, void** out, xdeadline deadline) {
  return xrt_channel_recv(channel, out, limit_until(deadline), thread_caller(NULL));
}
