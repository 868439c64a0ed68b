// A thread's select sleeps on an event, which it makes only once it has registered.

#include "xrt/select/select.h"

#include "xrt/event/event.h"
#include "xrt/select/internal/thread.h"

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

static void event_wake(xrt_waiter* waiter) {
  if (!thread_wake_if_spinning(waiter)) xrtEventSet(event_of(waiter));
}

xchannelselectresult xrt_select_on_thread(xrt_cases set, xrt_limit limit, xrt_cancel_flag* cancel,
                                          const xrt_policy* policy) {
  static const xrt_parker parker = {event_park, event_wake};
  selector self;
  return xrt_select(set, limit, thread_waiter_init(&self.waiter, &parker, cancel), policy);
}

static xchannelselectresult select_fairly(const xchannelcase* cases, size_t count,
                                          xrt_limit limit) {
  return xrt_select_on_thread((xrt_cases){cases, count}, limit, NULL, &xrt_fair);
}

xchannelselectresult xrtChannelSelectTry(const xchannelcase* cases, size_t count) {
  return select_fairly(cases, count, XRT_LIMIT_TRY);
}

xchannelselectresult xrtChannelSelect(const xchannelcase* cases, size_t count) {
  return select_fairly(cases, count, XRT_LIMIT_NONE);
}

xchannelselectresult xrtChannelSelectFor(const xchannelcase* cases, size_t count,
                                         int64_t milliseconds) {
  return select_fairly(cases, count, limit_for(milliseconds));
}

xchannelselectresult xrtChannelSelectUntil(const xchannelcase* cases, size_t count,
                                           xdeadline deadline) {
  return select_fairly(cases, count, limit_until(deadline));
}
