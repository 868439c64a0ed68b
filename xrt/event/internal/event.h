// The inside of an event. The wait list's lock covers all that changes. While the event is set, no
// armed waiter is in the list.

#ifndef XRT_EVENT_INTERNAL_EVENT_H_
#define XRT_EVENT_INTERNAL_EVENT_H_

#include "xrt/event/event.h"
#include "xrt/wait/internal/wait_list.h"

enum { XRT_EVENT_MAGIC = 0x78657674 };  // "xevt"

typedef struct __attribute__((may_alias)) {
  uint32_t magic;  // Anything but XRT_EVENT_MAGIC is no event.
  bool manual_reset;
  bool on_heap;
  bool signaled;
  xrt_wait_list waiters;
  uint32_t version;  // Counts the times that it has been cleared, for a select.
} xrt_event;

// These two set the last error when they fail.

XRT_INLINE bool check_event_address(const void* storage) {
  return (storage && (uintptr_t)storage % _Alignof(xevent) == 0) ||
         fail(XERR_ARGUMENT, "the event is null or misaligned");
}

XRT_INLINE bool check_event(const void* storage) {
  return check_event_address(storage) && (((const xrt_event*)storage)->magic == XRT_EVENT_MAGIC ||
                                          fail(XERR_STATE, "the event is not initialized"));
}

static inline void describe_event(const void* event, xrt_writer* out) {
  out->print(out, "wait for event %p", event);
}

// With the lock held.
XRT_INLINE void event_clear(xrt_event* event) {
  ASSERT_HELD(&event->waiters.lock);
  event->version += event->signaled;
  event->signaled = false;
}

// With the lock held: if the event is set, takes what a wait takes.
XRT_INLINE bool event_take(xrt_event* event) {
  ASSERT_HELD(&event->waiters.lock);
  if (!event->signaled) return false;
  if (!event->manual_reset) event_clear(event);
  return true;
}

#endif  // XRT_EVENT_INTERNAL_EVENT_H_
