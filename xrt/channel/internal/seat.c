#include "xrt/channel/internal/seat.h"

static xwaitresult leave(xrt_channel* channel, xrt_transfer* transfer, uint32_t state) {
  _Atomic uint32_t* seat = &channel->hub.seats[transfer->direction];
  state &= ~(uint32_t)XRT_SEAT_WATCHED;
  bool served = state == XRT_SEAT_SERVED;
  if (served && transfer->direction == XRT_RECV) {
    transfer_copy(transfer, seat_item(channel, XRT_RECV), 1);
  }
  transfer->moved = served;
  // Our last touch of the channel. Pairs with the next sitter's load, and with xrt_seats_clear().
  if (!atomic_compare_exchange_strong(seat, &state, XRT_SEAT_EMPTY)) {
    xrt_futex_add_and_wake(seat, XRT_SEAT_EMPTY - (int)state, 1, NULL);
  }
  return served ? XWAIT_OK : transfer_closed(transfer);
}

xwaitresult xrt_seat_sit(xrt_channel* channel, xrt_transfer* transfer, xrt_backoff* backoff) {
  xrt_direction direction = transfer->direction;
  _Atomic uint32_t* seat = &channel->hub.seats[direction];
  if (transfer->size != sizeof(void*) || transfer->count != 1 ||
      !queue_is_empty(&channel->hub.waiters[direction]) || load_acquire(seat) != XRT_SEAT_EMPTY ||
      !xrt_backoff_pays()) {
    return XWAIT_TIMEOUT;
  }
  if (direction == XRT_SEND) memcpy(seat_item(channel, XRT_SEND), transfer->data, sizeof(void*));
  channel_note_arrival(channel, opposite(direction));
  store_relaxed(seat, XRT_SEAT_WAITING);
  xrt_channel_unlock(channel);

  // The loads pair with seat_serve() and xrt_seats_close().
  uint32_t state;
  while ((state = load_acquire(seat)) == XRT_SEAT_WAITING &&
         xrt_backoff_step(backoff, XRT_BACKOFF_SEAT)) {
  }
  if (state == XRT_SEAT_WAITING) {
    xrt_channel_lock(channel);
    state = load_relaxed(seat);
    if (state == XRT_SEAT_WAITING) {
      store_relaxed(seat, XRT_SEAT_EMPTY);
      channel->hub.streaming = false;
      return XWAIT_TIMEOUT;
    }
    xrt_channel_unlock(channel);
  }
  return leave(channel, transfer, state);
}

void xrt_seats_close(xrt_channel* channel) {
  for (xrt_direction direction = XRT_RECV; direction <= XRT_SEND; direction++) {
    if (!seat_is_waiting(channel, direction)) continue;
    store_release(&channel->hub.seats[direction], XRT_SEAT_REFUSED);  // Pairs with xrt_seat_sit().
  }
}

bool xrt_seats_clear(xrt_channel* channel) {
  for (_Atomic uint32_t* seat = channel->hub.seats; seat < channel->hub.seats + 2; seat++) {
    // The load pairs with the update in leave().
    for (uint32_t state; (state = atomic_load(seat)) != XRT_SEAT_EMPTY;) {
      if (state == XRT_SEAT_WAITING) return false;
      if (!atomic_compare_exchange_strong(seat, &state, state | XRT_SEAT_WATCHED)) continue;
      xrt_channel_unlock(channel);  // The sitter may be waiting for it, to get up.
      xrt_futex_wait(seat, state | XRT_SEAT_WATCHED, XRT_DEADLINE_NEVER);
      xrt_channel_lock(channel);
    }
  }
  return true;
}
