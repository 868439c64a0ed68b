// Making a channel, for any item size that fits 32 bits. Each sets the last error when it fails.

#ifndef XRT_CHANNEL_INTERNAL_CREATE_H_
#define XRT_CHANNEL_INTERNAL_CREATE_H_

#include "xrt/channel/channel.h"

bool xrt_channel_init(xchannel* storage, size_t item_size, size_t capacity);
bool xrt_channel_init_with_buffer(xchannel* storage, void** buffer, size_t capacity);

// The channel is the first member of a block of `block_size` bytes, which is freed with it.
xchannel* xrt_channel_create(size_t item_size, size_t capacity, size_t block_size);

#endif  // XRT_CHANNEL_INTERNAL_CREATE_H_
