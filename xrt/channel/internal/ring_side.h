// What one side of a ring does: it reads the other side's count, and moves items through the slots
// that this makes its own. ring.c has the invariants.

#ifndef XRT_CHANNEL_INTERNAL_RING_SIDE_H_
#define XRT_CHANNEL_INTERNAL_RING_SIDE_H_

#include "xrt/channel/internal/transfer.h"

// ---- Counting.

XRT_INLINE xrt_ring_side* side_of(xrt_channel* channel, xrt_direction direction) {
  return direction == XRT_SEND ? &channel->senders : &channel->receivers;
}

// How far a side's count may go: to the senders' count, or a whole ring past the receivers'.
//
// What must not happen is that we touch a slot while the other side still does. It copies first and
// then stores its count with at least release order, which this load acquires. The count only
// grows, so a stale one gives us fewer slots, never more.
XRT_INLINE size_t ring_end(xrt_channel* channel, xrt_direction direction) {
  return load_acquire(&side_of(channel, opposite(direction))->moved) +
         (direction == XRT_SEND ? channel->capacity : 0);
}

// The tag says which count the pending item follows, by its lowest bit.
XRT_INLINE uint32_t pending_commit_tag(size_t moved) {
  return moved % 2 ? XRT_LOCK_TAG_B : XRT_LOCK_TAG_A;
}

// A side's count at one instant, with its pending commit. Needs no lock.
size_t xrt_ring_side_count(const xrt_ring_side* side);

// How many items the ring held at one instant. Needs no lock.
size_t xrt_ring_count(const xrt_channel* channel);

// With the side's lock held: how many slots it knows to be its own.
XRT_INLINE size_t cached_slots(const xrt_ring_side* side) {
  return load_relaxed(&side->cached_end) - load_relaxed(&side->moved);
}

// With the side's lock held: reads the other side's count, and returns how many slots are ours.
//
// Each such read takes a cache line from the other side and stalls it. If we catch that side at
// work and get few slots for it, we are right behind a *stream*: a peer that moves one item after
// another. We had better let it get ahead: see spin_for_ring(). Getting only one slot after such a
// pause shows that there is no stream, so a request and its reply do not keep pausing. All this is
// a guess, which changes only how long a thread pauses.
XRT_INLINE size_t refresh_slots(xrt_channel* channel, xrt_direction direction, size_t moved) {
  enum { FEW = 16 };  // So many slots count as few, beyond half of the ring.
  xrt_ring_side* side = side_of(channel, direction);
  size_t end = ring_end(channel, direction);
  store_relaxed(&side->cached_end, end);
  size_t slots = end - moved;
  bool follows_stream = load_relaxed(&side->follows_stream);
  if (unlikely(follows_stream || lock_is_held(&side_of(channel, opposite(direction))->lock))) {
    bool peer_keeps_going = follows_stream ? slots > 1 : slots > 0;
    store_relaxed(&side->follows_stream, peer_keeps_going && slots < channel->capacity / 2 + FEW);
  }
  return slots;
}

// ---- Moving items.

// With the side's lock held: copies `count` items, out of the `slots` that are ours, and returns
// the count for the caller to store.
XRT_INLINE size_t copy_slots(xrt_channel* channel, xrt_transfer* transfer, size_t count,
                             size_t slots) {
  enum { PREFETCH_DISTANCE = 6 * XRT_CACHE_LINE };
  xrt_ring_side* side = side_of(channel, transfer->direction);
  ASSERT_HELD(&side->lock);
  XRT_ASSERT(count <= slots && slots <= channel->capacity);
  size_t size = transfer->size;
  size_t offset = side->offset;
  // Once for each line, fetch a later one, if that is ours already.
  if (unlikely(offset % XRT_CACHE_LINE < size) &&
      slots * size > PREFETCH_DISTANCE + XRT_CACHE_LINE) {
    size_t ahead = offset + PREFETCH_DISTANCE;
    char* line =
        channel->buffer + (ahead < channel->buffer_size ? ahead : ahead - channel->buffer_size);
    transfer->direction == XRT_SEND ? prefetch_for_write(line) : __builtin_prefetch(line);
  }
  // All the loads come first: a processor may not let them pass the store to a slot.
  size_t moved = load_relaxed(&side->moved) + count;
  if (size) {
    size_t skip = transfer->moved * size;
    size_t first = count > 1 ? min_size(count * size, channel->buffer_size - offset) : size;
    size_t wrapped = count * size - first;
    char* buffer = channel->buffer;
    side->offset = offset + first == channel->buffer_size ? wrapped : offset + first;
    copy_across(transfer, skip, buffer + offset, first);
    if (wrapped) copy_across(transfer, skip + first, buffer, wrapped);
  }
  transfer->moved += count;
  return moved;
}

// With the side's lock held: moves as much as the ring allows, and returns whether that was any.
// Release order is enough for a pending commit, which has taken effect by its tag.
XRT_INLINE bool move_items(xrt_channel* channel, xrt_transfer* transfer, bool is_pending) {
  xrt_ring_side* side = side_of(channel, transfer->direction);
  size_t wanted = transfer_left(transfer);
  size_t moved = load_relaxed(&side->moved);
  size_t slots = load_relaxed(&side->cached_end) - moved;
  if (unlikely(slots < wanted)) slots = refresh_slots(channel, transfer->direction, moved);
  if (unlikely(slots == 0)) return false;
  moved = copy_slots(channel, transfer, wanted == 1 ? 1 : min_size(slots, wanted), slots);
  is_pending ? store_release(&side->moved, moved) : store_seq_cst(&side->moved, moved);
  return true;
}

// The same, out of line, for any size of item.
bool xrt_ring_move(xrt_channel* channel, xrt_transfer* transfer, bool is_pending);

#endif  // XRT_CHANNEL_INTERNAL_RING_SIDE_H_
