// The inside of a channel: a ring with a side for senders and a side for receivers, and between
// them a hub where calls wait, in a seat (see seat.h) or behind it in a queue.
//
// Invariants, whenever the channel is not locked:
//  * An armed sender is queued only if the ring is full, and a receiver waits only if it is empty.
//    That is why nobody can overtake them.
//  * Senders and receivers wait together only if they belong to one select.
//  * Nobody waits on a closed channel.
//
// Locks. Each side's lock covers that side, and to lock the channel is to take both, the senders'
// first. The hub is written only with the channel locked, so either side's lock is enough to read
// it. A narrow channel has too few slots for its sides to work apart, and uses the hub's lock for
// everything.
//
// Counts. A call takes effect by a fence, so that it is seen without a lock once it has returned.
// On the fast path that is the taking of the side's lock, with a note that one item is moving;
// elsewhere it is the store of the count.

#ifndef XRT_CHANNEL_INTERNAL_CHANNEL_H_
#define XRT_CHANNEL_INTERNAL_CHANNEL_H_

#include "xrt/channel/channel.h"
#include "xrt/wait/internal/caller.h"
#include "xrt/wait/internal/error.h"
#include "xrt/wait/internal/sequence.h"

// What kind of channel it is, so that a fast path needs one test. Anything else is no channel.
enum {
  XRT_WIDE_OF_POINTERS = 0x78636870,
  XRT_NARROW_OF_POINTERS,
  XRT_OF_OTHER_ITEMS,
};

typedef enum { XRT_RECV, XRT_SEND } xrt_direction;

XRT_INLINE xrt_direction opposite(xrt_direction direction) {
  return (xrt_direction)(direction ^ 1);
}

typedef struct {
  xrt_lock lock;
  uint8_t direction;
  atomic_bool patient;  // The other side is streaming: looking at its count too often slows both.
  atomic_size_t moved;  // Items that have ever passed this side, modulo its range.
  atomic_size_t limit;  // What `moved` may reach, going by our last look at the other side.
  size_t offset;        // Of the next slot, in bytes.
} xrt_side;

// The arrays are indexed by direction.
typedef struct {
  xrt_lock lock;
  xrt_queue waiters[2];
  void* seat_items[2];
  _Atomic uint32_t seats[2];
  uint32_t registered;  // Nodes whose owners may still lock the channel.
  atomic_bool closed;
  bool streaming;  // The last sitter was served.
} xrt_hub;

_Static_assert(sizeof(xrt_hub) <= XRT_CACHE_LINE, "a hand-off should move one cache line");

// One cache line for each group. The hub keeps the sides out of each other's prefetched pair.
typedef struct __attribute__((may_alias)) xrt_channel {
  _Alignas(XRT_CACHE_LINE) uint32_t kind;
  uint32_t item_size;
  size_t capacity;
  size_t ring_size;  // In bytes.
  char* ring;
  uintptr_t lowest, highest;  // The storage and the ring both lie in between.

  _Alignas(XRT_CACHE_LINE) xrt_side senders;
  _Alignas(XRT_CACHE_LINE) xrt_hub hub;
  _Alignas(XRT_CACHE_LINE) xrt_side receivers;

  _Alignas(XRT_CACHE_LINE) atomic_size_t owners;  // 0 unless it was created.
  bool owns_ring;
  xchanneldrainfn drop;  // With its context, covered by the channel's lock.
  void* drop_context;
  _Atomic(const char*) name;
  // For the select that has the channel locked: see xrt/select/internal/lock_set.h.
  _Atomic(const void*) lock_set;
  struct xrt_channel* next_locked;
} xrt_channel;

_Static_assert(sizeof(xrt_channel) + XRT_CACHE_LINE - _Alignof(xchannel) <= sizeof(xchannel),
               "the channel outgrew its public storage");

// The channel lies at the first cache-line boundary in its storage.
XRT_INLINE xrt_channel* channel_in(xchannel* storage) {
  return (xrt_channel*)(((uintptr_t)storage + XRT_CACHE_LINE - 1) & -(uintptr_t)XRT_CACHE_LINE);
}

XRT_INLINE xrt_side* side_of(xrt_channel* channel, xrt_direction direction) {
  return direction == XRT_SEND ? &channel->senders : &channel->receivers;
}

