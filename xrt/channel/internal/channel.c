#include "xrt/channel/internal/channel.h"

bool xrt_check_storage(const xchannel* storage) {
  return (storage && (uintptr_t)storage % _Alignof(xchannel) == 0) ||
         fail(XERR_ARGUMENT, "the channel is null or misaligned");
}

bool xrt_check_channel(xchannel* storage) {
  if (!xrt_check_storage(storage)) return false;
  uint32_t kind = channel_in(storage)->kind;
  return (kind >= XRT_WIDE_OF_POINTERS && kind <= XRT_OF_OTHER_ITEMS) ||
         fail(XERR_STATE, "the channel is not initialized");
}

bool xrt_check_pointer_channel(xchannel* storage) {
  return xrt_check_channel(storage) &&
         (channel_in(storage)->kind != XRT_OF_OTHER_ITEMS ||
          fail(XERR_ARGUMENT, "a pointer call on a channel of another item size"));
}

bool xrt_check_pointer_output(void** out) {
  return (out && (uintptr_t)out % _Alignof(void*) == 0) ||
         fail(XERR_ARGUMENT, "the output is null or misaligned");
}

bool xrt_check_apart(xchannel* storage, const void* data, size_t size) {
  const xrt_channel* channel = channel_in(storage);
  return (!ranges_overlap(data, size, storage, sizeof *storage) &&
          !ranges_overlap(data, size, channel->ring, channel->ring_size)) ||
         fail(XERR_ARGUMENT, "an output or value lies inside a channel or its ring");
}

void xrt_channel_lock(xrt_channel* channel) {
  if (!is_narrow(channel)) lock_acquire(&channel->senders.lock);
  lock_acquire(is_narrow(channel) ? &channel->hub.lock : &channel->receivers.lock);
}

void xrt_channel_unlock(xrt_channel* channel) {
  if (!is_narrow(channel)) lock_release(&channel->receivers.lock);
  lock_release(is_narrow(channel) ? &channel->hub.lock : &channel->senders.lock);
}

void xrt_channel_unregister(xrt_channel* channel, xrt_direction direction, xrt_node* node) {
  xrt_channel_lock(channel);
  queue_leave(&channel->hub.waiters[direction], node);
  channel->hub.registered--;
  xrt_channel_unlock(channel);
}

void xrt_channel_drop_lost(xrt_channel* channel, const xrt_waiter* served) {
  for (xrt_direction direction = XRT_RECV; direction <= XRT_SEND; direction++) {
    xrt_queue* queue = &channel->hub.waiters[direction];
    for (xrt_node* node; (node = queue_first(queue)) && !waiter_is_armed(node->waiter);) {
      queue_remove_first(queue, node);
      if (node->waiter == served) channel->hub.registered--;
    }
  }
}

XRT_NOINLINE size_t xrt_side_count(const xrt_side* side) {
  uint32_t seen = lock_peek(&side->lock);
  size_t moved = atomic_load(&side->moved);  // Pairs with ring_publish().
  if ((seen & XRT_LOCK_TAG_MASK) != moving_from(moved)) return moved;
  // If the lock has changed since, the noted item is in the count by now.
  return lock_peek(&side->lock) == seen ? moved + 1 : atomic_load(&side->moved);
}

size_t xrt_channel_count(const xrt_channel* channel) {
  // If the receivers' count is the same before and after the senders' is read, the difference was
  // true at that instant.
  for (;;) {
    size_t received = xrt_side_count(&channel->receivers);
    size_t sent = xrt_side_count(&channel->senders);
    if (xrt_side_count(&channel->receivers) == received) return sent - received;
  }
}

XRT_COLD void xrt_channel_describe(const void* subject, xrt_writer* out) {
  const xrt_side* side = subject;
  const xrt_channel* channel = side->direction == XRT_SEND
                                   ? container_of(side, xrt_channel, senders)
                                   : container_of(side, xrt_channel, receivers);
  const char* name = load_acquire(&channel->name);  // Pairs with xrtChannelSetName().
  out->print(out, "%s on channel ", side->direction == XRT_SEND ? "send" : "receive");
  name ? out->print_name(out, name) : out->print(out, "%p", (const void*)channel);
  out->print(out, " (%zu/%zu)", xrt_channel_count(channel), channel->capacity);
}
