#include "xrt/channel/internal/items.h"

#include "xrt/channel/internal/transfer.h"

xwaitresult xrt_channel_move_value(xchannel* storage, xrt_direction direction, const void* value,
                                   xdeadline deadline, xrt_caller caller) {
  if (!xrt_check_channel(storage)) return XWAIT_ERROR;
  xrt_channel* channel = channel_in(storage);
  if (!check_items(storage, direction, value, channel->item_size)) return XWAIT_ERROR;
  xrt_transfer transfer = {direction, (char*)value, channel->item_size, 1, 0};
  if (!is_narrow(channel) && ring_try_one(channel, transfer)) return XWAIT_OK;
  xrt_wait_frame frame;
  return xrt_channel_transfer(channel, &transfer, limit_until(deadline), caller, &frame, false);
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
    xrt_transfer transfer = {direction, rest, size, min_size(count - *done, UINT32_MAX), 0};
    xrt_wait_frame frame;
    result = xrt_channel_transfer(channel, &transfer, limit_until(deadline), caller, &frame, false);
    *done += transfer.moved;
    more = result == XWAIT_OK && direction == XRT_SEND && *done < count;
  }
  return result;
}
