// A narrow channel has one seat for each direction, in the hub's cache line. A thread with a
// pointer-sized item that would be first in its queue sits there for its first microseconds.
//
// A hand-off through a queue moves three cache lines between the cores: the hub and both parties'
// stacks. One through a seat moves the hub alone, and the peer usually sits down for its next item
// before giving that up.
//
// A sitter has not registered: nobody wakes it and no token reaches it. It watches the seat, and
// soon gets up again. It is the one party that touches a channel after being served, so freeing a
// channel waits for the seats to clear.

#ifndef XRT_CHANNEL_INTERNAL_SEAT_H_
#define XRT_CHANNEL_INTERNAL_SEAT_H_

#include "xrt/channel/internal/ring.h"

// A seat changes with the channel locked, except that its sitter leaves once served or refused.
enum {
  XRT_SEAT_EMPTY,
  XRT_SEAT_WAITING,
  XRT_SEAT_SERVED,
  XRT_SEAT_REFUSED,  // The channel was closed.
};

XRT_INLINE bool seat_is_waiting(const xrt_channel* channel, xrt_direction direction) {
  return load_relaxed(&channel->hub.seats[direction]) == XRT_SEAT_WAITING;
}

XRT_INLINE char* seat_item(xrt_channel* channel, xrt_direction direction) {
  return (char*)&channel->hub.seat_items[direction];
}

// With the channel locked, once the item has been moved.
XRT_INLINE void seat_serve(xrt_channel* channel, xrt_direction direction) {
  channel->hub.streaming = true;
  store_release(&channel->hub.seats[direction], XRT_SEAT_SERVED);  // Pairs with xrt_seat_sit().
}

// With the channel locked, open and without a peer: sits for a while, if the transfer may. Gives
// XWAIT_OK or XWAIT_CLOSED with the channel unlocked, or XWAIT_TIMEOUT with it locked.
xwaitresult xrt_seat_sit(xrt_channel* channel, xrt_transfer* transfer, xrt_backoff* backoff);

// With the channel locked: refuses the sitters.
void xrt_seats_close(xrt_channel* channel);

// With the channel locked: waits for those who were served or refused to leave. Returns false if
// somebody is still waiting in a seat.
bool xrt_seats_clear(xrt_channel* channel);

#endif  // XRT_CHANNEL_INTERNAL_SEAT_H_
