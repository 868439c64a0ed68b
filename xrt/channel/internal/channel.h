// The state of a channel.
//
// Every channel has a buffer, a closed flag, and a queue of blocked calls for each direction. How
// items get through it depends on its *flavour*, which flavour.h chooses by the capacity:
//
//   handoff.c   Capacity 0 to 4. Senders and receivers take turns, under one lock.
//   ring.c      Capacity 5 and up. Senders and receivers work apart, each side under its own lock.
//
// To *lock the channel* is to take all its flavour's locks. Whenever it is not locked:
//
//  1. It buffers at most `capacity` items.
//  2. If an armed sender is queued or one waits in a slot, the buffer is full. If a receiver does,
//     it is empty. So a newcomer that finds the buffer usable overtakes nobody.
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

// The hand-off slots, by direction: see slot.h. They lie right after the channel's first lock.
typedef struct {
  void* items[XRT_DIRECTIONS];
  xrt_futex states[XRT_DIRECTIONS];
} xrt_slots;

// One side of the ring flavour: see ring.c.
typedef struct {
  xrt_lock lock;             // Covers the rest. Others read the atomics without it.
  xrt_slots slots;           // Only the senders' side uses them.
  atomic_size_t moved;       // How many items have ever passed this side. It wraps.
  atomic_size_t cached_end;  // What `moved` may reach, by the other side's count as last read.
  atomic_size_t lap;         // What `moved` was when the side last stood at the buffer's start.
  _Atomic uint32_t run_end;  // The low bits of what `moved` may reach in a run: see ring.c.
  _Atomic uint16_t pace;     // How the side waits: see below.
} xrt_ring_side;

// A side's *pace* is a guess at what the other side is doing, which changes only how it waits.
// Anybody may store it.
enum {
  // Items come one at a time and each is waited for, as with replies. A receive uses the slot.
  XRT_PACE_SINGLES,
  // They have come otherwise. Each single one that is waited for counts down from here.
  XRT_PACE_BATCHES = 4,
  // From here up, the other side is *streaming*: it moves one item after another, and each look at
  // its count stalls it. The pace is then the lead to give it before a look, in nanoseconds.
  XRT_PACE_STREAM,
};

// The hand-off flavour: see handoff.c.
typedef struct {
  xrt_lock lock;
  xrt_slots slots;
  uint32_t taken;         // How many items have ever left the buffer. It wraps.
  _Atomic uint8_t count;  // How many are in it.
  uint8_t oldest;         // The index of the next to leave.
  uint8_t taken_at_wait;  // The low bits of `taken`, when a receive last had to wait.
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
  // NULL, or what to tell whoever feeds the channel that it is about to be closed, or freed. It is
  // called with no lock held.
  void (*unsubscribe)(xchannel* storage, bool is_freed);

  _Alignas(XRT_CACHE_LINE) xrt_ring_side senders;

  _Alignas(XRT_CACHE_LINE) xrt_queue waiters[XRT_DIRECTIONS];
  uint32_t registered;
  atomic_bool closed;
  xrt_handoff handoff;

  _Alignas(XRT_CACHE_LINE) xrt_ring_side receivers;

  _Alignas(XRT_CACHE_LINE) atomic_size_t owners;  // 0 unless it was created.
  bool owns_buffer;
  xchanneldrainfn drop;  // With the next two, covered by the channel's lock.
  void* drop_context;
  void (*drop_all)(xchannel* storage);  // Gives `drop` the items of a channel that is closed.
  _Atomic(const char*) name;            // Released and acquired, so that a reader sees the text.
  // For the select that has the channel locked: see xrt/select/internal/lock_set.h.
  _Atomic(const void*) lock_set;
  struct xrt_channel* next_locked;
} xrt_channel;

_Static_assert(offsetof(xrt_channel, receivers) - offsetof(xrt_channel, waiters) == XRT_CACHE_LINE,
               "a hand-off should move one cache line");
_Static_assert(offsetof(xrt_ring_side, slots) == sizeof(xrt_lock) &&
                   offsetof(xrt_handoff, slots) == sizeof(xrt_lock),
               "the slots should follow the first lock");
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

// `size` is the item size, which a caller may know as a constant. If it is 0, the buffer is NULL.
XRT_INLINE char* cell_at(const xrt_channel* channel, size_t index, size_t size) {
  return (char*)((uintptr_t)channel->buffer + index * size);
}

XRT_INLINE xrt_ring_side* side_of(xrt_channel* channel, xrt_direction direction) {
  return direction == XRT_SEND ? &channel->senders : &channel->receivers;
}

// With the side's lock held and `moved` as its count: it gives up the cells that it knew to be its
// own, and so has to look again.
XRT_INLINE void side_forget_cells(xrt_ring_side* side, size_t moved) {
  store_relaxed(&side->cached_end, moved);
  store_relaxed(&side->run_end, (uint32_t)moved);
}

// With the channel locked: from now on a call in `direction` has more to deal with than the buffer.
XRT_INLINE void channel_expect_peer(xrt_channel* channel, xrt_direction direction) {
  if (!channel->second_lock) return;
  xrt_ring_side* side = side_of(channel, direction);
  side_forget_cells(side, load_relaxed(&side->moved));
}

void xrt_channel_lock(xrt_channel* channel);
void xrt_channel_unlock(xrt_channel* channel);
void xrt_channel_unlock_and_wake(xrt_channel* channel, xrt_wakes wakes);

// Replaces the drop function, of either kind.
XRT_INLINE void channel_set_drop(xrt_channel* channel, xchanneldrainfn drop, void* context,
                                 void (*drop_all)(xchannel* storage)) {
  xrt_channel_lock(channel);
  channel->drop = drop;
  channel->drop_context = context;
  channel->drop_all = drop_all;
  xrt_channel_unlock(channel);
}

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
