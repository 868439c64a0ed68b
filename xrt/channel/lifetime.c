// Making, owning and freeing channels.

#include "xrt/channel/internal/check.h"
#include "xrt/channel/internal/create.h"
#include "xrt/channel/internal/flavour.h"
#include "xrt/wait/internal/alloc.h"

bool xrtChannelInit(xchannel* channel, size_t capacity) {
  return xrt_channel_init(channel, sizeof(void*), capacity);
}

xchannel* xrtChannelCreate(size_t capacity) {
  return xrt_channel_create(sizeof(void*), capacity, sizeof(xchannel));
}

bool xrtChannelInitBuffer(xchannel* channel, void** ring, size_t capacity) {
  return xrt_channel_init_with_buffer(channel, ring, capacity);
}

// Locking lets a call whose effect the caller has seen get out of the channel first.
static XRT_COLD bool tear_down(xchannel* storage) {
  xrt_channel* channel = channel_in(storage);
  xrt_channel_lock(channel);
  bool waited_on = !xrt_slots_wait_until_vacant(channel) || channel->registered != 0;
  xrt_channel_unlock(channel);
  if (waited_on) return fail(XERR_STATE, "the channel still has a waiter");
  if (channel->unsubscribe) channel->unsubscribe(storage, true);
  if (channel->drop) {
    xrtChannelClose(storage);  // Or the callback could put in a value that nobody would get.
    channel->drop_all(storage);
  }
  channel->magic = 0;
  if (channel->owns_buffer) xrt_free(channel->buffer);
  return true;
}

// Whether `owners` is 0 never changes, so that load needs no order.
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
  add_relaxed(&channel_in(channel)->owners, 1);  // The caller is an owner, so it is not freed.
  return channel;
}

bool xrtChannelDestroy(xchannel* channel) {
  if (!channel) return true;
  if (!check_origin(channel, true)) return false;
  // The count never reaches 0, since the last owner remains one if it fails. Each decrement
  // releases its owner's uses of the channel, and the load that sees 1 acquires them all.
  atomic_size_t* owners = &channel_in(channel)->owners;
  for (size_t count; (count = load_acquire(owners)) > 1;) {
    if (atomic_compare_exchange_weak_explicit(owners, &count, count - 1, memory_order_release,
                                              memory_order_relaxed)) {
      return true;
    }
  }
  if (!tear_down(channel)) return false;
  xrt_free(channel);
  return true;
}
