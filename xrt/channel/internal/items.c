#include "xrt/channel/internal/items.h"

#include "xrt/channel/internal/flavour.h"

static XRT_NOINLINE xwaitresult check_and_move_value(xchannel* storage, xrt_direction direction,
                                                     const void* value, xdeadline deadline,
                                                     xrt_caller caller) {
  if (!xrt_check_channel(storage)) return XWAIT_ERROR;
  xrt_channel* channel = channel_in(storage);
  if (!check_items(storage, direction, value, channel->item_size)) return XWAIT_ERROR;
  xrt_transfer transfer = transfer_of(direction, value, channel->item_size, 1);
  return channel_transfer(channel, &transfer, limit_until(deadline), caller);
}

// Most calls on a ring are in a run, and this has only that step.
XRT_INLINE bool value_moves_in_run(xchannel* storage, xrt_direction direction, const void* value) {
  if (!is_channel(storage) || !is_ring(channel_in(storage)) || !is_value(storage, value))
    return false;
  xrt_channel* channel = channel_in(storage);
  xrt_ring_side* side = side_of(channel, direction);
  if (!lock_in_run(side)) return false;
  xrt_transfer transfer = transfer_of(direction, value, channel->item_size, 1);
  bool moved = move_in_run(channel, &transfer);
  lock_release(&side->lock);
  return moved;
}

xwaitresult xrt_channel_move_value(xchannel* storage, xrt_direction direction, const void* value,
                                   xdeadline deadline, xrt_caller caller) {
  bool moved = direction == XRT_SEND ? value_moves_in_run(storage, XRT_SEND, value)
                                     : value_moves_in_run(storage, XRT_RECV, value);
  return moved ? XWAIT_OK : check_and_move_value(storage, direction, value, deadline, caller);
}

static bool check_batch(xchannel* storage, xrt_direction direction, const void* items,
                        size_t count) {
  size_t size;
  if (!xrt_check_channel(storage)) return false;
  if (__builtin_mul_overflow(count, channel_in(storage)->item_size, &size)) {
    return fail(XERR_RANGE, "the batch, in bytes, overflows size_t");
  }
  if (direction == XRT_RECV && count == 0) return fail(XERR_ARGUMENT, "no room for even one item");
  return check_items(storage, direction, items, size);
}

xwaitresult xrt_channel_move_many(xchannel* storage, xrt_direction direction, const void* items,
                                  size_t count, size_t* done, xdeadline deadline,
                                  xrt_caller caller) {
  if (!done) return fail_wait(XERR_ARGUMENT, "a batch needs somewhere to count what it moved");
  *done = 0;
  if (!check_batch(storage, direction, items, count)) return XWAIT_ERROR;
  xrt_channel* channel = channel_in(storage);
  size_t size = channel->item_size;
  xwaitresult result = XWAIT_OK;
  for (bool more = count != 0; more;) {
    char* rest = items ? (char*)items + *done * size : NULL;
    xrt_transfer transfer = transfer_of(direction, rest, size, min_size(count - *done, UINT32_MAX));
    result = channel_transfer(channel, &transfer, limit_until(deadline), caller);
    *done += transfer.moved;
    more = result == XWAIT_OK && direction == XRT_SEND && *done < count;
  }
  return result;
}
