// The inside of a channel: a ring with a side for senders and a side for receivers, and between
// them a hub where blocked calls wait.
//
// Invariants, whenever the channel is not locked:
//  * An armed sender is queued only if the ring is full, and an armed receiver only if it is empty.
//    That is why nobody can overtake them.
//  * Armed senders and receivers are queued together only if they belong to one select.
//  * A closed channel has empty queues.
//
// Locks. Each side's lock covers that side. To lock the channel is to take both, the senders'
// first; a rendezvous has no ring and uses the hub's lock instead. The hub is written only with the
// channel locked, so either side's lock is enough to read it.

#ifndef XRT_CHANNEL_INTERNAL_CHANNEL_H_
#define XRT_CHANNEL_INTERNAL_CHANNEL_H_

#include "xrt/channel/channel.h"
#include "xrt/wait/internal/error.h"
#include "xrt/wait/internal/waiter.h"

#define XRT_CHANNEL_ALIVE UINT32_C(0x7863686e)

typedef enum { XRT_RECV, XRT_SEND } xrt_direction;

XRT_INLINE xrt_direction opposite(xrt_direction direction) {
  return (xrt_direction)(direction ^ 1);
}

typedef struct {
  xrt_lock lock;
  atomic_size_t moved;  // Items that have ever passed this side, modulo its range.
  size_t limit;         // What `moved` may reach, going by our last look at the other side.
  size_t slot;          // The next one.
} xrt_side;

typedef struct {
  xrt_lock lock;
  uint32_t registered;   // Nodes whose owners may still lock the channel.
  xrt_queue waiters[2];  // By direction.
  // By direction: how often a close or a blocked peer may have made it ready. Never reset.
  _Atomic uint32_t arrivals[2];
  atomic_bool closed;
} xrt_hub;

// One cache line for each group. The hub keeps the sides out of each other's prefetched pair.
typedef struct __attribute__((may_alias)) {
  _Alignas(XRT_CACHE_LINE) uint32_t magic;
  uint32_t item_size;
  size_t capacity;
  size_t ring_size;  // In bytes.
  char* ring;

  _Alignas(XRT_CACHE_LINE) xrt_side senders;
  _Alignas(XRT_CACHE_LINE) xrt_hub hub;
  _Alignas(XRT_CACHE_LINE) xrt_side receivers;

  _Alignas(XRT_CACHE_LINE) atomic_size_t owners;  // 0 unless it was created.
  bool owns_ring;
  xchanneldrainfn drop;  // With its context, covered by the channel's lock.
  void* drop_context;
  _Atomic(const char*) name;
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

// The checks set the last error when they fail.

XRT_INLINE bool check_storage(const xchannel* storage) {
  return likely(storage && (uintptr_t)storage % _Alignof(xchannel) == 0) ||
         fail(XERR_ARGUMENT, "the channel is null or misaligned");
}

XRT_INLINE bool check_channel(xchannel* storage) {
  return check_storage(storage) && (likely(channel_in(storage)->magic == XRT_CHANNEL_ALIVE) ||
                                    fail(XERR_STATE, "the channel is not initialized"));
}

XRT_INLINE bool check_pointer_channel(xchannel* storage) {
  return check_channel(storage) &&
         (likely(channel_in(storage)->item_size == sizeof(void*)) ||
          fail(XERR_ARGUMENT, "a pointer call on a channel of another item size"));
}

XRT_INLINE bool check_pointer_output(void** out) {
  return likely(out && (uintptr_t)out % _Alignof(void*) == 0) ||
         fail(XERR_ARGUMENT, "the output is null or misaligned");
}

XRT_INLINE bool overlaps_channel(xchannel* storage, const void* data, size_t size) {
  const xrt_channel* channel = channel_in(storage);
  return ranges_overlap(data, size, storage, sizeof *storage) ||
         ranges_overlap(data, size, channel->ring, channel->ring_size);
}

XRT_INLINE bool check_apart(xchannel* storage, const void* data, size_t size) {
  return likely(!overlaps_channel(storage, data, size)) ||
         fail(XERR_ARGUMENT, "the output or value lies inside a channel or its ring");
}

// For `size` bytes of values. Only an output may be null.
XRT_INLINE bool check_items(xchannel* storage, xrt_direction direction, const void* data,
                            size_t size) {
  if (data) return check_apart(storage, data, size);
  return direction == XRT_RECV || size == 0 || fail(XERR_ARGUMENT, "the value to send is null");
}

XRT_INLINE void channel_lock(xrt_channel* channel) {
  if (channel->capacity == 0) {
    lock_acquire(&channel->hub.lock);
  } else {
    lock_acquire(&channel->senders.lock);
    lock_acquire(&channel->receivers.lock);
  }
}

// Freeing a channel locks it first, so it stays alive until the last of these releases.
XRT_INLINE void channel_unlock(xrt_channel* channel) {
  if (channel->capacity == 0) {
    lock_release(&channel->hub.lock);
  } else {
    lock_release(&channel->receivers.lock);
    lock_release(&channel->senders.lock);
  }
}

// With the channel locked: records that a call in `direction` may now be ready.
XRT_INLINE void channel_note_arrival(xrt_channel* channel, xrt_direction direction) {
  _Atomic uint32_t* arrivals = &channel->hub.arrivals[direction];
  store_release(arrivals, load_relaxed(arrivals) + 1);  // Pairs with channel_version().
}

// Grows whenever a call in `direction` may have become ready. Needs no lock.
XRT_INLINE size_t channel_version(xrt_channel* channel, xrt_direction direction) {
  // The loads pair with ring_move() and channel_note_arrival().
  return load_acquire(&side_of(channel, opposite(direction))->moved) +
         load_acquire(&channel->hub.arrivals[direction]);
}

// With the channel locked: queues the node of an armed waiter.
XRT_INLINE void channel_register(xrt_channel* channel, xrt_direction direction, xrt_node* node) {
  channel_note_arrival(channel, opposite(direction));
  queue_append(&channel->hub.waiters[direction], node);
  channel->hub.registered++;
}

// Takes back a node that did not win.
void xrt_channel_unregister(xrt_channel* channel, xrt_direction direction, xrt_node* node);

// What a dump shows of a wait on `channel`.
void xrt_channel_describe(const xrt_channel* channel, xrt_direction direction, xrt_wait_info* info);

// The constructors, for any item size that fits 32 bits.
bool xrt_channel_init(xchannel* storage, size_t item_size, size_t capacity);
xchannel* xrt_channel_create(size_t item_size, size_t capacity);

// The one send and the one receive of a pointer, behind all their spellings.
xwaitresult xrt_channel_send(xchannel* storage, void* item, xrt_limit limit, xrt_caller caller);
xwaitresult xrt_channel_recv(xchannel* storage, void** out, xrt_limit limit, xrt_caller caller);

#endif  // XRT_CHANNEL_INTERNAL_CHANNEL_H_
