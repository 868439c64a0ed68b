// The state of a channel.
//
// Every channel has a buffer, a closed flag, and a queue of blocked calls for each direction. How
// items get through it depends on its *flavour*, which flavour.h chooses by the capacity:
//
//   handoff.c   Capacity 0 or 1. Items mostly go straight from call to call, under one lock.
//   ring.c      Capacity 2 and up. Senders and receivers work apart, each side under its own lock.
//
// To *lock the channel* is to take all its flavour's locks. Whenever it is not locked:
//
//  1. It buffers at most `capacity` items.
//  2. If an armed sender is queued, the buffer is full. If an armed receiver is, it is empty. So a
//     newcomer that finds the buffer usable overtakes nobody.
//  3. Armed senders and receivers are queued together only if they belong to one select.
//  4. If it is closed, both queues are empty.
//  5. `registered` counts the nodes whose owners may still lock it. Some of those may be lost, and
//     out of their queue already.
//
// The queues, `registered` and `closed` are written only with the channel locked, so any one of its
// locks is enough to read them. Under a lock, relaxed accesses are as good as plain ones.
//
// Freeing a channel locks it first, so it stays alive until a call has released its last lock.

#ifndef XRT_CHANNEL_INTERNAL_CHANNEL_H_
#define XRT_CHANNEL_INTERNAL_CHANNEL_H_

#include "xrt/channel/channel.h"
#include "xrt/wait/internal/waiter.h"

// Anything else is no channel.
enum {
  XRT_CHANNEL_OF_POINTERS = 0x78636870,  // "xchp"
  XRT_CHANNEL_OF_OTHER_ITEMS,
};

typedef enum { XRT_RECV, XRT_SEND } xrt_direction;

enum { XRT_DIRECTIONS = 2 };

XRT_INLINE xrt_direction opposite(xrt_direction direction) {
  return (xrt_direction)(direction ^ 1);
}

// One side of the ring flavour: see ring.c.
typedef struct {
  xrt_lock lock;               // Covers the rest. Others read the atomics without it.
  atomic_bool follows_stream;  // The other side is busy: reading its count too often slows both.
  atomic_size_t moved;         // How many items have ever passed this side. It wraps.
  atomic_size_t cached_end;    // What `moved` may reach, by the other side's count as last read.
  size_t offset;               // Of the next slot, in bytes.
} xrt_ring_side;

// The hand-off flavour: see handoff.c. The arrays are indexed by direction.
typedef struct {
  xrt_lock lock;
  void* slot_items[XRT_DIRECTIONS];  // See handoff_slot.h.
  xrt_futex slot_states[XRT_DIRECTIONS];
  _Atomic uint32_t moves;  // Into and out of the buffer, so it is odd while that is full. It wraps.
  bool streaming;          // The last thread that waited in a slot was served there.
} xrt_handoff;

// Each group has a cache line. The queues lie between the sides, because processors fetch lines in
// pairs.
typedef struct __attribute__((may_alias)) xrt_channel {
  // Constant.
  _Alignas(XRT_CACHE_LINE) uint32_t magic;
  uint32_t item_size;
  size_t capacity;
  size_t buffer_size;  // In bytes.
  char* buffer;
  uintptr_t lowest, highest;  // The storage and the buffer both lie in between.
  uint32_t first_lock;        // The offsets of the flavour's locks, in the order of taking them.
  uint32_t second_lock;       // Or 0.

  _Alignas(XRT_CACHE_LINE) xrt_ring_side senders;

  _Alignas(XRT_CACHE_LINE) xrt_queue waiters[XRT_DIRECTIONS];
  uint32_t registered;
  atomic_bool closed;
  xrt_handoff handoff;

  _Alignas(XRT_CACHE_LINE) xrt_ring_side receivers;

  _Alignas(XRT_CACHE_LINE) atomic_size_t owners;  // 0 unless it was created.
  bool owns_buffer;
  xchanneldrainfn drop;  // With its context, covered by the channel's lock.
  void* drop_context;
  _Atomic(const char*) name;  // Released and acquired, so that a reader sees the text.
  // For the select that has the channel locked: see xrt/select/internal/lock_set.h.
  _Atomic(const void*) lock_set;
  struct xrt_channel* next_locked;
} xrt_channel;

_Static_assert(offsetof(xrt_channel, receivers) - offsetof(xrt_channel, waiters) == XRT_CACHE_LINE,
               "a hand-off should move one cache line");
_Static_assert(sizeof(xrt_channel) + XRT_CACHE_LINE - _Alignof(xchannel) <= sizeof(xchannel),
               "the channel outgrew its public storage");

// The channel lies at the first cache-line boundary in its storage.
XRT_INLINE xrt_channel* channel_in(xchannel* storage) {
  return (xrt_channel*)(((uintptr_t)storage + XRT_CACHE_LINE - 1) & -(uintptr_t)XRT_CACHE_LINE);
}

XRT_INLINE xrt_lock* lock_at(const xrt_channel* channel, uint32_t offset) {
  return (xrt_lock*)((char*)channel + offset);
}

XRT_INLINE const char* channel_name(const xrt_channel* channel) {
  return load_acquire(&channel->name);
}

void xrt_channel_lock(xrt_channel* channel);
void xrt_channel_unlock(xrt_channel* channel);
void xrt_channel_unlock_and_wake(xrt_channel* channel, xrt_wakes wakes);

XRT_INLINE bool channel_try_lock(xrt_channel* channel) {
  if (!lock_try(lock_at(channel, channel->first_lock))) return false;
  if (!channel->second_lock || lock_try(lock_at(channel, channel->second_lock))) return true;
  lock_release(lock_at(channel, channel->first_lock));
  return false;
}

XRT_INLINE void assert_locked(const xrt_channel* channel) {
  ASSERT_HELD(lock_at(channel, channel->first_lock));
  XRT_ASSERT(!channel->second_lock || lock_is_held(lock_at(channel, channel->second_lock)));
}

// With the channel locked, and `count` items in it: whether the invariants above hold, as far as
// the front of each queue shows.
XRT_INLINE bool invariants_hold(const xrt_channel* channel, size_t count) {
  const xrt_node* receiver = queue_first(&channel->waiters[XRT_RECV]);
  const xrt_node* sender = queue_first(&channel->waiters[XRT_SEND]);
  bool receiver_waits = receiver && waiter_is_armed(receiver->waiter);
  bool sender_waits = sender && waiter_is_armed(sender->waiter);
  return count <= channel->capacity && (!sender_waits || count == channel->capacity) &&
         (!receiver_waits || count == 0) &&
         (!sender_waits || !receiver_waits || sender->waiter == receiver->waiter) &&
         (!load_relaxed(&channel->closed) || (!sender && !receiver)) &&
         channel->registered >= (uint32_t)(sender != NULL) + (receiver != NULL);
}

#endif  // XRT_CHANNEL_INTERNAL_CHANNEL_H_
