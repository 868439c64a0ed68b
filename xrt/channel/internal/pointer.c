#include "xrt/channel/internal/pointer.h"

XRT_NOINLINE xwaitresult xrt_transfer_pointer(xrt_channel* channel, void* operand, xrt_limit limit,
                                              xrt_caller caller, xrt_direction direction,
                                              bool is_locked) {
  xrt_transfer transfer = pointer_transfer(direction, &operand);
  if (is_ring(channel)) {
    if (is_locked) xrt_channel_unlock(channel);
    return xrt_ring_transfer(channel, &transfer, limit, caller);
  }
  if (!is_locked) xrt_channel_lock(channel);
  return xrt_handoff_transfer(channel, &transfer, limit, caller);
}

XRT_NOINLINE xwaitresult xrt_wait_with_pointer(xrt_channel* channel, void* operand, xrt_limit limit,
                                               xrt_caller caller, xrt_direction direction) {
  xrt_transfer transfer = pointer_transfer(direction, &operand);
  return xrt_handoff_wait(channel, &transfer, limit, caller);
}

XRT_NOINLINE xwaitresult xrt_move_pointer_from_side(xrt_channel* channel, void* operand,
                                                    xrt_limit limit, xrt_caller caller,
                                                    xrt_direction direction) {
  xrt_lock_release(&side_of(channel, direction)->lock);
  return go_on_unlocked(channel, operand, limit, caller, direction);
}

XRT_NOINLINE xwaitresult xrt_release_and_succeed(xrt_lock* lock, xrt_waiter* served) {
  xrt_lock_release(lock);
  if (served) waiter_wake(served);
  return XWAIT_OK;
}

XRT_NOINLINE xwaitresult xrt_check_and_move_pointer(xchannel* storage, void* operand,
                                                    xrt_limit limit, xrt_caller caller,
                                                    xrt_direction direction) {
  if (!xrt_check_pointer_channel(storage) || !limit_check(limit)) return XWAIT_ERROR;
  if (direction == XRT_RECV &&
      !(xrt_check_pointer_output(operand) && xrt_check_apart(storage, operand, sizeof operand))) {
    return XWAIT_ERROR;
  }
  if (!caller_is_coroutine(caller)) caller = blocking_caller(caller_cancel(caller), limit);
  return go_on_unlocked(channel_in(storage), operand, limit, caller, direction);
}

XRT_NOINLINE xwaitresult xrt_start_run_and_succeed(xrt_channel* channel, xrt_direction direction) {
  xrt_ring_start_run(channel, direction);
  xrt_lock_release(&side_of(channel, direction)->lock);
  return XWAIT_OK;
}

XRT_NOINLINE xwaitresult xrt_move_pointer_between_runs(xrt_channel* channel, void* operand,
                                                       xrt_limit limit, xrt_caller caller,
                                                       xrt_direction direction) {
  return direction == XRT_SEND
             ? ring_move_first_pointer(channel, operand, limit, caller, XRT_SEND, go_on_unlocked)
             : ring_move_first_pointer(channel, operand, limit, caller, XRT_RECV, go_on_unlocked);
}

// Threads mostly find their peers in a slot, so those in the queue get no short cut here.
XRT_INLINE xwaitresult move_pointer(xchannel* storage, void* operand, xrt_limit limit,
                                    xrt_caller caller, xrt_direction direction) {
  if ((unlikely(xrt_self.cooperate) && !limit_is_try(limit)) ||
      unlikely(!is_plainly_valid_call(storage, operand, direction))) {
    return xrt_check_and_move_pointer(storage, operand, limit, caller, direction);
  }
  xrt_channel* channel = channel_in(storage);
  if (likely(is_ring(channel))) {
    return ring_move_pointer(channel, operand, limit, caller, direction,
                             xrt_move_pointer_between_runs);
  }
  handoff_prefetch_buffer(channel);
  return handoff_move_pointer(channel, operand, limit, caller, direction, NULL,
                              xrt_wait_with_pointer);
}

xwaitresult xrt_send_pointer(xchannel* storage, void* item, xrt_limit limit, xrt_caller caller) {
  return move_pointer(storage, item, limit, caller, XRT_SEND);
}

xwaitresult xrt_recv_pointer(xchannel* storage, void** out, xrt_limit limit, xrt_caller caller) {
  return move_pointer(storage, out, limit, caller, XRT_RECV);
}
