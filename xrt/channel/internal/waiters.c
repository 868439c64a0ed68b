#include "xrt/channel/internal/waiters.h"

void xrt_channel_drop_lost(xrt_channel* channel, const xrt_waiter* served) {
  assert_locked(channel);
  for (xrt_direction direction = XRT_RECV; direction <= XRT_SEND; direction++) {
    xrt_queue* queue = &channel->waiters[direction];
    for (xrt_node* node; (node = queue_first(queue)) && !waiter_is_armed(node->waiter);) {
      queue_remove_first(queue, node);
      if (node->waiter == served) channel->registered--;
    }
  }
}

// The channel may be freed before the waiter runs again, so none of its nodes may stay behind. A
// select that names the channel in several cases has more: right after the claimed one, since it
// registered them under one lock, and in the other queue, where nobody else can be armed.
xrt_node* xrt_channel_claim(xrt_channel* channel, xrt_direction direction, xwaitresult outcome) {
  assert_locked(channel);
  xrt_node* node = queue_claim(&channel->waiters[direction], outcome);
  if (!node) return NULL;
  channel->registered--;
  if (unlikely(node->may_have_siblings)) xrt_channel_drop_lost(channel, node->waiter);
  return node;
}

// The occupant of a slot came before anybody in the queue.
void xrt_channel_serve_peers(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes) {
  xrt_direction theirs = opposite(transfer->direction);
  slot_serve_peer(slots_of(channel), transfer);
  while (transfer_left(transfer) && !queue_is_empty(&channel->waiters[theirs])) {
    xrt_node* peer = xrt_channel_claim(channel, theirs, XWAIT_OK);
    if (!peer) return;
    size_t count = min_size(transfer_left(transfer), peer->count);
    transfer_copy(transfer, peer->data, count);
    peer->count = (uint32_t)count;
    wakes_add(wakes, peer);
  }
}

XRT_COLD void xrt_channel_close_locked(xrt_channel* channel, xrt_wakes* wakes) {
  // First, so that a select by priority takes no later case once the close can be seen.
  for (xrt_direction direction = XRT_RECV; direction <= XRT_SEND; direction++) {
    for (xrt_node* node; (node = xrt_channel_claim(channel, direction, XWAIT_CLOSED));) {
      wakes_add(wakes, node);
    }
  }
  atomic_store(&channel->closed, true);  // Ordered for xrtChannelIsClosed(), which takes no lock.
  channel_expect_peer(channel, XRT_SEND);
  xrt_slots_close(channel);
}

void xrt_channel_unregister(xrt_channel* channel, xrt_direction direction, xrt_node* node) {
  xrt_channel_lock(channel);
  XRT_ASSERT(channel->registered > 0);
  queue_leave(&channel->waiters[direction], node);
  channel->registered--;
  xrt_channel_unlock(channel);
}

xwaitresult xrt_channel_wait(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                             xrt_caller caller, const xrt_backoff* backoff) {
  // An item of one word travels through `word`. So serving a thread takes the winner only this one
  // cache line, and a coroutine's output is written when it resumes, and not while others run.
  struct {
    _Alignas(XRT_CACHE_LINE) void* word;
    xrt_node node;
    xrt_waiter thread;
  } frame;
  xrt_waiter* waiter = caller_waiter(caller, &frame.thread);
  frame.thread.backoff = *backoff;
  frame.thread.backoff.ahead = (uint16_t)min_size(channel->registered, UINT16_MAX);
  char* data = transfer->data;
  bool uses_word = data && transfer_is_one_word(transfer);
  if (uses_word) {
    if (transfer->direction == XRT_SEND) memcpy(&frame.word, data, sizeof frame.word);
    transfer->data = (char*)&frame.word;
  }
  xwaitresult outcome = channel_wait_with(
      (xrt_blocked_transfer){channel, transfer, &frame.node, false}, limit, waiter, NULL);
  transfer->data = data;
  if (uses_word && transfer->direction == XRT_RECV && outcome_is_from_node(outcome)) {
    memcpy(data, &frame.word, sizeof frame.word);
  }
  return outcome;
}
