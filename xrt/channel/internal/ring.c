// The ring flavour, for capacities from 5 up.
//
// The buffer has exactly `capacity` *cells* and any bits are a message, so cells carry no stamps.
// Instead each *side*, the senders and the receivers, has a cache line with its own lock and the
// count of the items that have passed it. Besides the invariants in channel.h:
//
//  * The buffer holds the items numbered from `receivers.moved` up to `senders.moved`.
//  * A side's next cell is `moved - lap`, less the capacity if it has reached that.
//  * A side's `moved` <= its `cached_end` <= ring_end(), allowing for wrapping. The cells up to
//    there are that side's own, and it needs only its own lock to use them.
//  * A side knows of such cells only while the ring is all that it has to deal with: no peer waits,
//    and for the senders, the channel is open.
//  * A *run* is the first few of them, up to `run_end`, and does not cross the buffer's end. So a
//    call in a run has one thing to test.
//  * A tag on a side's lock is a *pending commit*: the holder is certain to move exactly one item,
//    and that item counts as moved already.
//
// A send, like a receive, takes the first of these steps that ends it:
//
//  1. ring_move_one()    One item, while no peer waits: the side's lock, and one atomic update.
//  2. spin_for_ring()    It tries for some microseconds more, without registering.
//  3. send_locked()      With both locks, it serves the waiting receivers and then fills the ring.
//  4. xrt_channel_wait() It registers and parks, until a receiver takes its item.
//
// When a call takes effect. Suppose that one thread makes TrySend(a) and then TryRecv(b), and
// another TrySend(b) and then TryRecv(a). What must not happen is that both receives find nothing,
// as they could if a send's store of its count were still on its way. So a call takes effect by a
// sequentially consistent operation: in step 1 the swap that tags the lock, and elsewhere the store
// of the count. And whoever reports a count, or that a ring is empty or full, has either read the
// tag and the count with sequentially consistent loads, in xrt_ring_side_count(), or holds both
// locks. All those operations have one order, in which one of the two sends comes before the
// other's receive.

#include "xrt/channel/internal/ring.h"

static xrt_try_result try_transfer(xrt_channel* channel, xrt_transfer* transfer, bool exact);
static xrt_try_result spin_for_ring(xrt_channel* channel, xrt_transfer* transfer, xrt_limit* limit,
                                    xrt_caller caller, xrt_backoff* backoff);

// ---- The whole call, after step 1.

xwaitresult xrt_ring_transfer(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                              xrt_caller caller) {
  if (is_plain_try(caller, limit)) return as_wait_result(try_transfer(channel, transfer, true));

  xrt_backoff backoff = {0};
  if (caller_spins_for(caller, channel)) {
    xrt_try_result result = spin_for_ring(channel, transfer, &limit, caller, &backoff);
    if (result != XRT_TRY_NOT_READY) return as_wait_result(result);
  }

  xrt_wakes wakes = {0};
  xrt_channel_lock(channel);
  xrt_try_result result = xrt_ring_exchange(channel, transfer, &wakes);
  if (result == XRT_TRY_NOT_READY) {
    return xrt_channel_wait(channel, transfer, limit, caller, &backoff);
  }
  xrt_channel_unlock_and_wake(channel, wakes);
  return as_wait_result(result);
}

// ---- Step 2.

// Whether the other side's count is all that can make a call in `direction` ready.
static bool waits_for_count(const xrt_channel* channel, xrt_direction direction) {
  return is_only_ring(channel, direction) && !load_relaxed(&channel->closed);
}

// With the side's lock held: whether the other side's count, as stored, gives the transfer all that
// it has a right to. A pending commit has taken effect, so we wait for its store, which is usually
// a moment away. That load only ends the wait; xrt_ring_move() reads the count again, and acquires
// it.
static bool is_up_to_date(xrt_channel* channel, const xrt_transfer* transfer) {
  if (cached_cells(side_of(channel, transfer->direction)) >= transfer->count) return true;
  const xrt_ring_side* other = side_of(channel, opposite(transfer->direction));
  size_t committed = xrt_ring_side_count(other);
  for (xrt_backoff backoff = {0}; load_relaxed(&other->moved) == committed - 1;) {
    if (!xrt_backoff_step(&backoff, &XRT_BACKOFF_BRIEFLY)) return false;
  }
  return true;
}

