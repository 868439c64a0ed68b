// What one side of a ring does: it reads the other side's count, and moves items through the cells
// that this makes its own. ring.c has the invariants.

#ifndef XRT_CHANNEL_INTERNAL_RING_SIDE_H_
#define XRT_CHANNEL_INTERNAL_RING_SIDE_H_

#include "xrt/channel/internal/slot.h"

// ---- Counting.

// Whether the ring is all that a call in `direction` has to deal with. Without the side's lock, it
// is a hint.
XRT_INLINE bool is_only_ring(const xrt_channel* channel, xrt_direction direction) {
  return likely(queue_is_empty(&channel->waiters[opposite(direction)])) &&
         (direction == XRT_RECV || likely(!load_relaxed(&channel->closed) &&
                                          !slot_is_waiting(&channel->senders.slots, XRT_RECV)));
}

// How far a side's count may go: to the senders' count, or a whole ring past the receivers'.
//
// What must not happen is that we touch a cell while the other side still does. It copies first and
// then stores its count with at least release order, which this load acquires. The count only
// grows, so a stale one gives us fewer cells, never more.
XRT_INLINE size_t ring_end(xrt_channel* channel, xrt_direction direction) {
  return load_acquire(&side_of(channel, opposite(direction))->moved) +
         (direction == XRT_SEND ? channel->capacity : 0);
}

// The tag says which count the pending item follows, by its lowest bit.
XRT_INLINE uint32_t pending_commit_tag(size_t moved) {
  return XRT_LOCK_TAG_A + (uint32_t)(moved % 2) * (XRT_LOCK_TAG_B - XRT_LOCK_TAG_A);
}

// A side's count at one instant, with its pending commit. Needs no lock.
size_t xrt_ring_side_count(const xrt_ring_side* side);

// How many items the ring held at one instant. Needs no lock.
size_t xrt_ring_count(const xrt_channel* channel);

// With the side's lock held: how many cells it knows to be its own.
XRT_INLINE size_t cached_cells(const xrt_ring_side* side) {
  return load_relaxed(&side->cached_end) - load_relaxed(&side->moved);
}

// With the side's lock held: reads the other side's count, and returns how many cells are ours.
XRT_INLINE size_t refresh_cells(xrt_channel* channel, xrt_direction direction, size_t moved) {
  size_t end = ring_end(channel, direction);
  store_relaxed(&side_of(channel, direction)->cached_end, end);
  return end - moved;
}

// For a side that has found its cells without waiting. If it has caught the other side at work, it
// is right behind a stream.
XRT_INLINE void guess_pace(xrt_channel* channel, xrt_direction direction) {
  bool is_close_behind = lock_is_held(&side_of(channel, opposite(direction))->lock);
  store_relaxed(&side_of(channel, direction)->pace,
                is_close_behind ? XRT_PACE_STREAM : XRT_PACE_BATCHES);
}

// ---- Moving items.

// With the side's lock held: the index of its next cell.
XRT_INLINE size_t next_cell(xrt_channel* channel, xrt_direction direction, size_t moved) {
  xrt_ring_side* side = side_of(channel, direction);
  ASSERT_HELD(&side->lock);
  size_t index = moved - load_relaxed(&side->lap);
  if (likely(index < channel->capacity)) return index;
  store_relaxed(&side->lap, moved - (index - channel->capacity));
  return index - channel->capacity;
}

// Asks for the cache lines of `count` cells, as far as some hundreds of bytes. `index` may be up to
// one lap beyond the buffer's end.
void xrt_ring_prefetch(const xrt_channel* channel, xrt_direction direction, size_t index,
                       size_t count);

// With the side's lock held, and a cell that is known to be its own: begins a run there.
void xrt_ring_start_run(xrt_channel* channel, xrt_direction direction);

// With the side's lock held: moves as much as the ring allows, and returns whether that was any.
bool xrt_ring_move(xrt_channel* channel, xrt_transfer* transfer);

#endif  // XRT_CHANNEL_INTERNAL_RING_SIDE_H_
