// The ring flavour, for capacities from 2 up.
//
// The buffer has exactly `capacity` slots and any bits are a message, so slots carry no stamps.
// Instead each *side*, the senders and the receivers, has a cache line with its own lock and the
// count of the items that have passed it. Besides the invariants in channel.h:
//
//  * The buffer holds the items numbered from `receivers.moved` up to `senders.moved`.
//  * A side's `moved` <= its `cached_end` <= ring_end(), allowing for wrapping. The slots up to
//    there are that side's own, and it needs only its own lock to use them.
//  * A tag on a side's lock is a *pending commit*: the holder is certain to move exactly one item,
//    and that item counts as moved already.
//
// A send, like a receive, takes the first of these steps that ends it:
//
//  1. lock_for_one()     One item, while nobody is queued: the side's lock, and one atomic update.
//  2. spin_for_ring()    A thread tries for some microseconds more, without registering.
//  3. send_locked()      With both locks, it serves the blocked receivers and then fills the ring.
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

XRT_INLINE bool lock_for_one(xrt_channel* channel, xrt_direction direction);
static xrt_try_result try_transfer(xrt_channel* channel, xrt_transfer* transfer, bool exact);
static xrt_try_result spin_for_ring(xrt_channel* channel, xrt_transfer* transfer, xrt_limit* limit,
                                    const xrt_cancel_flag* cancel, xrt_backoff* backoff);
static xwaitresult transfer_slowly(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                                   xrt_caller caller);

// With the side's lock held: whether the ring is all that a call in `direction` has to deal with.
XRT_INLINE bool is_only_ring(const xrt_channel* channel, xrt_direction direction) {
  return likely(!load_relaxed(&channel->closed) &&
                queue_is_empty(&channel->waiters[opposite(direction)]));
}

// ---- The whole call.

xwaitresult xrt_ring_transfer(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                              xrt_caller caller) {
  if (transfer->count == 1 && lock_for_one(channel, transfer->direction)) {
    bool moved =
        is_only_ring(channel, transfer->direction) && xrt_ring_move(channel, transfer, true);
    xrt_lock_release(&side_of(channel, transfer->direction)->lock);
    if (moved) return XWAIT_OK;
  }
  return transfer_slowly(channel, transfer, limit, caller);
}

