#include "xrt/channel/internal/create.h"

#include "xrt/channel/internal/check.h"
#include "xrt/channel/internal/flavour.h"
#include "xrt/wait/internal/alloc.h"

static bool check_buffer_size(size_t item_size, size_t capacity) {
  size_t size;
  return !__builtin_mul_overflow(item_size, capacity, &size) ||
         fail(XERR_RANGE, "the capacity, in bytes, overflows size_t");
}

static void set_up(xchannel* storage, size_t item_size, size_t capacity, void* buffer, bool owned) {
  xrt_channel* channel = channel_in(storage);
  *channel = (xrt_channel){.item_size = (uint32_t)item_size,
                           .capacity = capacity,
                           .buffer_size = item_size * capacity,
                           .buffer = buffer,
                           .owns_buffer = owned};
  uintptr_t begin = (uintptr_t)(buffer ? buffer : storage), end = begin + channel->buffer_size;
  channel->lowest = begin < (uintptr_t)storage ? begin : (uintptr_t)storage;
  channel->highest = end > (uintptr_t)(storage + 1) ? end : (uintptr_t)(storage + 1);
  channel_init_flavour(channel);
  channel->magic =
      item_size == sizeof(void*) ? XRT_CHANNEL_OF_POINTERS : XRT_CHANNEL_OF_OTHER_ITEMS;
}

bool xrt_channel_init(xchannel* storage, size_t item_size, size_t capacity) {
  if (!xrt_check_storage(storage) || !check_buffer_size(item_size, capacity)) return false;
  void* buffer = NULL;
  if (item_size && capacity) {
    buffer = xrt_alloc(item_size * capacity, "out of memory for a channel's ring");
    if (!buffer) return false;
  }
  set_up(storage, item_size, capacity, buffer, true);
  return true;
}

xchannel* xrt_channel_create(size_t item_size, size_t capacity, size_t block_size) {
  if (!check_buffer_size(item_size, capacity)) return NULL;
  xchannel* storage = xrt_alloc(block_size, "out of memory for a channel");
  if (!storage || !xrt_channel_init(storage, item_size, capacity)) {
    xrt_free(storage);
    return NULL;
  }
  store_relaxed(&channel_in(storage)->owners, 1);
  return storage;
}

XRT_COLD bool xrt_channel_init_with_buffer(xchannel* storage, void** buffer, size_t capacity) {
  if (!xrt_check_storage(storage)) return false;
  if (!buffer || (uintptr_t)buffer % _Alignof(void*) != 0 || capacity == 0) {
    return fail(XERR_ARGUMENT, "the ring is null, misaligned or has no slot");
  }
  if (!check_buffer_size(sizeof *buffer, capacity)) return false;
  if (ranges_overlap(buffer, capacity * sizeof *buffer, storage, sizeof *storage)) {
    return fail(XERR_ARGUMENT, "the ring overlaps the channel");
  }
  memset(buffer, 0, capacity * sizeof *buffer);
  set_up(storage, sizeof *buffer, capacity, buffer, false);
  return true;
}
