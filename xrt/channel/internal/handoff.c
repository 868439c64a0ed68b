// The hand-off flavour, for capacities from 0 to 4.
//
// With so little room, many items go straight from one call to another, and two threads do best to
// take turns. So one lock covers everything, and all that changes lies in that lock's cache line,
// but for the buffered items. The invariants are those in channel.h.
//
// A send, like a receive, locks the channel and takes the first of these steps that ends it:
//
//  1. send_locked()       It gives its item to a waiting receiver, or else buffers it.
//  2. xrt_slot_wait()     It spins in a hand-off slot for some microseconds, unregistered.
//  3. xrt_channel_wait()  It registers and parks, until a receiver takes its item.
//
// A count is reported without the lock. What must not happen is that two threads each send on one
// channel and then both count the other's as empty. `count` is stored and loaded with sequential
// consistency, so one of the two stores comes before the other thread's load. For the other reads
// without the lock, see slot.h and channel_looks_ready().

#include "xrt/channel/internal/handoff.h"

// ---- Step 1.

static xrt_try_result send_locked(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes) {
  if (load_relaxed(&channel->closed)) return XRT_TRY_CLOSED;
  xrt_channel_serve_peers(channel, transfer, wakes);
  uint8_t count = load_relaxed(&channel->handoff.count);
  while (transfer_left(transfer) && count < channel->capacity) {
    transfer_copy(transfer, buffered_item(channel, count, transfer->size), 1);
    store_seq_cst(&channel->handoff.count, ++count);
  }
  return transfer->moved ? XRT_TRY_OK : XRT_TRY_NOT_READY;
}

// The buffered items are the oldest, and the place that each leaves goes to a waiting sender. The
// count does not fall in between: a sender must not time out after a count has shown room for it.
static xrt_try_result receive_locked(xrt_channel* channel, xrt_transfer* transfer,
                                     xrt_wakes* wakes) {
  uint8_t count = load_relaxed(&channel->handoff.count);
  while (transfer_left(transfer) && count > 0) {
    char* place = take_oldest(channel, transfer->size);
    transfer_copy(transfer, place, 1);
    xrt_transfer refill = transfer_of(XRT_RECV, place, transfer->size, 1);
    xrt_channel_serve_peers(channel, &refill, wakes);
    if (!refill.moved) store_seq_cst(&channel->handoff.count, --count);
  }
  xrt_channel_serve_peers(channel, transfer, wakes);
  if (transfer->moved) return XRT_TRY_OK;
  return load_relaxed(&channel->closed) ? transfer_closed(transfer) : XRT_TRY_NOT_READY;
}

XRT_NOINLINE xrt_try_result xrt_handoff_exchange(xrt_channel* channel, xrt_transfer* transfer,
                                                 xrt_wakes* wakes) {
  assert_locked(channel);
  XRT_ASSERT(invariants_hold(channel, handoff_count(channel)));
  return transfer->direction == XRT_SEND ? send_locked(channel, transfer, wakes)
                                         : receive_locked(channel, transfer, wakes);
}

// ---- The whole call.

// A peer that has been using the buffer gets the time to empty or fill it before we look again.
static uint16_t lead_for_peer(xrt_channel* channel, xrt_direction direction) {
  enum { NANOSECONDS_PER_ITEM = 20 };
  size_t items = channel->capacity;
  if (direction == XRT_RECV) {
    xrt_handoff* handoff = &channel->handoff;
    items = min_size(items, (uint8_t)(handoff->taken - handoff->taken_at_wait));
    handoff->taken_at_wait = (uint8_t)handoff->taken;
  }
  return (uint16_t)(NANOSECONDS_PER_ITEM * items);
}

XRT_NOINLINE xwaitresult xrt_handoff_wait(xrt_channel* channel, xrt_transfer* transfer,
                                          xrt_limit limit, xrt_caller caller) {
  if (is_plain_try(caller, limit)) {
    xrt_channel_unlock(channel);
    return XWAIT_TIMEOUT;
  }
  xrt_backoff backoff = {.lead = lead_for_peer(channel, transfer->direction)};
  if (caller_spins_for(caller, channel) && slot_suits(transfer)) {
    xrt_try_result result = xrt_slot_wait(channel, transfer, &limit, caller, &backoff);
    if (result != XRT_TRY_NOT_READY) return as_wait_result(result);
  }
  return xrt_channel_wait(channel, transfer, limit, caller, &backoff);
}

xwaitresult xrt_handoff_transfer(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                                 xrt_caller caller) {
  xrt_wakes wakes = {0};
  xrt_try_result result = xrt_handoff_exchange(channel, transfer, &wakes);
  if (result == XRT_TRY_NOT_READY) return xrt_handoff_wait(channel, transfer, limit, caller);
  xrt_channel_unlock_and_wake(channel, wakes);
  return as_wait_result(result);
}