// Steps 2 to 4.
static XRT_NOINLINE xwaitresult transfer_slowly(xrt_channel* channel, xrt_transfer* transfer,
                                                xrt_limit limit, xrt_caller caller) {
  if (is_plain_try(caller, limit)) return as_wait_result(try_transfer(channel, transfer, true));

  xrt_backoff backoff = {0};
  if (!caller_is_coroutine(caller)) {
    xrt_try_result result =
        spin_for_ring(channel, transfer, &limit, caller_cancel(caller), &backoff);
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

// ---- Step 1.

// Takes the side's lock with a pending commit, if it is certain that an item can move.
//
// It reads without the lock. What must not happen is that a commit is pending and cannot be made,
// as a count would then show an item that never comes. But all that is read here, bar the other
// side's count, is written only under this lock. The peek has acquired those writes, and the swap
// succeeds only if nobody has held the lock since. And the other side can only give us more slots.
//
// The caller still checks again under the lock: for a process with one thread, and so that no item
// is lost even if the version has wrapped.
XRT_INLINE bool lock_for_one(xrt_channel* channel, xrt_direction direction) {
  xrt_ring_side* side = side_of(channel, direction);
  if (is_only_thread()) return lock_try(&side->lock);  // Nobody would read the tag.
  uint32_t seen = lock_peek(&side->lock);
  size_t moved = load_relaxed(&side->moved);
  if (unlikely(load_relaxed(&side->cached_end) == moved) &&
      (load_relaxed(&side->follows_stream) || ring_end(channel, direction) == moved)) {
    return false;
  }
  return is_only_ring(channel, direction) &&
         likely(lock_try_unchanged(&side->lock, seen, pending_commit_tag(moved)));
}

// ---- Step 2.

// With the side's lock held: whether the other side's count, as stored, gives the transfer all that
// it has a right to. A pending commit has taken effect, so we wait for its store, which is usually
// a moment away. That load only ends the wait; xrt_ring_move() reads the count again, and acquires
// it.
static bool is_up_to_date(xrt_channel* channel, const xrt_transfer* transfer) {
  if (cached_slots(side_of(channel, transfer->direction)) >= transfer->count) return true;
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
  xrt_lock* lock = &side_of(channel, transfer->direction)->lock;
  xrt_lock_acquire(lock);
  bool is_enough =
      is_only_ring(channel, transfer->direction) && (!exact || is_up_to_date(channel, transfer));
  bool moved = is_enough && xrt_ring_move(channel, transfer, false);
  xrt_lock_release(lock);
  if (is_enough) return moved ? XRT_TRY_OK : XRT_TRY_NOT_READY;

  xrt_wakes wakes = {0};
  xrt_channel_lock(channel);
  xrt_try_result result = xrt_ring_exchange(channel, transfer, &wakes);
  xrt_channel_unlock_and_wake(channel, wakes);
  return result;
}

// About as long as a streaming peer needs for a fair part of the ring, in nanoseconds.
static int64_t time_to_get_ahead(size_t transfers) {
  enum { LEAST = 100, EACH = 4, MOST = 2000 };
  return LEAST + EACH * (int64_t)min_size(transfers, (MOST - LEAST) / EACH);
}

// A thread that waits without registering keeps the other side in step 1. What it reads here
// without a lock decides only when it tries: step 3 comes before it blocks or gives up.
static xrt_try_result spin_for_ring(xrt_channel* channel, xrt_transfer* transfer, xrt_limit* limit,
                                    const xrt_cancel_flag* cancel, xrt_backoff* backoff) {
  const xrt_ring_side* side = side_of(channel, transfer->direction);
  if (load_relaxed(&side->follows_stream) && cached_slots(side) < transfer->count) {
    xrt_backoff_pause(time_to_get_ahead(channel->capacity / transfer->count),
                      &XRT_BACKOFF_FOR_COUNT);
  }
  for (;;) {
    xrt_try_result result = try_transfer(channel, transfer, transfer->count > 1);
    if (result != XRT_TRY_NOT_READY) return result;
    do {
      if (!thread_keeps_spinning(cancel, limit, backoff, &XRT_BACKOFF_FOR_COUNT)) return result;
    } while (is_only_ring(channel, transfer->direction) &&
             !ring_looks_ready(channel, transfer->direction));
  }
}

// ---- Step 3, which step 2 uses too.

// Blocked receivers come first, since with any of them the ring is empty.
static xrt_try_result send_locked(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes) {
  if (load_relaxed(&channel->closed)) return XRT_TRY_CLOSED;
  serve_queued_peers(channel, transfer, wakes);
  if (transfer_left(transfer)) xrt_ring_move(channel, transfer, false);
  return transfer->moved ? XRT_TRY_OK : XRT_TRY_NOT_READY;
}

// The ring's items are the oldest, so they come first, and the slots that they leave go to the
// blocked senders. Each of those is claimed before its slots are freed: it must not time out after
// a count has shown room for it.
static xrt_try_result receive_locked(xrt_channel* channel, xrt_transfer* transfer,
                                     xrt_wakes* wakes) {
  size_t wanted = transfer->count;
  for (xrt_node* sender;
       transfer->moved < wanted && (sender = xrt_channel_claim(channel, XRT_SEND, XWAIT_OK));) {
    xrt_transfer offer = transfer_of(XRT_SEND, sender->data, transfer->size, sender->count);
    transfer->count = min_size(wanted, transfer->moved + offer.count);
    xrt_ring_move(channel, transfer, false);
    xrt_ring_move(channel, &offer, false);
    XRT_ASSERT(offer.moved > 0);
    sender->count = (uint32_t)offer.moved;
    wakes_add(wakes, sender);
  }
  transfer->count = wanted;
  if (transfer_left(transfer)) xrt_ring_move(channel, transfer, false);
  if (transfer->moved) return XRT_TRY_OK;
  return load_relaxed(&channel->closed) ? transfer_closed(transfer) : XRT_TRY_NOT_READY;
}

xrt_try_result xrt_ring_exchange(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes) {
  assert_locked(channel);
  XRT_ASSERT(invariants_hold(channel, xrt_ring_count(channel)));
  return transfer->direction == XRT_SEND ? send_locked(channel, transfer, wakes)
                                         : receive_locked(channel, transfer, wakes);
}

// ---- xrt_ring_transfer() for a pointer. All that needs a stack frame is left to a tail call.

static XRT_NOINLINE xwaitresult move_pointer_slowly(xrt_channel* channel, void* operand,
                                                    xrt_limit limit, xrt_caller caller,
                                                    xrt_direction direction, bool is_locked) {
  if (is_locked) xrt_lock_release(&side_of(channel, direction)->lock);
  xrt_transfer transfer = pointer_transfer(direction, &operand);
  return transfer_slowly(channel, &transfer, limit, caller);
}

XRT_INLINE xwaitresult move_pointer(xrt_channel* channel, void* operand, xrt_limit limit,
                                    xrt_caller caller, xrt_direction direction) {
  if (unlikely(!lock_for_one(channel, direction))) {
    return move_pointer_slowly(channel, operand, limit, caller, direction, false);
  }
  void* copy = operand;
  xrt_transfer transfer = pointer_transfer(direction, &copy);
  if (!is_only_ring(channel, direction) || !move_items(channel, &transfer, true)) {
    return move_pointer_slowly(channel, operand, limit, caller, direction, true);
  }
  lock_release(&side_of(channel, direction)->lock);
  return XWAIT_OK;
}

xwaitresult xrt_ring_send_pointer(xrt_channel* channel, void* item, xrt_limit limit,
                                  xrt_caller caller) {
  return move_pointer(channel, item, limit, caller, XRT_SEND);
}

xwaitresult xrt_ring_recv_pointer(xrt_channel* channel, void** out, xrt_limit limit,
                                  xrt_caller caller) {
  return move_pointer(channel, out, limit, caller, XRT_RECV);
}
