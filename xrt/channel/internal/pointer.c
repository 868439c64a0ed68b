#include "xrt/channel/internal/pointer.h"

XRT_COLD xwaitresult xrt_check_and_move_pointer(xchannel* storage, void* operand, xrt_limit limit,
                                                xrt_caller caller, xrt_direction direction) {
  if (!xrt_check_pointer_channel(storage) || !limit_check(limit)) return XWAIT_ERROR;
  xrt_channel* channel = channel_in(storage);
  if (direction == XRT_SEND) return channel_send_pointer(channel, operand, limit, caller);
  if (!xrt_check_pointer_output(operand) || !xrt_check_apart(storage, operand, sizeof operand)) {
    return XWAIT_ERROR;
  }
  return channel_recv_pointer(channel, operand, limit, caller);
}
