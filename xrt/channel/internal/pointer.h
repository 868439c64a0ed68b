// The one send and the one receive of a pointer, behind every spelling: they check the arguments,
// and pass the call to the channel's flavour.

#ifndef XRT_CHANNEL_INTERNAL_POINTER_H_
#define XRT_CHANNEL_INTERNAL_POINTER_H_

#include "xrt/channel/internal/check.h"
#include "xrt/channel/internal/flavour.h"

// For a call that is not plainly valid. `operand` is the item or the output.
xwaitresult xrt_check_and_move_pointer(xchannel* storage, void* operand, xrt_limit limit,
                                       xrt_caller caller, xrt_direction direction);

XRT_INLINE xwaitresult send_pointer(xchannel* storage, void* item, xrt_limit limit,
                                    xrt_caller caller) {
  if (is_pointer_channel(storage) && limit_is_valid(limit)) {
    return channel_send_pointer(channel_in(storage), item, limit, caller);
  }
  return xrt_check_and_move_pointer(storage, item, limit, caller, XRT_SEND);
}

XRT_INLINE xwaitresult recv_pointer(xchannel* storage, void** out, xrt_limit limit,
                                    xrt_caller caller) {
  if (is_pointer_channel(storage) && limit_is_valid(limit) && is_pointer_output(storage, out)) {
    return channel_recv_pointer(channel_in(storage), out, limit, caller);
  }
  return xrt_check_and_move_pointer(storage, out, limit, caller, XRT_RECV);
}

#endif  // XRT_CHANNEL_INTERNAL_POINTER_H_
