// A thread's select sleeps on an event, which it makes only once it has registered. On a
// cooperative scheduler the same call suspends a coroutine instead, and makes none.

#include "xrt/select/internal/thread.h"

#include "xrt/event/event.h"

typedef struct {
  _Alignas(XRT_CACHE_LINE) xrt_waiter waiter;
  xevent event;
} selector;

static xevent* event_of(xrt_waiter* waiter) {
  return &container_of(waiter, selector, waiter)->event;
}

static bool event_sleep(xrt_waiter* waiter, xdeadline deadline) {
  return xrtEventWaitUntil(event_of(waiter), deadline) == XWAIT_OK;
}

static xwaitresult event_park(xrt_waiter* waiter, xdeadline deadline) {
  xrtEventInit(event_of(waiter), false, false);
  xwaitresult outcome = xrt_thread_park(waiter, deadline, event_sleep);
  xrtEventUnit(event_of(waiter));
  return outcome;
}

// The event's lock publishes what the winner wrote, and keeps the event alive until it is set.
static void event_wake(xrt_waiter* waiter) {
  if (!thread_wake_if_spinning(waiter)) xrtEventSet(event_of(waiter));
}

xchannelselectresult xrt_select_on_thread(xrt_cases set, xrt_limit limit, xrt_cancel_flag* cancel,
                                          const xrt_policy* policy) {
  static const xrt_parker parker = {.park = event_park, .wake = event_wake};
  selector self;
  xrt_caller caller = blocking_caller(cancel, limit);
  return xrt_select(set, limit, stack_waiter_init(&self.waiter, caller, &parker), policy);
}
