#include "xrt/cosched/channel.h"

#include "xrt/channel/internal/pointer.h"
#include "xrt/cosched/internal/sched.h"

XRT_INLINE xwaitresult suspend_on_channel(xrt_channel* channel, void* operand, xrt_limit limit,
                                          xrt_direction direction, bool is_handoff) {
  // An output is written when its coroutine resumes, and not while others run.
  void* item = operand;
  xrt_transfer transfer = transfer_of(direction, &item, sizeof item, 1);
  xrt_node node;
  xwaitresult outcome =
      channel_wait_with((xrt_blocked_transfer){channel, &transfer, &node, is_handoff}, limit,
                        coroutine_waiter(), coroutine_park);
  if (direction == XRT_RECV && outcome_is_from_node(outcome)) *(void**)operand = item;
  return outcome;
}

// One body serves both directions, and is reached by a tail call. So a coroutine resumes into the
// very return addresses that its peer has left on the processor's prediction stack.
static XRT_HOT XRT_NOINLINE xwaitresult suspend_on_handoff(xrt_channel* channel, void* operand,
                                                           xrt_limit limit,
                                                           xrt_direction direction) {
  return suspend_on_channel(channel, operand, limit, direction, true);
}

static XRT_NOINLINE xwaitresult wake_stranger(xrt_waiter* served) {
  return wake_and_succeed(served);
}

XRT_INLINE xwaitresult wake_served(xrt_waiter* served) {
  return likely(served->is_embedded && wake_if_local(served)) ? XWAIT_OK : wake_stranger(served);
}

// These two are entered with the channel locked and not ready.

static XRT_NOINLINE xwaitresult suspend_on_ring(xrt_channel* channel, void* operand,
                                                xrt_limit limit, xrt_caller caller,
                                                xrt_direction direction) {
  (void)caller;
  return suspend_on_channel(channel, operand, limit, direction, false);
}

XRT_INLINE xwaitresult spin_or_suspend(xrt_channel* channel, void* operand, xrt_limit limit,
                                       xrt_caller caller, xrt_direction direction) {
  if (caller_spins_for(caller, channel)) {
    return xrt_wait_with_pointer(channel, operand, limit, caller, direction);
  }
  return suspend_on_handoff(channel, operand, limit, direction);
}

static XRT_NOINLINE xwaitresult after_ring_step_1(xrt_channel* channel, void* operand,
                                                  xrt_limit limit, xrt_caller caller,
                                                  xrt_direction direction) {
  if (caller_spins_for(caller, channel)) {
    return go_on_unlocked(channel, operand, limit, caller, direction);
  }
  return direction == XRT_SEND ? ring_exchange_pointer(channel, operand, limit, caller, XRT_SEND,
                                                       wake_served, suspend_on_ring)
                               : ring_exchange_pointer(channel, operand, limit, caller, XRT_RECV,
                                                       wake_served, suspend_on_ring);
}

static XRT_NOINLINE xwaitresult between_runs(xrt_channel* channel, void* operand, xrt_limit limit,
                                             xrt_caller caller, xrt_direction direction) {
  return direction == XRT_SEND
             ? ring_move_first_pointer(channel, operand, limit, caller, XRT_SEND, after_ring_step_1)
             : ring_move_first_pointer(channel, operand, limit, caller, XRT_RECV,
                                       after_ring_step_1);
}

static XRT_NOINLINE xwaitresult yield_and_await(xchannel* storage, void* operand, xrt_limit limit,
                                                xrt_direction direction) {
  yield_if_due(limit);
  return xrt_check_and_move_pointer(storage, operand, limit, coroutine_caller(), direction);
}

XRT_INLINE xwaitresult await_pointer(xchannel* storage, void* operand, xrt_limit limit,
                                     xrt_direction direction) {
  if (unlikely(!xrt_self.coroutine)) return xrt_fail_outside_coroutine();
  if (unlikely(is_yield_due())) return yield_and_await(storage, operand, limit, direction);
  xrt_caller caller = coroutine_caller();
  if (unlikely(!is_plainly_valid_call(storage, operand, direction))) {
    return xrt_check_and_move_pointer(storage, operand, limit, caller, direction);
  }
  xrt_channel* channel = channel_in(storage);
  if (is_ring(channel)) {
    return ring_move_pointer(channel, operand, limit, caller, direction, between_runs);
  }
  return handoff_move_pointer(channel, operand, limit, caller, direction, wake_served,
                              spin_or_suspend);
}

static XRT_NOINLINE xwaitresult await_send(xchannel* channel, void* item, xrt_limit limit) {
  return await_pointer(channel, item, limit, XRT_SEND);
}

static XRT_NOINLINE xwaitresult await_recv(xchannel* channel, void** out, xrt_limit limit) {
  return await_pointer(channel, out, limit, XRT_RECV);
}

// Only a timeout can make a limit that is not valid.
static XRT_COLD xwaitresult refuse_timeout(xchannel* channel, void* operand, xrt_limit limit,
                                           xrt_direction direction) {
  if (!check_in_coroutine()) return XWAIT_ERROR;
  return xrt_check_and_move_pointer(channel, operand, limit, coroutine_caller(), direction);
}

XRT_HOT xwaitresult xrtChannelSendAwait(xchannel* channel, void* item) {
  return await_pointer(channel, item, XRT_LIMIT_NONE, XRT_SEND);
}

xwaitresult xrtChannelSendAwaitFor(xchannel* channel, void* item, int64_t milliseconds) {
  xrt_limit limit = limit_for(milliseconds);
  return limit_is_valid(limit) ? await_send(channel, item, limit)
                               : refuse_timeout(channel, item, limit, XRT_SEND);
}

xwaitresult xrtChannelSendAwaitUntil(xchannel* channel, void* item, xdeadline deadline) {
  return await_send(channel, item, limit_until(deadline));
}

XRT_HOT xwaitresult xrtChannelRecvAwait(xchannel* channel, void** out) {
  return await_pointer(channel, out, XRT_LIMIT_NONE, XRT_RECV);
}

xwaitresult xrtChannelRecvAwaitFor(xchannel* channel, void** out, int64_t milliseconds) {
  xrt_limit limit = limit_for(milliseconds);
  return limit_is_valid(limit) ? await_recv(channel, out, limit)
                               : refuse_timeout(channel, out, limit, XRT_RECV);
}

xwaitresult xrtChannelRecvAwaitUntil(xchannel* channel, void** out, xdeadline deadline) {
  return await_recv(channel, out, limit_until(deadline));
}