// One try, with only the side's lock if that is enough. Unless `exact`, it may overlook a pending
// commit, which is harmless if it takes one item and will try again.
static xrt_try_result try_transfer(xrt_channel* channel, xrt_transfer* transfer, bool exact) {
  xrt_ring_side* side = side_of(channel, transfer->direction);
  xrt_lock_acquire(&side->lock);
  bool is_enough =
      waits_for_count(channel, transfer->direction) && (!exact || is_up_to_date(channel, transfer));
  bool moved = is_enough ? xrt_ring_move(channel, transfer)
                         : transfer->count == 1 && slot_serve_peer(&side->slots, transfer);
  if (cached_cells(side)) xrt_ring_start_run(channel, transfer->direction);
  xrt_lock_release(&side->lock);
  if (moved) return XRT_TRY_OK;
  if (is_enough) return XRT_TRY_NOT_READY;

  xrt_wakes wakes = {0};
  xrt_channel_lock(channel);
  xrt_try_result result = xrt_ring_exchange(channel, transfer, &wakes);
  xrt_channel_unlock_and_wake(channel, wakes);
  return result;
}

// For a receive that has seen the ring empty. It returns with no lock held.
static xrt_try_result wait_in_slot(xrt_channel* channel, xrt_transfer* transfer, xrt_limit* limit,
                                   xrt_caller caller, xrt_backoff* backoff) {
  xrt_channel_lock(channel);
  if (!load_relaxed(&channel->closed) && ring_count_locked(channel) == 0) {
    channel_expect_peer(channel, XRT_SEND);
    xrt_try_result result = xrt_slot_wait(channel, transfer, limit, caller, backoff);
    if (result != XRT_TRY_NOT_READY) return result;
  }
  xrt_channel_unlock(channel);
  return XRT_TRY_NOT_READY;
}

// A wait has found `cells` that are ours. The sides do best with half of the ring each. Fewer, but
// several, show that we are close behind a stream, which should get the further ahead the more it
// is short of that, and the faster it goes. A side that gives a lead cannot tell whether the stream
// has ended, so now and then it tries without.
static uint16_t pace_after_wait(const xrt_channel* channel, uint16_t pace, size_t moved,
                                size_t cells) {
  enum { FEW = 16, ITEMS_PER_TRIAL = 1024 };  // So many count as few, even if they fill the ring.
  enum { LEAST_LEAD = 60, PER_MISSING_CELL = 2, MOST_PER_CELL = 64, LONGEST_LEAD = 2000 };
  if (cells == 1) return (uint16_t)min_size(pace - (pace != XRT_PACE_SINGLES), XRT_PACE_BATCHES);
  size_t enough = channel->capacity / 2 + FEW;
  if (cells >= enough || moved % ITEMS_PER_TRIAL + cells >= ITEMS_PER_TRIAL) {
    return XRT_PACE_BATCHES;
  }
  size_t lead = min_size(LEAST_LEAD + PER_MISSING_CELL * (enough - cells), MOST_PER_CELL * cells);
  return (uint16_t)min_size(lead, LONGEST_LEAD);
}

// Looks at the other side's count after a step of back-off. If there are cells, it asks for all the
// cache lines that the side needs next at once, so that their delays overlap.
static bool cells_have_come(xrt_channel* channel, xrt_direction direction) {
  xrt_ring_side* side = side_of(channel, direction);
  size_t moved = load_relaxed(&side->moved);
  size_t cells = ring_end(channel, direction) - moved;
  if (cells == 0) return false;
  xrt_backoff_report_arrival();
  store_relaxed(&side->pace, pace_after_wait(channel, load_relaxed(&side->pace), moved, cells));
  // Another call on this side may have moved on meanwhile, and then the index means nothing.
  size_t index = moved - load_relaxed(&side->lap);
  if (index / 2 < channel->capacity) xrt_ring_prefetch(channel, direction, index, cells);
  return true;
}

