// A send that makes its own room.

#include "xrt/channel/internal/check.h"
#include "xrt/channel/internal/flavour.h"
#include "xrt/channel/value.h"

static bool check_arguments(xchannel* storage, const void* value, const void* evicted) {
  if (!xrt_check_channel(storage)) return false;
  size_t size = channel_in(storage)->item_size;
  if (channel_in(storage)->capacity == 0) {
    return fail(XERR_ARGUMENT, "a channel of capacity 0 has nothing to evict");
  }
  return check_items(storage, XRT_SEND, value, size) &&
         check_items(storage, XRT_RECV, evicted, size) &&
         (evicted == value || !evicted || !ranges_overlap(value, size, evicted, size) ||
          fail(XERR_ARGUMENT, "the value and the room for the evicted one overlap in part"));
}

static void swap_bytes(char* a, char* b, size_t size) {
  for (size_t i = 0; i < size; i++) {
    char byte = a[i];
    a[i] = b[i];
    b[i] = byte;
  }
}

// With the channel locked and full.
static void replace_oldest(xrt_channel* channel, const void* value, void* evicted) {
  char* oldest = channel_oldest(channel);
  if (evicted == value) {
    swap_bytes(oldest, evicted, channel->item_size);
  } else {
    xrt_copy_bytes(XRT_RECV, evicted, 0, oldest, channel->item_size);
    xrt_copy_bytes(XRT_SEND, (char*)value, 0, oldest, channel->item_size);
  }
  channel_rotate(channel);
}

xchannelresult xrtChannelSendEvict(xchannel* channel, const void* value, void* evicted,
                                   bool* did_evict) {
  if (did_evict) *did_evict = false;
  if (!check_arguments(channel, value, evicted)) return XCHANNEL_ERROR;
  xrt_channel* self = channel_in(channel);
  xrt_channel_lock(self);
  if (self->drop && !evicted) {
    xrt_channel_unlock(self);
    fail(XERR_ARGUMENT, "the channel has a drop function, so an evicted value needs a place to go");
    return XCHANNEL_ERROR;
  }
  xrt_transfer transfer = transfer_of(XRT_SEND, value, self->item_size, 1);
  xrt_wakes wakes = {0};
  xrt_try_result result = channel_exchange(self, &transfer, &wakes);
  if (result == XRT_TRY_NOT_READY) {
    replace_oldest(self, value, evicted);
    if (did_evict) *did_evict = true;
  }
  xrt_channel_unlock_and_wake(self, wakes);
  return result == XRT_TRY_CLOSED ? XCHANNEL_CLOSED : XCHANNEL_OK;
}
