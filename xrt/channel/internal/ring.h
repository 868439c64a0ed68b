// The ring flavour. flavour.h says what each function does, and ring.c how it works. Step 1 is
// here, so that it can be compiled for a known size and direction.

#ifndef XRT_CHANNEL_INTERNAL_RING_H_
#define XRT_CHANNEL_INTERNAL_RING_H_

#include "xrt/channel/internal/ring_side.h"
#include "xrt/channel/internal/waiters.h"

XRT_INLINE void ring_init(xrt_channel* channel) {
  channel->first_lock = offsetof(xrt_channel, senders.lock);
  channel->second_lock = offsetof(xrt_channel, receivers.lock);
}

// ---- Step 1.

// These two take the side's lock with a pending commit, if it is certain that an item can move.
//
// They read without the lock. What must not happen is that a commit is pending and cannot be made,
// as a count would then show an item that never comes. But all that is read here, bar the other
// side's count, is written only under this lock. The peek has acquired those writes, and the swap
// succeeds only if nobody has held the lock since. And the other side can only give us more cells.
//
// Each has a function to move the item. That checks again, so that none is lost even if the lock's
// version has wrapped, and only then can it fail. Release order is enough for its count, as the
// item has taken effect by the tag.

XRT_INLINE bool is_in_run(const xrt_ring_side* side, size_t moved) {
  return likely(load_relaxed(&side->run_end) != (uint32_t)moved);
}

XRT_INLINE bool lock_in_run(xrt_ring_side* side) {
  uint32_t seen = lock_peek(&side->lock);
  size_t moved = load_relaxed(&side->moved);
  return is_in_run(side, moved) &&
         likely(lock_try_unchanged(&side->lock, seen, pending_commit_tag(moved)));
}

XRT_INLINE bool move_in_run(xrt_channel* channel, xrt_transfer* transfer) {
  xrt_ring_side* side = side_of(channel, transfer->direction);
  size_t moved = load_relaxed(&side->moved);
  if (!is_in_run(side, moved)) return false;
  transfer_copy_cell(transfer, channel, moved - load_relaxed(&side->lap));
  store_release(&side->moved, moved + 1);
  return true;
}

XRT_INLINE bool lock_for_one(xrt_channel* channel, xrt_direction direction, xrt_limit limit,
                             xrt_caller caller) {
  xrt_ring_side* side = side_of(channel, direction);
  uint32_t seen = lock_peek(&side->lock);
  size_t moved = load_relaxed(&side->moved);
  if (load_relaxed(&side->cached_end) == moved) {
    bool gives_lead = unlikely(load_relaxed(&side->pace) >= XRT_PACE_STREAM) &&
                      !limit_is_try(limit) && caller_spins_for(caller, channel);
    if (gives_lead || !is_only_ring(channel, direction)) return false;
    if (unlikely(ring_end(channel, direction) == moved)) return false;
  }
  return likely(lock_try_unchanged(&side->lock, seen, pending_commit_tag(moved)));
}

// Returns how many cells were the side's own, this one included, or 0 if it has failed. It leaves
// the side at the end of a run.
XRT_INLINE size_t move_one(xrt_channel* channel, xrt_transfer* transfer) {
  xrt_direction direction = transfer->direction;
  xrt_ring_side* side = side_of(channel, direction);
  size_t moved = load_relaxed(&side->moved);
  size_t cells = load_relaxed(&side->cached_end) - moved;
  if (cells == 0) {
    if (!is_only_ring(channel, direction)) return 0;
    cells = refresh_cells(channel, direction, moved);
    if (unlikely(cells == 0)) return 0;
    guess_pace(channel, direction);
  }
  transfer_copy_cell(transfer, channel, next_cell(channel, direction, moved));
  store_relaxed(&side->run_end, (uint32_t)(moved + 1));
  store_release(&side->moved, moved + 1);
  return cells;
}

// The whole step, for any size of item. pointer.h has the same without a stack frame.
XRT_INLINE bool ring_move_one(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                              xrt_caller caller) {
  xrt_ring_side* side = side_of(channel, transfer->direction);
  if (lock_in_run(side)) {
    move_in_run(channel, transfer);
  } else if (!lock_for_one(channel, transfer->direction, limit, caller)) {
    return false;
  } else if (move_one(channel, transfer) > 1) {
    xrt_ring_start_run(channel, transfer->direction);
  }
  lock_release(&side->lock);
  return transfer->moved;
}

// ---- The rest.

// Steps 2 to 4.
xwaitresult xrt_ring_transfer(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                              xrt_caller caller);
xrt_try_result xrt_ring_exchange(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes);

XRT_INLINE bool ring_looks_ready(xrt_channel* channel, xrt_direction direction) {
  const xrt_ring_side* side = side_of(channel, direction);
  size_t moved = load_relaxed(&side->moved);
  return moved != load_relaxed(&side->cached_end) || moved != ring_end(channel, direction);
}

XRT_INLINE size_t ring_taken_since(const xrt_channel* channel, size_t mark) {
  return load_relaxed(&channel->receivers.moved) - mark;
}

XRT_INLINE size_t ring_count_locked(const xrt_channel* channel) {
  return load_relaxed(&channel->senders.moved) - load_relaxed(&channel->receivers.moved);
}

XRT_INLINE char* ring_oldest(xrt_channel* channel) {
  size_t index = next_cell(channel, XRT_RECV, load_relaxed(&channel->receivers.moved));
  return cell_at(channel, index, channel->item_size);
}

// The senders' count moves first, so a count in between is one too many, which xrt_ring_count()
// cuts off. What must not happen is that a count has the receivers' new number and the senders' old
// one, and so shows room: the second store releases the first. The cell is covered by the locks.
XRT_INLINE void ring_rotate(xrt_channel* channel) {
  size_t taken = load_relaxed(&channel->receivers.moved), sent = taken + channel->capacity;
  store_relaxed(&channel->senders.lap, sent - next_cell(channel, XRT_RECV, taken));
  store_relaxed(&channel->senders.moved, sent + 1);
  store_release(&channel->receivers.moved, taken + 1);
  side_forget_cells(&channel->receivers, taken + 1);
  side_forget_cells(&channel->senders, sent + 1);
}

// With the channel locked and full: takes the oldest pointer, and puts a sender's in its cell.
XRT_INLINE void ring_take_and_refill(xrt_channel* channel, void* out, const void* item) {
  size_t taken = load_relaxed(&channel->receivers.moved), sent = taken + channel->capacity;
  size_t index = next_cell(channel, XRT_RECV, taken);
  char* cell = cell_at(channel, index, sizeof(void*));
  memcpy(out, cell, sizeof(void*));
  memcpy(cell, item, sizeof(void*));
  store_relaxed(&channel->senders.lap, sent - index);
  // A count may show the room in between, and whoever sees that finds the sender claimed. The two
  // calls take effect by the second store.
  store_release(&channel->receivers.moved, taken + 1);
  store_seq_cst(&channel->senders.moved, sent + 1);
  side_forget_cells(&channel->receivers, taken + 1);
  side_forget_cells(&channel->senders, sent + 1);
}

#endif  // XRT_CHANNEL_INTERNAL_RING_H_
