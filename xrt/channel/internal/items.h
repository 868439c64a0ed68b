// The one send and the one receive of items in memory, behind the value and batch calls.

#ifndef XRT_CHANNEL_INTERNAL_ITEMS_H_
#define XRT_CHANNEL_INTERNAL_ITEMS_H_

#include "xrt/channel/internal/check.h"
#include "xrt/channel/value.h"
#include "xrt/wait/internal/caller.h"

XRT_INLINE bool check_item_size(size_t item_size) {
  return item_size <= XRT_CHANNEL_MAX_ITEM_SIZE || fail(XERR_RANGE, "an item is at most 64 KiB");
}

xwaitresult xrt_channel_move_value(xchannel* storage, xrt_direction direction, const void* value,
                                   xdeadline deadline, xrt_caller caller);

// A send goes on until all `count` have gone; a receive ends with its first items.
xwaitresult xrt_channel_move_many(xchannel* storage, xrt_direction direction, const void* items,
                                  size_t count, size_t* done, xdeadline deadline,
                                  xrt_caller caller);

#endif  // XRT_CHANNEL_INTERNAL_ITEMS_H_
