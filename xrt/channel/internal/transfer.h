// A transfer is what one send, receive or select case wants moved. The functions here are inline so
// that, for a single pointer, its size and count fold away.

#ifndef XRT_CHANNEL_INTERNAL_TRANSFER_H_
#define XRT_CHANNEL_INTERNAL_TRANSFER_H_

#include <string.h>

#include "xrt/channel/internal/channel.h"
#include "xrt/wait/internal/try_result.h"

typedef struct {
  xrt_direction direction;
  char* data;    // The items, or the room for them. NULL discards what is received.
  size_t size;   // Of one item.
  size_t count;  // From 1 to UINT32_MAX.
  size_t moved;  // How many have gone or come.
} xrt_transfer;

XRT_INLINE xrt_transfer transfer_of(xrt_direction direction, const void* data, size_t size,
                                    size_t count) {
  return (xrt_transfer){.direction = direction, .data = (char*)data, .size = size, .count = count};
}

// A pointer call has one *operand*: the item to send, or where to store the one received.
XRT_INLINE xrt_transfer pointer_transfer(xrt_direction direction, void** operand) {
  XRT_ASSUME(direction == XRT_SEND || *operand);
  return transfer_of(direction, direction == XRT_SEND ? operand : *operand, sizeof *operand, 1);
}

XRT_INLINE bool transfer_is_one_word(const xrt_transfer* transfer) {
  return transfer->size == sizeof(void*) && transfer->count == 1;
}

XRT_INLINE size_t transfer_left(const xrt_transfer* transfer) {
  return transfer->count - transfer->moved;
}

// The receiving end may be NULL, to discard the bytes.
XRT_INLINE void copy_bytes(xrt_direction direction, char* data, size_t skip, char* other,
                           size_t size) {
  bool sending = direction == XRT_SEND;
  if (size == 0 || !(sending ? other : data)) return;
  memmove(sending ? other : data + skip, sending ? data + skip : other, size);
}

void xrt_copy_bytes(xrt_direction direction, char* data, size_t skip, char* other, size_t size);

// Copies `size` bytes, from `skip` bytes into the transfer's data, to or from `other`. Only a size
// that the compiler knows is worth copying in place.
XRT_INLINE void copy_across(const xrt_transfer* transfer, size_t skip, char* other, size_t size) {
  if (__builtin_constant_p(size)) {
    copy_bytes(transfer->direction, transfer->data, skip, other, size);
  } else {
    xrt_copy_bytes(transfer->direction, transfer->data, skip, other, size);
  }
}

// Moves the transfer's next `count` items to or from `other`.
XRT_INLINE void transfer_copy(xrt_transfer* transfer, char* other, size_t count) {
  XRT_ASSERT(count <= transfer_left(transfer));
  copy_across(transfer, transfer->moved * transfer->size, other, count * transfer->size);
  transfer->moved += count;
}

// Moves the transfer's next item to or from the buffer.
XRT_INLINE void transfer_copy_cell(xrt_transfer* transfer, const xrt_channel* channel,
                                   size_t index) {
  char* cell = cell_at(channel, index, transfer->size);
  XRT_ASSUME(cell || transfer->size == 0);
  transfer_copy(transfer, cell, 1);
}

// Ends a transfer that has found its channel closed. A receive's output is zeroed.
XRT_INLINE xrt_try_result transfer_closed(const xrt_transfer* transfer) {
  if (transfer->direction == XRT_RECV && transfer->data) {
    memset(transfer->data, 0, transfer->count * transfer->size);
  }
  return XRT_TRY_CLOSED;
}

#endif  // XRT_CHANNEL_INTERNAL_TRANSFER_H_
