// The one send and the one receive of a pointer, which threads and coroutines each instantiate.
// Below, `operand` is the item or the output.
//
// The two common cases, a ring with room and a narrow channel, have fast paths built from the same
// steps as the general one. They report no errors: whatever they doubt goes the general way. They
// end in tail calls, so that the ring's path needs no stack frame.

#ifndef XRT_CHANNEL_INTERNAL_POINTER_H_
#define XRT_CHANNEL_INTERNAL_POINTER_H_

#include "xrt/channel/internal/transfer.h"

// The general way, checks included.
xwaitresult xrt_pointer_move(xchannel* storage, void* operand, xrt_limit limit, xrt_caller caller,
                             xrt_direction direction);

// The general way, once the checks are passed and `lock`, the side's or the hub's, is held.
xwaitresult xrt_pointer_unlock_and_move(xrt_channel* channel, void* operand, xrt_limit limit,
                                        xrt_caller caller, xrt_direction direction, xrt_lock* lock);

// With a narrow channel locked that has a slot, and no peer to serve: moves the pointer through the
// slot, and if that was possible, unlocks.
bool xrt_pointer_meet_slot(xrt_channel* channel, xrt_direction direction, void* own);

// The fast path of a narrow channel.
typedef xwaitresult (*xrt_meet)(xrt_channel* channel, void* operand, xrt_limit limit,
                                xrt_caller caller);

XRT_INLINE xwaitresult pointer_move(xchannel* storage, void* operand, xrt_limit limit,
                                    xrt_caller caller, xrt_direction direction, xrt_meet meet) {
  bool sending = direction == XRT_SEND;
  if (is_word_address(storage) && limit_is_valid(limit) &&
      (sending || is_good_output(storage, operand))) {
    xrt_channel* channel = channel_in(storage);
    xrt_lock* lock = &side_of(channel, direction)->lock;
    if (likely(channel->kind == XRT_WIDE_OF_POINTERS) && ring_note_one(channel, direction)) {
      void* item = operand;
      xrt_transfer transfer = {direction, sending ? (char*)&item : operand, sizeof item, 1, 0};
      if (likely(ring_move_one(channel, transfer))) {
        lock_release(lock);
        return XWAIT_OK;
      }
      return xrt_pointer_unlock_and_move(channel, operand, limit, caller, direction, lock);
    }
    if (channel->kind == XRT_NARROW_OF_POINTERS) return meet(channel, operand, limit, caller);
  }
  return xrt_pointer_move(storage, operand, limit, caller, direction);
}

// For threads, behind all their spellings.
xwaitresult xrt_channel_send(xchannel* storage, void* item, xrt_limit limit, xrt_caller caller);
xwaitresult xrt_channel_recv(xchannel* storage, void** out, xrt_limit limit, xrt_caller caller);

#endif  // XRT_CHANNEL_INTERNAL_POINTER_H_
