// An ordinary try, on the channel or the source of one case.

#include "xrt/channel/internal/pointer.h"
#include "xrt/select/internal/cases.h"

static XRT_NOINLINE xwaitresult try_after_ring_step_1(xrt_channel* channel, void* operand,
                                                      xrt_limit limit, xrt_caller caller,
                                                      xrt_direction direction) {
  // Only a coroutine's peers are mostly in the queue.
  if (!xrt_self.coroutine || queue_is_empty(&channel->waiters[opposite(direction)])) {
    return xrt_move_pointer_between_runs(channel, operand, limit, caller, direction);
  }
  return ring_exchange_pointer(channel, operand, limit, caller, direction, wake_and_succeed,
                               go_on_locked);
}

XRT_INLINE xwaitresult try_pointer(xrt_channel* channel, void* operand, xrt_direction direction) {
  xrt_caller caller = thread_caller(NULL);
  if (is_ring(channel)) {
    return ring_move_pointer(channel, operand, XRT_LIMIT_TRY, caller, direction,
                             try_after_ring_step_1);
  }
  return handoff_move_pointer(channel, operand, XRT_LIMIT_TRY, caller, direction, wake_and_succeed,
                              go_on_locked);
}

static XRT_NOINLINE xwaitresult try_other_case(const xchannelcase* option) {
  if (case_is_source(option)) return as_wait_result(source_try_commit(option));
  xrt_transfer transfer = case_transfer(option);
  return channel_transfer(case_channel(option), &transfer, XRT_LIMIT_TRY, thread_caller(NULL));
}

XRT_HOT xwaitresult xrt_try_case(const xchannelcase* option) {
  if (likely(option->Operation == XCHANNEL_OP_RECV)) {
    return try_pointer(case_channel(option), option->Output, XRT_RECV);
  }
  if (option->Operation == XCHANNEL_OP_SEND) {
    return try_pointer(case_channel(option), option->Value, XRT_SEND);
  }
  return try_other_case(option);
}
