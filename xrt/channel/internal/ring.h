// Moving items through the ring. It is written for any direction, item size and count, and inlined
// so that the constants fold away for single pointers.

#ifndef XRT_CHANNEL_INTERNAL_RING_H_
#define XRT_CHANNEL_INTERNAL_RING_H_

#include <string.h>

#include "xrt/channel/internal/channel.h"

// Items to send, or room to receive them in.
typedef struct {
  xrt_direction direction;
  char* data;    // NULL discards what is received.
  size_t size;   // Of one item.
  size_t count;  // From 1 to UINT32_MAX.
  size_t moved;  // How many have gone or come.
} xrt_transfer;

XRT_INLINE bool transfer_is_done(const xrt_transfer* transfer) {
  return transfer->moved == transfer->count;
}

// Copies `size` bytes, from `skip` bytes into the transfer's data, to or from `other`. The
// receiving end may be NULL, to discard them.
XRT_INLINE void copy_across(const xrt_transfer* transfer, size_t skip, char* other, size_t size) {
  bool sending = transfer->direction == XRT_SEND;
  if (size == 0 || !(sending ? other : transfer->data)) return;
  char* to = sending ? other : transfer->data + skip;
  const char* from = sending ? transfer->data + skip : other;
  if (likely(size == sizeof(void*))) {
    memmove(to, from, sizeof(void*));
  } else {
    memmove(to, from, size);
  }
}

// Moves the transfer's next `count` items to or from `other`.
XRT_INLINE void transfer_copy(xrt_transfer* transfer, char* other, size_t count) {
  copy_across(transfer, transfer->moved * transfer->size, other, count * transfer->size);
  transfer->moved += count;
}

// Ends a transfer that found its channel closed.
XRT_INLINE xwaitresult transfer_closed(const xrt_transfer* transfer) {
  if (transfer->direction == XRT_RECV && transfer->data) {
    memset(transfer->data, 0, transfer->count * transfer->size);
  }
  return XWAIT_CLOSED;
}

// How far a side's count may go. The load pairs with ring_publish(): the slots that
// the other side has filled or emptied are then ours.
XRT_INLINE size_t ring_limit(xrt_channel* channel, xrt_direction direction) {
  return load_acquire(&side_of(channel, opposite(direction))->moved) +
         (direction == XRT_SEND ? channel->capacity : 0);
}

// With the side's lock held: looks at the other side, and returns how many slots are ours.
//
// Each look takes a cache line from the other side and stalls it. If we catch it at work and get
// little for it, we have caught up with a stream, and had better let it get ahead: see
// xrt_channel_transfer(). A lone item ends the stream, so a request and its reply never wait.
XRT_INLINE size_t ring_look(xrt_channel* channel, xrt_direction direction, size_t moved) {
  enum { FEW = 16 };  // Items that are little even if they fill the ring.
  xrt_side* side = side_of(channel, direction);
  size_t limit = ring_limit(channel, direction);
  store_relaxed(&side->limit, limit);
  size_t ours = limit - moved;
  bool patient = load_relaxed(&side->patient);
  if (unlikely(patient || lock_is_held(&side_of(channel, opposite(direction))->lock))) {
    store_relaxed(&side->patient, ours > patient && ours < channel->capacity / 2 + FEW);
  }
  return ours;
}

// Stores a side's count, with a fence unless the move is noted on its lock. Pairs with
// ring_limit().
XRT_INLINE void ring_publish(xrt_side* side, size_t moved, bool is_noted) {
  is_noted ? store_release(&side->moved, moved) : store_seq_cst(&side->moved, moved);
}

// With the side's lock held: moves `count` items, out of the `ours` that the ring allows.
XRT_INLINE void ring_advance(xrt_channel* channel, xrt_transfer* transfer, size_t count,
                             size_t ours, bool is_noted) {
  enum { AHEAD = 6 * XRT_CACHE_LINE };
  xrt_side* side = side_of(channel, transfer->direction);
  size_t size = transfer->size;
  size_t offset = side->offset;
  // Once for each line, fetch a later one, if that is ours already.
  if (unlikely(offset % XRT_CACHE_LINE < size) && ours * size > AHEAD + XRT_CACHE_LINE) {
    size_t ahead = offset + AHEAD;
    char* line = channel->ring + (ahead < channel->ring_size ? ahead : ahead - channel->ring_size);
    transfer->direction == XRT_SEND ? prefetch_for_write(line) : __builtin_prefetch(line);
  }
  // All the loads come first: a processor may not let them pass the store to a slot.
  size_t moved = load_relaxed(&side->moved) + count;
  if (size) {
    size_t skip = transfer->moved * size;
    size_t first = count > 1 ? min_size(count * size, channel->ring_size - offset) : size;
    size_t wrapped = count * size - first;
    char* ring = channel->ring;
    side->offset = offset + first == channel->ring_size ? wrapped : offset + first;
    copy_across(transfer, skip, ring + offset, first);
    copy_across(transfer, skip + first, ring, wrapped);
  }
  transfer->moved += count;
  ring_publish(side, moved, is_noted);
}

// With the side's lock held: whether the ring is all that a call in `direction` has to deal with.
XRT_INLINE bool ring_suffices(const xrt_channel* channel, xrt_direction direction) {
  return likely(!load_relaxed(&channel->hub.closed) &&
                queue_is_empty(&channel->hub.waiters[opposite(direction)]));
}

// The fast path of a channel that is not narrow has two steps, and one atomic update. The first
// takes the side's lock, if it is certain that an item can move, with a note that one does.
XRT_INLINE bool ring_note_one(xrt_channel* channel, xrt_direction direction) {
  xrt_side* side = side_of(channel, direction);
  if (is_only_thread()) return lock_try(&side->lock);  // Nobody would read the note.
  uint32_t seen = lock_peek(&side->lock);
  size_t moved = load_relaxed(&side->moved);
  if (unlikely(load_relaxed(&side->limit) == moved) &&
      (load_relaxed(&side->patient) || ring_limit(channel, direction) == moved)) {
    return false;
  }
  return ring_suffices(channel, direction) &&
         likely(lock_try_unchanged(&side->lock, seen, moving_from(moved)));
}

// The second moves it. It makes sure again, since the lock's count of turns can wrap.
XRT_INLINE bool ring_move_one(xrt_channel* channel, xrt_transfer transfer) {
  xrt_side* side = side_of(channel, transfer.direction);
  if (!ring_suffices(channel, transfer.direction)) return false;
  size_t moved = load_relaxed(&side->moved);
  size_t ours = load_relaxed(&side->limit) - moved;
  if (unlikely(ours == 0) && !(ours = ring_look(channel, transfer.direction, moved))) return false;
  ring_advance(channel, &transfer, 1, ours, true);
  return true;
}

// Both steps. False says nothing.
XRT_INLINE bool ring_try_one(xrt_channel* channel, xrt_transfer transfer) {
  if (!ring_note_one(channel, transfer.direction)) return false;
  bool moved = ring_move_one(channel, transfer);
  lock_release(&side_of(channel, transfer.direction)->lock);
  return moved;
}

#endif  // XRT_CHANNEL_INTERNAL_RING_H_