static const xrt_backoff_style XRT_BACKOFF_FOR_RING = {
    XRT_SPIN_TIME, XRT_QUICK_CHECKS, XRT_CHECK_INTERVAL, true, true, false, 8};
static const xrt_backoff_style XRT_BACKOFF_BRIEFLY = {
    1000, XRT_QUICK_CHECKS, 0, false, false, false, 1};
static const xrt_backoff_style XRT_BACKOFF_FOR_SEAT = {XRT_SPIN_TIME, 0,     45, false,
                                                       false,         false, 1};

// The checks set the last error when they fail.

bool xrt_check_storage(const xchannel* storage);
bool xrt_check_channel(xchannel* storage);
bool xrt_check_pointer_channel(xchannel* storage);
bool xrt_check_pointer_output(void** out);
bool xrt_check_apart(xchannel* storage, const void* data, size_t size);

// For `size` bytes of values. Only an output may be null.
XRT_INLINE bool check_items(xchannel* storage, xrt_direction direction, const void* data,
                            size_t size) {
  if (data) return xrt_check_apart(storage, data, size);
  return direction == XRT_RECV || size == 0 || fail(XERR_ARGUMENT, "the value to send is null");
}

// These tell a fast path that the checks above would pass.

XRT_INLINE bool is_of_pointers(const xrt_channel* channel) {
  return likely(channel->kind == XRT_WIDE_OF_POINTERS || channel->kind == XRT_NARROW_OF_POINTERS);
}

XRT_INLINE bool is_word_address(const void* address) {
  return likely(address && (uintptr_t)address % sizeof(uint64_t) == 0);
}

XRT_INLINE bool is_good_output(xchannel* storage, const void* out) {
  const xrt_channel* channel = channel_in(storage);
  return is_word_address(out) && likely((uintptr_t)out - (uintptr_t)storage >= sizeof *storage) &&
         likely((uintptr_t)out - (uintptr_t)channel->ring >= channel->ring_size);
}

XRT_INLINE bool is_narrow(const xrt_channel* channel) { return channel->capacity <= 1; }

void xrt_channel_lock(xrt_channel* channel);

XRT_INLINE bool channel_try_lock(xrt_channel* channel) {
  if (is_narrow(channel)) return lock_try(&channel->hub.lock);
  if (!lock_try(&channel->senders.lock)) return false;
  if (lock_try(&channel->receivers.lock)) return true;
  lock_release(&channel->senders.lock);
  return false;
}

// Freeing a channel locks it first, so it stays alive until the last lock has been released.
void xrt_channel_unlock(xrt_channel* channel);

// The note on a side's lock while its count is about to go up by one from `moved`.
XRT_INLINE uint32_t moving_from(size_t moved) {
  return moved % 2 ? XRT_LOCK_TAG_B : XRT_LOCK_TAG_A;
}

// The side's count, with the item that is noted as moving. Needs no lock.
size_t xrt_side_count(const xrt_side* side);

// With the channel locked: queues the node of an armed waiter.
XRT_INLINE void channel_register(xrt_channel* channel, xrt_direction direction, xrt_node* node) {
  queue_append(&channel->hub.waiters[direction], node);
  channel->hub.registered++;
}

// Takes back a node that did not win.
void xrt_channel_unregister(xrt_channel* channel, xrt_direction direction, xrt_node* node);

// With the channel locked: takes the nodes of waiters that are no longer armed off the front of
// both queues. They stay registered until their owners come for them, except for those of `served`,
// a waiter that the caller has just claimed here, or NULL.
void xrt_channel_drop_lost(xrt_channel* channel, const xrt_waiter* served);

// How many items are buffered. Needs no lock.
size_t xrt_channel_count(const xrt_channel* channel);

// The xrt_describe of a wait whose subject is a side.
void xrt_channel_describe(const void* subject, xrt_writer* out);

// The constructors, for any item size that fits 32 bits.
bool xrt_channel_init(xchannel* storage, size_t item_size, size_t capacity);
xchannel* xrt_channel_create(size_t item_size, size_t capacity);

#endif  // XRT_CHANNEL_INTERNAL_CHANNEL_H_
