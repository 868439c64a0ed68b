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
// true at that instant.
size_t xrt_ring_count(const xrt_channel* channel) {
  for (;;) {
    size_t received = xrt_ring_side_count(&channel->receivers);
    size_t sent = xrt_ring_side_count(&channel->senders);
    if (xrt_ring_side_count(&channel->receivers) == received) return sent - received;
  }
}

bool xrt_ring_move(xrt_channel* channel, xrt_transfer* transfer, bool is_pending) {
  return move_items(channel, transfer, is_pending);
}
