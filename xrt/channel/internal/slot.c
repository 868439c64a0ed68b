#include "xrt/channel/internal/slot.h"

#include "xrt/wait/internal/last_touch.h"

// ---- The occupant's side.

XRT_INLINE bool may_enter(xrt_channel* channel, const xrt_transfer* transfer, xrt_limit* limit,
                          xrt_caller caller) {
  xrt_direction direction = transfer->direction;
  return queue_is_empty(&channel->waiters[direction]) &&
         load_acquire(&slots_of(channel)->states[direction]) == XRT_SLOT_EMPTY &&
         xrt_stop_reason(caller_flag(caller), limit) == XWAIT_OK;
}

// Returns whether the answer came before it was time to stop spinning.
XRT_INLINE bool spin(const xrt_futex* state, xrt_limit* limit, xrt_caller caller,
                     xrt_backoff* backoff) {
  // No yielding: whoever frees the channel waits for the occupant.
  static const xrt_backoff_style style = {
      .spin_time = XRT_SPIN_TIME, .is_spaced = true, .weight = 1};
  do {
    if (!xrt_keeps_spinning(caller, limit, backoff, &style)) return false;
  } while (load_acquire(state) == XRT_SLOT_WAITING);
  xrt_backoff_report_arrival();
  return true;
}

xrt_try_result xrt_slot_wait(xrt_channel* channel, xrt_transfer* transfer, xrt_limit* limit,
                             xrt_caller caller, xrt_backoff* backoff) {
  assert_locked(channel);
  if (!may_enter(channel, transfer, limit, caller)) return XRT_TRY_NOT_READY;
  xrt_direction direction = transfer->direction;
  xrt_futex* state = &slots_of(channel)->states[direction];
  char* item = (char*)&slots_of(channel)->items[direction];
  if (direction == XRT_SEND) memcpy(item, transfer->data, sizeof(void*));
  store_relaxed(state, XRT_SLOT_WAITING);
  xrt_channel_unlock(channel);

  if (!spin(state, limit, caller, backoff)) {
    xrt_channel_lock(channel);
    if (load_relaxed(state) == XRT_SLOT_WAITING) {
      store_relaxed(state, XRT_SLOT_EMPTY);
      return XRT_TRY_NOT_READY;
    }
    xrt_channel_unlock(channel);
  }

  if (backoff->lead) {  // The buffer is in use, and its delay can overlap with the lock's.
    prefetch_for_write(channel->buffer);
    prefetch_for_write(channel->buffer + channel->buffer_size - 1);
  }
  bool is_served = load_relaxed(state) == XRT_SLOT_SERVED;
  if (is_served && direction == XRT_RECV) copy_across(transfer, 0, item, sizeof(void*));
  transfer->moved = is_served;
  store_release(state, XRT_SLOT_EMPTY);
  return is_served ? XRT_TRY_OK : transfer_closed(transfer);
}

// ---- Closing and freeing.

XRT_COLD void xrt_slots_close(xrt_channel* channel) {
  xrt_slots* slots = slots_of(channel);
  for (xrt_direction direction = XRT_RECV; direction <= XRT_SEND; direction++) {
    if (slot_is_waiting(slots, direction)) slot_answer(slots, direction, XRT_SLOT_REFUSED);
  }
}

// An occupant leaves with a plain store. To look for a sleeper as well would cost every hand-off an
// atomic update.
XRT_COLD bool xrt_slots_wait_until_vacant(xrt_channel* channel) {
  for (xrt_direction direction = XRT_RECV; direction <= XRT_SEND; direction++) {
    xrt_futex* slot = &slots_of(channel)->states[direction];
    for (uint32_t state; (state = load_acquire(slot)) != XRT_SLOT_EMPTY;) {
      if (state == XRT_SLOT_WAITING) return false;
      xrt_channel_unlock(channel);  // The occupant may be waiting for the lock, to withdraw.
      xrt_wait_for_last_touch(slot, state);
      xrt_channel_lock(channel);
    }
  }
  return true;
}
