// Checking the arguments of channel calls. Each check sets the last error when it fails.

#ifndef XRT_CHANNEL_INTERNAL_CHECK_H_
#define XRT_CHANNEL_INTERNAL_CHECK_H_

#include "xrt/channel/internal/channel.h"
#include "xrt/wait/internal/error.h"

bool xrt_check_storage(const xchannel* storage);
bool xrt_check_channel(xchannel* storage);
bool xrt_check_pointer_channel(xchannel* storage);
bool xrt_check_pointer_output(void** out);

// That `size` bytes at `data` lie outside the channel and its buffer.
bool xrt_check_apart(xchannel* storage, const void* data, size_t size);

// For `size` bytes of values. Only an output may be null.
XRT_INLINE bool check_items(xchannel* storage, xrt_direction direction, const void* data,
                            size_t size) {
  if (data) return xrt_check_apart(storage, data, size);
  return direction == XRT_RECV || size == 0 || fail(XERR_ARGUMENT, "the value to send is null");
}

// These tell a fast path that the checks above would pass. False says nothing, and sets no error.

XRT_INLINE bool is_word_address(const void* address) {
  if (unlikely(!address)) return false;
  return likely((uintptr_t)address % sizeof(uint64_t) == 0);
}

XRT_INLINE bool is_pointer_channel(xchannel* storage) {
  return is_word_address(storage) && likely(channel_in(storage)->magic == XRT_CHANNEL_OF_POINTERS);
}

XRT_INLINE bool is_channel(xchannel* storage) {
  return is_word_address(storage) &&
         likely(channel_in(storage)->magic == XRT_CHANNEL_OF_POINTERS ||
                channel_in(storage)->magic == XRT_CHANNEL_OF_OTHER_ITEMS);
}

XRT_INLINE bool is_value(xchannel* storage, const void* value) {
  const xrt_channel* channel = channel_in(storage);
  return likely(value && !ranges_overlap(value, channel->item_size, storage, sizeof *storage) &&
                !ranges_overlap(value, channel->item_size, channel->buffer, channel->buffer_size));
}

XRT_INLINE bool is_pointer_output(xchannel* storage, const void* out) {
  const xrt_channel* channel = channel_in(storage);
  return is_word_address(out) && likely((uintptr_t)out - (uintptr_t)storage >= sizeof *storage) &&
         likely((uintptr_t)out - (uintptr_t)channel->buffer >= channel->buffer_size);
}

#endif  // XRT_CHANNEL_INTERNAL_CHECK_H_