// Backs off until it is worth trying, or returns false when it is time to register.
static bool spin_until_cells_come(xrt_channel* channel, xrt_direction direction, xrt_limit* limit,
                                  xrt_caller caller, xrt_backoff* backoff) {
  while (waits_for_count(channel, direction)) {
    if (!xrt_keeps_spinning(caller, limit, backoff, &XRT_BACKOFF_FOR_COUNT)) return false;
    if (cells_have_come(channel, direction)) break;
  }
  return true;
}

// A call that waits without registering keeps the other side in step 1. What it reads here without
// a lock decides only when it tries: step 3 comes before it blocks or gives up.
static xrt_try_result spin_for_ring(xrt_channel* channel, xrt_transfer* transfer, xrt_limit* limit,
                                    xrt_caller caller, xrt_backoff* backoff) {
  xrt_direction direction = transfer->direction;
  const xrt_ring_side* side = side_of(channel, direction);
  uint16_t pace = load_relaxed(&side->pace);
  bool is_stream = pace >= XRT_PACE_STREAM;
  if (is_stream) backoff->lead = pace;
  bool tries_at_once =
      !waits_for_count(channel, direction) ||
      (is_stream ? cached_cells(side) >= transfer->count : ring_looks_ready(channel, direction));
  xrt_try_result result = XRT_TRY_NOT_READY;
  if (!tries_at_once && pace == XRT_PACE_SINGLES && direction == XRT_RECV && slot_suits(transfer)) {
    result = wait_in_slot(channel, transfer, limit, caller, backoff);
    tries_at_once = true;
  }
  while (result == XRT_TRY_NOT_READY &&
         (tries_at_once || spin_until_cells_come(channel, direction, limit, caller, backoff))) {
    result = try_transfer(channel, transfer, transfer->count > 1);
    tries_at_once = false;
  }
  return result;
}

// ---- Step 3, which step 2 uses too.

// Blocked receivers come first, since with any of them the ring is empty.
static xrt_try_result send_locked(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes) {
  if (load_relaxed(&channel->closed)) return XRT_TRY_CLOSED;
  xrt_channel_serve_peers(channel, transfer, wakes);
  if (transfer_left(transfer)) xrt_ring_move(channel, transfer);
  return transfer->moved ? XRT_TRY_OK : XRT_TRY_NOT_READY;
}

// The ring's items are the oldest, so they come first, and the cells that they leave go to the
// blocked senders. Each of those is claimed before its cells are freed: it must not time out after
// a count has shown room for it.
static xrt_try_result receive_locked(xrt_channel* channel, xrt_transfer* transfer,
                                     xrt_wakes* wakes) {
  size_t wanted = transfer->count;
  for (xrt_node* sender;
       transfer->moved < wanted && (sender = xrt_channel_claim(channel, XRT_SEND, XWAIT_OK));) {
    xrt_transfer offer = transfer_of(XRT_SEND, sender->data, transfer->size, sender->count);
    transfer->count = min_size(wanted, transfer->moved + offer.count);
    xrt_ring_move(channel, transfer);
    xrt_ring_move(channel, &offer);
    XRT_ASSERT(offer.moved > 0);
    sender->count = (uint32_t)offer.moved;
    wakes_add(wakes, sender);
  }
  transfer->count = wanted;
  if (transfer_left(transfer)) xrt_ring_move(channel, transfer);
  if (transfer->moved) return XRT_TRY_OK;
  return load_relaxed(&channel->closed) ? transfer_closed(transfer) : XRT_TRY_NOT_READY;
}

xrt_try_result xrt_ring_exchange(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes) {
  assert_locked(channel);
  XRT_ASSERT(invariants_hold(channel, xrt_ring_count(channel)));
  xrt_try_result result = transfer->direction == XRT_SEND
                              ? send_locked(channel, transfer, wakes)
                              : receive_locked(channel, transfer, wakes);
  // Only a receive can leave both cells of its own and waiting peers.
  if (!is_only_ring(channel, XRT_RECV)) channel_expect_peer(channel, XRT_RECV);
  return result;
}
