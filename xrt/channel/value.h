// Channels that copy values of any one size, as Go's do.
//
// They are ordinary channels, and xrt/channel/channel.h holds for them. A channel of pointers is
// one whose item size is sizeof(void*); on any other, the pointer calls, xrtChannelDrain() and
// xrtChannelSetDrop() are XERR_ARGUMENT. The token works as in xrt/channel/cancel.h.

#ifndef XRT_CHANNEL_VALUE_H_
#define XRT_CHANNEL_VALUE_H_

#include "xrt/cancel/cancel.h"
#include "xrt/channel/channel.h"

#define XRT_FEATURE_CHANNEL_VALUE 1

#ifdef __cplusplus
extern "C" {
#endif

// The largest item size.
#define XRT_CHANNEL_MAX_ITEM_SIZE 65536

// As xrtChannelInit(), with a ring of exactly `capacity * item_size` bytes. Size 0 makes a pure
// signal. Above XRT_CHANNEL_MAX_ITEM_SIZE it is XERR_RANGE.
bool xrtChannelInitSized(xchannel* channel, size_t item_size, size_t capacity);

// As xrtChannelInitSized(), on the heap; see xrtChannelCreate().
xchannel* xrtChannelCreateSized(size_t item_size, size_t capacity);

// The size of the channel's items; 0 also on failure.
size_t xrtChannelItemSize(xchannel* channel);

// Blocks the thread until it has copied one item from `value`: into the ring, or straight to a
// receiver. `value` needs no alignment. It is XERR_ARGUMENT if it lies inside the channel or its
// ring, or is null while the item size is not 0.
xwaitresult xrtChannelSendValue(xchannel* channel, const void* value, xdeadline deadline,
                                xcancel* token);

// Blocks the thread until it has copied the oldest item to `out`. XWAIT_CLOSED zeroes `out`; other
// results leave it untouched. It needs no alignment, may be null to discard the item, and is
// XERR_ARGUMENT inside the channel or its ring.
xwaitresult xrtChannelRecvValue(xchannel* channel, void* out, xdeadline deadline, xcancel* token);

// A send that never waits, for a channel on which only the latest values matter. If the channel is
// full, it removes the oldest item and appends its own, in one step and ahead of blocked senders.
// XCHANNEL_OK, or XCHANNEL_CLOSED, which removes nothing. `value` is as for xrtChannelSendValue(),
// so on a channel of pointers it points at the pointer.
//
// The removed item goes to `evicted`, which is otherwise untouched and may be `value` itself. NULL
// discards it, and is XERR_ARGUMENT if the channel has a drop function, which is never called here.
// `*did_evict`, unless that is NULL, says whether one was removed. Capacity 0 is XERR_ARGUMENT.
xchannelresult xrtChannelSendEvict(xchannel* channel, const void* value, void* evicted,
                                   bool* did_evict);

// As xrtChannelSetDrop(), which it replaces, for any item size. The function's `item` points at the
// value, also on a channel of pointers, and only until it returns. With size 0 it is NULL.
bool xrtChannelSetDropValue(xchannel* channel, xchanneldrainfn drop, void* context);

#ifdef __cplusplus
}
#endif

#endif  // XRT_CHANNEL_VALUE_H_
