// Channels: bounded queues for any number of senders and receivers, threads and coroutines mixed.
//
// A channel carries pointer bits and owns nothing; NULL is a message like any other. Its capacity
// is exact, and capacity 0 is a rendezvous, where a send and a receive complete together.
//
// Operations are linearizable. Values come out in order, blocked calls are served in order, and no
// newcomer overtakes one (a call is blocked once it has registered, which may follow a short spin).
// A send happens-before the receive of its value, a close before a receive that reports it, and
// receive k before the end of send k + capacity. Sending and receiving never allocate.
//
// Every call fails with XERR_ARGUMENT for a null or misaligned channel, and with XERR_STATE for one
// that is zeroed or has been through xrtChannelUnit(). See xrt/wait/wait.h for the rules of
// waiting.

#ifndef XRT_CHANNEL_CHANNEL_H_
#define XRT_CHANNEL_CHANNEL_H_

#include "xrt/wait/wait.h"

#define XRT_FEATURE_CHANNEL 1

#ifdef __cplusplus
extern "C" {
#endif

#define XRT_CHANNEL_STORAGE_SIZE 384

// Opaque storage. It must not be copied or moved while in use.
typedef struct xchannel {
  uint64_t Storage[XRT_CHANNEL_STORAGE_SIZE / sizeof(uint64_t)];
} xchannel;

// How a call that does not wait ended. Only XCHANNEL_OK means that a value moved.
typedef enum {
  XCHANNEL_ERROR = -1,  // See xrtGetError().
  XCHANNEL_OK,
  XCHANNEL_EMPTY,
  XCHANNEL_FULL,
  XCHANNEL_CLOSED
} xchannelresult;

// Takes over a value that has left a channel.
typedef void (*xchanneldrainfn)(void* item, void* context);

// Makes a channel in the caller's storage. Allocates `capacity * sizeof(void*)` bytes, so nothing
// for a rendezvous. Fails with XERR_RANGE if that size overflows, or with XERR_MEMORY.
bool xrtChannelInit(xchannel* channel, size_t capacity);

// As xrtChannelInit(), but clears and borrows `ring` in place of allocating. It must be non-null,
// pointer-aligned, at least one slot long and apart from `channel` (else XERR_ARGUMENT), and must
// stay put while the channel lives.
bool xrtChannelInitBuffer(xchannel* channel, void** ring, size_t capacity);

// Undoes an Init call; XERR_STATE for a channel from xrtChannelCreate(). Needs sole use of the
// channel: it fails harmlessly with XERR_STATE while a waiter is registered, but cannot see a call
// that has not registered yet, so join the waiters first.
bool xrtChannelUnit(xchannel* channel);

// As xrtChannelInit(), on the heap, with the caller as its one owner. Returns NULL on failure.
xchannel* xrtChannelCreate(size_t capacity);

// Adds an owner and returns `channel`. NULL with XERR_STATE unless it was created.
xchannel* xrtChannelRef(xchannel* channel);

// Drops an owner of a created channel (else XERR_STATE). The last one frees it, on the terms of
// xrtChannelUnit(), and is still an owner if that fails. NULL is fine.
bool xrtChannelDestroy(xchannel* channel);

// Has `drop` called, in order, on the values still buffered when the channel is freed. NULL removes
// it. With xrtChannelRef(), this lets a reply come after its requester has given up.
bool xrtChannelSetDrop(xchannel* channel, xchanneldrainfn drop, void* context);

// Names the channel for dumps. `name` is borrowed until the channel is freed; NULL removes it.
bool xrtChannelSetName(xchannel* channel, const char* name);

// The channel's name, or NULL.
const char* xrtChannelName(xchannel* channel);

// Sends if that needs no waiting: XCHANNEL_OK, XCHANNEL_FULL or XCHANNEL_CLOSED. On a rendezvous it
// succeeds only if a receiver is already blocked.
xchannelresult xrtChannelTrySend(xchannel* channel, void* item);

// Receives if that needs no waiting: XCHANNEL_OK, or XCHANNEL_EMPTY or XCHANNEL_CLOSED, which both
// store NULL. `out` is checked as by xrtChannelRecv().
xchannelresult xrtChannelTryRecv(xchannel* channel, void** out);

// Blocks the thread until `item` is buffered or taken (XWAIT_OK). On XWAIT_CLOSED, XWAIT_TIMEOUT
// and XWAIT_ERROR the caller still has it. A pairing is final: both sides get XWAIT_OK, whatever
// close or deadline follows.
xwaitresult xrtChannelSend(xchannel* channel, void* item);
xwaitresult xrtChannelSendFor(xchannel* channel, void* item, int64_t milliseconds);
xwaitresult xrtChannelSendUntil(xchannel* channel, void* item, xdeadline deadline);

// Blocks the thread until it has stored the oldest value (XWAIT_OK), or the channel is closed and
// empty (XWAIT_CLOSED, which stores NULL). Otherwise `*out` is untouched. An `out` that is null,
// misaligned, or inside the channel or its ring is XERR_ARGUMENT.
xwaitresult xrtChannelRecv(xchannel* channel, void** out);
xwaitresult xrtChannelRecvFor(xchannel* channel, void** out, int64_t milliseconds);
xwaitresult xrtChannelRecvUntil(xchannel* channel, void** out, xdeadline deadline);

// Refuses all further sends, the blocked ones too. Receivers get what is buffered and then CLOSED.
// Closing twice does nothing.
void xrtChannelClose(xchannel* channel);

// Removes the values that were buffered when it started, in order, and returns how many it got.
// Each goes to `take` with no lock held, so that may use the channel; NULL discards them.
size_t xrtChannelDrain(xchannel* channel, xchanneldrainfn take, void* context);

// Reopens the channel. Fails with XERR_AGAIN if it holds a value or has a waiter.
bool xrtChannelReset(xchannel* channel);

// The four queries take no lock, and return 0 or false on failure.

// How many values are buffered: never more than the capacity.
size_t xrtChannelCount(xchannel* channel);
// How many values can be buffered.
size_t xrtChannelCapacity(xchannel* channel);
// Whether it is closed.
bool xrtChannelIsClosed(xchannel* channel);
// Whether it is closed and empty.
bool xrtChannelIsDrained(xchannel* channel);

#ifdef __cplusplus
}
#endif

#endif  // XRT_CHANNEL_CHANNEL_H_
