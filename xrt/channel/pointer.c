// Sending and receiving pointers.

#include "xrt/channel/internal/transfer.h"

// The common case: one uncontended lock, and no call.
XRT_INLINE bool move_quickly(xrt_channel* channel, xrt_direction direction, void** pointer) {
  xrt_lock* lock = &side_of(channel, direction)->lock;
  if (channel->capacity == 0 || unlikely(!lock_try(lock))) return false;
  xrt_transfer transfer = {direction, (char*)pointer, sizeof *pointer, 1, 0};
  bool moved = ring_suffices(channel, direction) && ring_move(channel, &transfer);
  lock_release(lock);
  return moved;
}

// `operand` is the item or the output. One body serves both directions, so that a coroutine resumes
// into the very return address that its peer left on the processor's prediction stack.
static XRT_NOINLINE xwaitresult move_slowly(xrt_channel* channel, void* operand, xrt_limit limit,
                                            xrt_caller caller, xrt_direction direction) {
  xrt_wait_frame frame;
  frame.pointer = operand;
  xrt_transfer transfer = {direction, (char*)&frame.pointer, sizeof operand, 1, 0};
  xwaitresult result = transfer_some(channel, &transfer, limit, caller, &frame);
  if (direction == XRT_RECV && outcome_is_from_node(result)) *(void**)operand = frame.pointer;
  return result;
}

xwaitresult xrt_channel_send(xchannel* storage, void* item, xrt_limit limit, xrt_caller caller) {
  if (!check_pointer_channel(storage) || !limit_check(limit)) return XWAIT_ERROR;
  xrt_channel* channel = channel_in(storage);
  if (move_quickly(channel, XRT_SEND, &item)) return XWAIT_OK;
  return move_slowly(channel, item, limit, caller, XRT_SEND);
}

xwaitresult xrt_channel_recv(xchannel* storage, void** out, xrt_limit limit, xrt_caller caller) {
  if (!check_pointer_channel(storage) || !check_pointer_output(out) ||
      !check_apart(storage, out, sizeof *out) || !limit_check(limit)) {
    return XWAIT_ERROR;
  }
  xrt_channel* channel = channel_in(storage);
  if (move_quickly(channel, XRT_RECV, out)) return XWAIT_OK;
  return move_slowly(channel, out, limit, caller, XRT_RECV);
}

static xchannelresult try_result(xwaitresult result, xchannelresult not_now) {
  if (result == XWAIT_OK) return XCHANNEL_OK;
  if (result == XWAIT_TIMEOUT) return not_now;
  return result == XWAIT_CLOSED ? XCHANNEL_CLOSED : XCHANNEL_ERROR;
}

xchannelresult xrtChannelTrySend(xchannel* channel, void* item) {
  return try_result(xrt_channel_send(channel, item, XRT_LIMIT_TRY, XRT_PLAIN_THREAD),
                    XCHANNEL_FULL);
}

xchannelresult xrtChannelTryRecv(xchannel* channel, void** out) {
  xwaitresult result = xrt_channel_recv(channel, out, XRT_LIMIT_TRY, XRT_PLAIN_THREAD);
  if (result == XWAIT_TIMEOUT) *out = NULL;
  return try_result(result, XCHANNEL_EMPTY);
}

xwaitresult xrtChannelSend(xchannel* channel, void* item) {
  return xrt_channel_send(channel, item, XRT_LIMIT_NONE, XRT_PLAIN_THREAD);
}

xwaitresult xrtChannelSendFor(xchannel* channel, void* item, int64_t milliseconds) {
  return xrt_channel_send(channel, item, limit_for(milliseconds), XRT_PLAIN_THREAD);
}

xwaitresult xrtChannelSendUntil(xchannel* channel, void* item, xdeadline deadline) {
  return xrt_channel_send(channel, item, limit_until(deadline), XRT_PLAIN_THREAD);
}

xwaitresult xrtChannelRecv(xchannel* channel, void** out) {
  return xrt_channel_recv(channel, out, XRT_LIMIT_NONE, XRT_PLAIN_THREAD);
}

xwaitresult xrtChannelRecvFor(xchannel* channel, void** out, int64_t milliseconds) {
  return xrt_channel_recv(channel, out, limit_for(milliseconds), XRT_PLAIN_THREAD);
}

xwaitresult xrtChannelRecvUntil(xchannel* channel, void** out, xdeadline deadline) {
  return xrt_channel_recv(channel, out, limit_until(deadline), XRT_PLAIN_THREAD);
}
