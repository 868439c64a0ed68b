#include "xrt/select/internal/lock_set.h"

XRT_INLINE void append(xrt_lock_set* locks, xrt_channel* channel) {
  channel->next_locked = NULL;
  *(locks->first ? &locks->last->next_locked : &locks->first) = channel;
  locks->last = channel;
  if ((uintptr_t)channel > locks->highest) locks->highest = (uintptr_t)channel;
  locks->count++;
}

// `lock_set` is read without the channel's lock. What must not happen is that we take a channel for
// ours when it is not. Only we store our address there, and we clear it before we unlock, and a
// thread always sees its own latest store. An earlier set at this address did the same.
XRT_INLINE bool try_add(xrt_lock_set* locks, xrt_channel* channel) {
  if ((uintptr_t)channel > locks->highest) {
    if (unlikely(!channel_try_lock(channel))) xrt_channel_lock(channel);
  } else if (load_relaxed(&channel->lock_set) == locks) {
    return true;
  } else if (!channel_try_lock(channel)) {
    return false;
  }
  store_relaxed(&channel->lock_set, locks);
  append(locks, channel);
  return true;
}

bool xrt_lock_set_try_add(xrt_lock_set* locks, xrt_channel* channel) {
  return try_add(locks, channel);
}

// Unlocks the channels from address `bound` up.
XRT_INLINE void release_from(xrt_lock_set* locks, uintptr_t bound) {
  xrt_channel* next = locks->first;
  *locks = (xrt_lock_set){0};
  while (next) {
    xrt_channel* channel = next;
    next = channel->next_locked;
    if ((uintptr_t)channel < bound) {
      append(locks, channel);
    } else {
      store_relaxed(&channel->lock_set, NULL);
      xrt_channel_unlock(channel);
    }
  }
}

void xrt_lock_set_release(xrt_lock_set* locks) { release_from(locks, 0); }

// A pass over the cases finds the lowest channel that could not be had, and locks all those below
// it. We give up the ones above it and wait for it. What lies below is never given up again, so
// each pass gains at least one channel for good, and most often there is only one pass.
void xrt_lock_set_add_all(xrt_lock_set* locks, xrt_cases set) {
  for (;;) {
    xrt_channel* busy = NULL;
    for (const xchannelcase* option = set.cases; option < set.cases + set.count; option++) {
      if (!case_is_channel(option)) continue;
      xrt_channel* channel = case_channel(option);
      if (unlikely(busy) && (uintptr_t)channel >= (uintptr_t)busy) continue;
      if (!try_add(locks, channel)) busy = channel;
    }
    if (likely(!busy)) return;
    release_from(locks, (uintptr_t)busy);
    xrt_lock_set_try_add(locks, busy);  // It is the highest now, so this waits and succeeds.
  }
}
