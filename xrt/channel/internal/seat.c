#include "xrt/channel/internal/seat.h"

static xwaitresult leave(xrt_channel* channel, xrt_transfer* transfer, uint32_t state) {
  bool served = state == XRT_SEAT_SERVED;
  if (served && transfer->direction == XRT_RECV) {
    transfer_copy(transfer, seat_item(channel, XRT_RECV), 1);
  }
  transfer->moved = served;
  // Our last touch of the channel. Pairs with the next sitter's load, and with xrt_seats_clear().
  store_release(&channel->hub.seats[transfer->direction], XRT_SEAT_EMPTY);
  return served ? XWAIT_OK : transfer_closed(transfer);
}

xwaitresult xrt_seat_sit(xrt_channel* channel, xrt_transfer* transfer, xrt_backoff* backoff) {
  xrt_direction direction = transfer->direction;
  _Atomic uint32_t* seat = &channel->hub.seats[direction];
  if (transfer->size != sizeof(void*) || transfer->count != 1 ||
      !queue_is_empty(&channel->hub.waiters[direction]) || load_acquire(seat) != XRT_SEAT_EMPTY ||
      !xrt_backoff_spinning_pays()) {
    return XWAIT_TIMEOUT;
  }
  if (direction == XRT_SEND) memcpy(seat_item(channel, XRT_SEND), transfer->data, sizeof(void*));
  store_relaxed(seat, XRT_SEAT_WAITING);
  xrt_channel_unlock(channel);

  // The loads pair with seat_serve() and xrt_seats_close().
  uint32_t state;
  while ((state = load_acquire(seat)) == XRT_SEAT_WAITING &&
         xrt_backoff_step(backoff, &XRT_BACKOFF_FOR_SEAT)) {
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
  xrt_backoff backoff = {0};
  for (_Atomic uint32_t* seat = channel->hub.seats; seat < channel->hub.seats + 2; seat++) {
    // The load pairs with the store in leave().
    for (uint32_t state; (state = load_acquire(seat)) != XRT_SEAT_EMPTY;) {
      if (state == XRT_SEAT_WAITING) return false;
      xrt_channel_unlock(channel);  // The sitter may be waiting for it, to get up.
      if (!xrt_backoff_step(&backoff, &XRT_BACKOFF_FOR_HOLDER)) xrt_futex_wait_briefly(seat, state);
      xrt_channel_lock(channel);
    }
  }
  return true;
}
