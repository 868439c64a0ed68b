#include "xrt/channel/internal/ring_side.h"

// What must not happen is that the pending item is missed, or counted twice. The peek acquires the
// lock's last release, so `moved` is no older than that. If it has the tag's lowest bit and the
// lock is unchanged afterwards, it is the count from before the holder's store, and the item is
// added. If the lock has changed, that store has been released, and a second load sees it.
XRT_NOINLINE size_t xrt_ring_side_count(const xrt_ring_side* side) {
  uint32_t seen = lock_peek(&side->lock);
  size_t moved = atomic_load(&side->moved);
  if ((seen & XRT_LOCK_TAG_MASK) != pending_commit_tag(moved)) return moved;
  if (lock_peek(&side->lock) == seen) return moved + 1;

  // Unchecked order: C11 would let this load merely acquire. But an acquire does not put the store
  // that it reads before our later loads in the single order on POWER, nor in C++20, and
  // xrt_ring_count() relies on that order.
  return atomic_load(&side->moved);
}

// If the receivers' count is the same before and after the senders' is read, the difference was
// true at that instant, or else it is in the middle of ring_rotate() and the ring is full.
size_t xrt_ring_count(const xrt_channel* channel) {
  for (;;) {
    size_t received = xrt_ring_side_count(&channel->receivers);
    size_t sent = xrt_ring_side_count(&channel->senders);
    if (xrt_ring_side_count(&channel->receivers) == received) {
      return min_size(sent - received, channel->capacity);
    }
  }
}

enum { PREFETCH_BYTES = 8 * XRT_CACHE_LINE };

XRT_INLINE void prefetch_bytes(xrt_direction direction, uintptr_t begin, size_t size) {
  for (uintptr_t line = begin & -(uintptr_t)XRT_CACHE_LINE; line < begin + size;
       line += XRT_CACHE_LINE) {
    direction == XRT_SEND ? prefetch_for_write((void*)line) : __builtin_prefetch((void*)line);
  }
}

void xrt_ring_prefetch(const xrt_channel* channel, xrt_direction direction, size_t index,
                       size_t count) {
  if (index >= channel->capacity) index -= channel->capacity;
  size_t offset = index * channel->item_size;
  size_t size = min_size(count * channel->item_size, PREFETCH_BYTES);
  size_t first = min_size(size, channel->buffer_size - offset);
  prefetch_bytes(direction, (uintptr_t)channel->buffer + offset, first);
  if (size > first) prefetch_bytes(direction, (uintptr_t)channel->buffer, size - first);
}

// While one run is used, the cache lines of the next are on their way.
void xrt_ring_start_run(xrt_channel* channel, xrt_direction direction) {
  xrt_ring_side* side = side_of(channel, direction);
  size_t moved = load_relaxed(&side->moved), cells = cached_cells(side);
  size_t index = next_cell(channel, direction, moved);
  size_t longest = PREFETCH_BYTES / (channel->item_size ? channel->item_size : 1);
  if (longest == 0) longest = 1;
  size_t length = min_size(min_size(cells, channel->capacity - index), longest);
  store_relaxed(&side->run_end, (uint32_t)(moved + length));
  if (cells > length) xrt_ring_prefetch(channel, direction, index + length, cells - length);
}

bool xrt_ring_move(xrt_channel* channel, xrt_transfer* transfer) {
  xrt_direction direction = transfer->direction;
  xrt_ring_side* side = side_of(channel, direction);
  size_t moved = load_relaxed(&side->moved);
  size_t cells = load_relaxed(&side->cached_end) - moved;
  if (cells < transfer_left(transfer)) cells = refresh_cells(channel, direction, moved);
  XRT_ASSERT(cells <= channel->capacity);
  size_t count = min_size(cells, transfer_left(transfer));
  if (count == 0) return false;
  size_t index = next_cell(channel, direction, moved);
  size_t first = min_size(count, channel->capacity - index);
  transfer_copy(transfer, cell_at(channel, index, transfer->size), first);
  if (count > first) transfer_copy(transfer, channel->buffer, count - first);
  store_relaxed(&side->run_end, (uint32_t)(moved + count));
  store_seq_cst(&side->moved, moved + count);
  return true;
}
