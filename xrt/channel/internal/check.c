#include "xrt/channel/internal/check.h"

bool xrt_check_storage(const xchannel* storage) {
  return (storage && (uintptr_t)storage % _Alignof(xchannel) == 0) ||
         fail(XERR_ARGUMENT, "the channel is null or misaligned");
}

bool xrt_check_channel(xchannel* storage) {
  if (!xrt_check_storage(storage)) return false;
  uint32_t magic = channel_in(storage)->magic;
  return magic == XRT_CHANNEL_OF_POINTERS || magic == XRT_CHANNEL_OF_OTHER_ITEMS ||
         fail(XERR_STATE, "the channel is not initialized");
}

bool xrt_check_pointer_channel(xchannel* storage) {
  return xrt_check_channel(storage) &&
         (channel_in(storage)->magic == XRT_CHANNEL_OF_POINTERS ||
          fail(XERR_ARGUMENT, "a pointer call on a channel of another item size"));
}

bool xrt_check_pointer_output(void** out) {
  return (out && (uintptr_t)out % _Alignof(void*) == 0) ||
         fail(XERR_ARGUMENT, "the output is null or misaligned");
}

bool xrt_check_apart(xchannel* storage, const void* data, size_t size) {
  const xrt_channel* channel = channel_in(storage);
  return (!ranges_overlap(data, size, storage, sizeof *storage) &&
          !ranges_overlap(data, size, channel->buffer, channel->buffer_size)) ||
         fail(XERR_ARGUMENT, "an output or value lies inside a channel or its ring");
}
