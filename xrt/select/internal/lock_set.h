// The channels that one select has locked.
//
// Deadlock is avoided by address: a select waits for a channel only while it holds none that lies
// higher, and otherwise only tries the lock. The set is a list threaded through the channels
// themselves, so it takes no memory however many cases there are, and it has each channel once
// however many cases name it.

#ifndef XRT_SELECT_INTERNAL_LOCK_SET_H_
#define XRT_SELECT_INTERNAL_LOCK_SET_H_

#include "xrt/select/internal/cases.h"

// All zeroes is empty. Its address marks its channels, so it must not move while it has any.
typedef struct {
  xrt_channel* first;  // In the order of locking.
  xrt_channel* last;
  uintptr_t highest;  // The highest of their addresses.
  size_t count;
} xrt_lock_set;

// Locks `channel`, unless it is in the set already. Fails if somebody else has it and waiting for
// it could deadlock.
bool xrt_lock_set_try_add(xrt_lock_set* locks, xrt_channel* channel);

// Locks the channels of all the cases. Those that were in the set may be unlocked in between.
void xrt_lock_set_add_all(xrt_lock_set* locks, xrt_cases set);

// Unlocks them all. No channel is read once it is unlocked: the chosen one may be freed at once.
void xrt_lock_set_release(xrt_lock_set* locks);

#endif  // XRT_SELECT_INTERNAL_LOCK_SET_H_
