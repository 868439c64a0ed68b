// The inside of an event. The wait list's lock covers `signaled`. While the event is set, no armed
// waiter is in the list.

#ifndef XRT_EVENT_INTERNAL_EVENT_H_
#define XRT_EVENT_INTERNAL_EVENT_H_

#include "xrt/wait/internal/wait_list.h"

enum { XRT_EVENT_MAGIC = 0x78657674 };  // "xevt"

typedef struct __attribute__((may_alias)) {
  uint32_t magic;  // Anything but XRT_EVENT_MAGIC is no event.
  bool manual_reset;
  bool on_heap;
  bool signaled;
  xrt_wait_list waiters;
} xrt_event;

// With the lock held: if the event is set, takes what a wait takes.
XRT_INLINE bool event_take(xrt_event* event) {
  ASSERT_HELD(&event->waiters.lock);
  if (!event->signaled) return false;
  event->signaled = event->manual_reset;
  return true;
}

#endif  // XRT_EVENT_INTERNAL_EVENT_H_
