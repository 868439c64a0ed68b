#include "xrt/event/event.h"

#include "xrt/event/internal/event.h"
#include "xrt/wait/internal/alloc.h"

_Static_assert(sizeof(xrt_event) <= sizeof(xevent), "the event outgrew its public storage");

// Returns the event with its lock held, or NULL with the last error set.
static xrt_event* enter(xevent* event) {
  if (!check_event(event)) return NULL;
  xrt_event* self = (xrt_event*)event;
  lock_acquire(&self->waiters.lock);
  return self;
}

bool xrtEventInit(xevent* event, bool manual_reset, bool signaled) {
  if (!check_event_address(event)) return false;
  *(xrt_event*)event =
      (xrt_event){.magic = XRT_EVENT_MAGIC, .manual_reset = manual_reset, .signaled = signaled};
  return true;
}

xevent* xrtEventCreate(bool manual_reset, bool signaled) {
  xevent* event = xrt_alloc(sizeof *event, "out of memory for an event");
  if (event && xrtEventInit(event, manual_reset, signaled)) ((xrt_event*)event)->on_heap = true;
  return event;
}

// Taking the lock lets a setter whose effect the caller has seen get out of the event first.
static bool retire(xevent* event, bool on_heap) {
  xrt_event* self = enter(event);
  if (!self) return false;
  bool waited_on = !wait_list_is_idle(&self->waiters);
  lock_release(&self->waiters.lock);
  if (waited_on) return fail(XERR_STATE, "the event still has a waiter");
  if (self->on_heap != on_heap) {
    return fail(XERR_STATE, "an event from Init needs Unit, and one from Create needs Destroy");
  }
  self->magic = 0;
  return true;
}

bool xrtEventUnit(xevent* event) { return retire(event, false); }

bool xrtEventDestroy(xevent* event) {
  if (event && !retire(event, true)) return false;
  xrt_free(event);
  return true;
}

bool xrtEventSet(xevent* event) {
  xrt_event* self = enter(event);
  if (!self) return false;
  xrt_wakes wakes = {0};
  if (self->manual_reset) {
    xrt_wait_list_claim_all(&self->waiters, XWAIT_OK, &wakes);
    self->signaled = true;
  } else {
    self->signaled = !xrt_wait_list_claim(&self->waiters, XWAIT_OK, &wakes);
  }
  xrt_wait_list_unlock_and_wake(&self->waiters, wakes);
  return true;
}

bool xrtEventReset(xevent* event) {
  xrt_event* self = enter(event);
  if (!self) return false;
  event_clear(self);
  lock_release(&self->waiters.lock);
  return true;
}

static xwaitresult wait_on(xevent* event, xrt_limit limit) {
  xrt_caller caller = blocking_caller(NULL, limit);
  xrt_event* self = limit_check(limit) ? enter(event) : NULL;
  if (!self) return XWAIT_ERROR;
  if (!event_take(self)) {
    xrt_wait_request request = {.describe = describe_event, .subject = self};
    return xrt_wait_list_wait(&self->waiters, &request, limit, caller);
  }
  lock_release(&self->waiters.lock);
  return XWAIT_OK;
}

xwaitresult xrtEventTryWait(xevent* event) { return wait_on(event, XRT_LIMIT_TRY); }

xwaitresult xrtEventWait(xevent* event) { return wait_on(event, XRT_LIMIT_NONE); }

xwaitresult xrtEventWaitFor(xevent* event, int64_t milliseconds) {
  return wait_on(event, limit_for(milliseconds));
}

xwaitresult xrtEventWaitUntil(xevent* event, xdeadline deadline) {
  return wait_on(event, limit_until(deadline));
}
