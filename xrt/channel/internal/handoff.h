// The hand-off flavour. flavour.h says what each function does, and handoff.c how it works.

#ifndef XRT_CHANNEL_INTERNAL_HANDOFF_H_
#define XRT_CHANNEL_INTERNAL_HANDOFF_H_

#include "xrt/channel/internal/waiters.h"

XRT_INLINE void handoff_init(xrt_channel* channel) {
  channel->first_lock = offsetof(xrt_channel, handoff.lock);
}

// Called with the channel locked, and returns with it unlocked.
xwaitresult xrt_handoff_transfer(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                                 xrt_caller caller);
// The same from step 2 on.
xwaitresult xrt_handoff_wait(xrt_channel* channel, xrt_transfer* transfer, xrt_limit limit,
                             xrt_caller caller);

xrt_try_result xrt_handoff_exchange(xrt_channel* channel, xrt_transfer* transfer, xrt_wakes* wakes);

// Sequentially consistent: see handoff.c.
XRT_INLINE size_t handoff_count(const xrt_channel* channel) {
  return atomic_load(&channel->handoff.count);
}

// Not 0 if the buffer or a slot looks ready.
XRT_INLINE size_t handoff_readiness(const xrt_channel* channel, xrt_direction direction) {
  size_t count = load_relaxed(&channel->handoff.count);
  return (direction == XRT_SEND ? channel->capacity - count : count) |
         slot_is_waiting(&channel->handoff.slots, opposite(direction));
}

XRT_INLINE size_t handoff_taken_since(const xrt_channel* channel, size_t mark) {
  return (uint32_t)(channel->handoff.taken - mark);
}

// If another thread has the lock's cache line, it has the buffer's too. Their delays can overlap.
XRT_INLINE void handoff_prefetch_buffer(const xrt_channel* channel) {
  if (channel->buffer_size == 0) return;
  prefetch_for_write(channel->buffer);
  prefetch_for_write(channel->buffer + channel->buffer_size - 1);
}

// ---- The buffer, with the channel locked. The caller stores the new count.

// Where the item lies, or would, that has `older` others in front of it.
XRT_INLINE char* buffered_item(const xrt_channel* channel, size_t older, size_t size) {
  size_t index = channel->handoff.oldest + older;
  if (index >= channel->capacity) index -= channel->capacity;
  return cell_at(channel, index, size);
}

// Returns where the oldest item lies. In a buffer that was full, that is also the one free place.
XRT_INLINE char* take_oldest(xrt_channel* channel, size_t size) {
  size_t index = channel->handoff.oldest;
  channel->handoff.oldest = index + 1 == channel->capacity ? 0 : (uint8_t)(index + 1);
  channel->handoff.taken++;
  return cell_at(channel, index, size);
}

// Step 1 for a pointer, with the channel locked and open and no peer waiting: whether it has moved.
XRT_INLINE bool handoff_move_buffered(xrt_channel* channel, void* operand,
                                      xrt_direction direction) {
  size_t count = load_relaxed(&channel->handoff.count);
  if (count == (direction == XRT_SEND ? channel->capacity : 0)) return false;
  if (direction == XRT_SEND) {
    memcpy(buffered_item(channel, count, sizeof(void*)), &operand, sizeof(void*));
  } else {
    memcpy(operand, take_oldest(channel, sizeof(void*)), sizeof(void*));
  }
  store_seq_cst(&channel->handoff.count, (uint8_t)(direction == XRT_SEND ? count + 1 : count - 1));
  return true;
}

// The same with a waiting peer, whose item or room is at `theirs`. A sender's item goes to the back
// of the buffer, which is full.
XRT_INLINE void handoff_serve_pointer(xrt_channel* channel, void* operand, void* theirs,
                                      xrt_direction direction) {
  if (direction == XRT_SEND) {
    copy_bytes(XRT_SEND, (char*)&operand, 0, theirs, sizeof(void*));
  } else if (channel->capacity == 0) {
    memcpy(operand, theirs, sizeof(void*));
  } else {
    char* cell = take_oldest(channel, sizeof(void*));
    memcpy(operand, cell, sizeof(void*));
    memcpy(cell, theirs, sizeof(void*));
  }
}

#endif  // XRT_CHANNEL_INTERNAL_HANDOFF_H_
