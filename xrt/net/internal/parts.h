// Going through the buffers of a gathering write.

#ifndef XRT_NET_INTERNAL_PARTS_H_
#define XRT_NET_INTERNAL_PARTS_H_

#include "xrt/net/net.h"
#include "xrt/platform/internal/base.h"
#include "xrt/platform/internal/messages.h"

// What is yet to be sent: `left` buffers from `next` on, less their first `offset` bytes.
typedef struct {
  const xnetbuffer* next;
  size_t left;
  size_t offset;
  size_t passed;  // The bytes in the buffers before those.
} xrt_unsent;

// Copies up to XRT_MAX_PARTS that are not empty, and returns how many.
XRT_INLINE size_t unsent_parts(const xrt_unsent* unsent, xrt_part* parts) {
  size_t count = 0;
  for (size_t i = 0; i < unsent->left && count < XRT_MAX_PARTS; i++) {
    const xnetbuffer* each = &unsent->next[i];
    size_t offset = i == 0 ? unsent->offset : 0;
    if (each->Size)
      parts[count++] = (xrt_part){(const char*)each->Data + offset, each->Size - offset};
  }
  return count;
}

// Steps over `size` bytes, and any empty buffers after them. Returns whether nothing is left.
XRT_INLINE bool unsent_advance(xrt_unsent* unsent, size_t size) {
  unsent->offset += size;
  for (; unsent->left && unsent->offset >= unsent->next->Size; unsent->next++, unsent->left--) {
    unsent->offset -= unsent->next->Size;
    unsent->passed += unsent->next->Size;
  }
  return unsent->left == 0;
}

#endif  // XRT_NET_INTERNAL_PARTS_H_
