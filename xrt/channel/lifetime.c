// Making, owning and freeing channels.

#include "xrt/channel/internal/transfer.h"
#include "xrt/wait/internal/alloc.h"

static bool check_ring_size(size_t item_size, size_t capacity) {
  size_t size;
  return !__builtin_mul_overflow(item_size, capacity, &size) ||
         fail(XERR_RANGE, "the capacity, in bytes, overflows size_t");
}

static void set_up(xchannel* storage, size_t item_size, size_t capacity, void* ring, bool owned) {
  xrt_channel* channel = channel_in(storage);
  *channel = (xrt_channel){.item_size = (uint32_t)item_size,
                           .capacity = capacity,
                           .ring_size = item_size * capacity,
                           .ring = ring,
                           .senders.direction = XRT_SEND,
                           .receivers.direction = XRT_RECV,
                           .owns_ring = owned};
  uintptr_t begin = (uintptr_t)(ring ? ring : storage), end = begin + channel->ring_size;
  channel->lowest = begin < (uintptr_t)storage ? begin : (uintptr_t)storage;
  channel->highest = end > (uintptr_t)(storage + 1) ? end : (uintptr_t)(storage + 1);
  channel->kind = item_size != sizeof(void*) ? XRT_OF_OTHER_ITEMS
                  : is_narrow(channel)       ? XRT_NARROW_OF_POINTERS
                                             : XRT_WIDE_OF_POINTERS;
}

bool xrt_channel_init(xchannel* storage, size_t item_size, size_t capacity) {
  if (!xrt_check_storage(storage) || !check_ring_size(item_size, capacity)) return false;
  void* ring = NULL;
  if (item_size && capacity) {
    ring = xrt_alloc(item_size * capacity, "out of memory for a channel's ring");
    if (!ring) return false;
  }
  set_up(storage, item_size, capacity, ring, true);
  return true;
}

xchannel* xrt_channel_create(size_t item_size, size_t capacity) {
  if (!check_ring_size(item_size, capacity)) return NULL;
  xchannel* storage = xrt_alloc(sizeof *storage, "out of memory for a channel");
  if (!storage || !xrt_channel_init(storage, item_size, capacity)) {
    xrt_free(storage);
    return NULL;
  }
  store_relaxed(&channel_in(storage)->owners, 1);
  return storage;
}

bool xrtChannelInit(xchannel* channel, size_t capacity) {
  return xrt_channel_init(channel, sizeof(void*), capacity);
}

xchannel* xrtChannelCreate(size_t capacity) { return xrt_channel_create(sizeof(void*), capacity); }

bool xrtChannelInitBuffer(xchannel* channel, void** ring, size_t capacity) {
  if (!xrt_check_storage(channel)) return false;
  if (!ring || (uintptr_t)ring % _Alignof(void*) != 0 || capacity == 0) {
    return fail(XERR_ARGUMENT, "the ring is null, misaligned or has no slot");
  }
  if (!check_ring_size(sizeof *ring, capacity)) return false;
  if (ranges_overlap(ring, capacity * sizeof *ring, channel, sizeof *channel)) {
    return fail(XERR_ARGUMENT, "the ring overlaps the channel");
  }
  memset(ring, 0, capacity * sizeof *ring);
  set_up(channel, sizeof *ring, capacity, ring, false);
  return true;
}

// Locking lets a call whose effect the caller has seen get out of the channel first.
static bool tear_down(xchannel* storage) {
  xrt_channel* channel = channel_in(storage);
  xrt_channel_lock(channel);
  bool waited_on = !xrt_seats_clear(channel) || channel->hub.registered != 0;
  xrt_channel_unlock(channel);
  if (waited_on) return fail(XERR_STATE, "the channel still has a waiter");
  if (channel->drop) {
    xrtChannelClose(storage);  // Or the callback could put in a value that nobody would get.
    xrtChannelDrain(storage, channel->drop, channel->drop_context);
  }
  channel->kind = 0;
  if (channel->owns_ring) xrt_free(channel->ring);
  return true;
}

static bool check_origin(xchannel* storage, bool created) {
  return xrt_check_channel(storage) &&
         ((load_relaxed(&channel_in(storage)->owners) != 0) == created ||
          fail(XERR_STATE, created ? "the channel does not come from xrtChannelCreate"
                                   : "a created channel is freed by xrtChannelDestroy"));
}

bool xrtChannelUnit(xchannel* channel) {
  return check_origin(channel, false) && tear_down(channel);
}

xchannel* xrtChannelRef(xchannel* channel) {
  if (!check_origin(channel, true)) return NULL;
  atomic_fetch_add_explicit(&channel_in(channel)->owners, 1, memory_order_relaxed);
  return channel;
}

bool xrtChannelDestroy(xchannel* channel) {
  if (!channel) return true;
  if (!check_origin(channel, true)) return false;
  // The count never reaches 0, since the last owner remains one if it fails. Its load pairs with
  // the other owners' decrements.
  atomic_size_t* owners = &channel_in(channel)->owners;
  for (size_t count = atomic_load(owners); count > 1;) {
    if (atomic_compare_exchange_weak(owners, &count, count - 1)) return true;
  }
  if (!tear_down(channel)) return false;
  xrt_free(channel);
  return true;
}

bool xrtChannelSetDrop(xchannel* channel, xchanneldrainfn drop, void* context) {
  if (!xrt_check_pointer_channel(channel)) return false;
  xrt_channel* self = channel_in(channel);
  xrt_channel_lock(self);
  self->drop = drop;
  self->drop_context = context;
  xrt_channel_unlock(self);
  return true;
}
