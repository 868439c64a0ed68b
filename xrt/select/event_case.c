// An event as a select's case.

#include "xrt/event/internal/event.h"
#include "xrt/select/internal/cases.h"
#include "xrt/select/select.h"

static xrt_event* lock_event(xrt_operands operands) {
  xrt_event* event = operands.object;
  lock_acquire(&event->waiters.lock);
  return event;
}

static bool check(xrt_operands operands) { return check_event(operands.object); }

static void describe(xrt_operands operands, xrt_writer* out) {
  describe_event(operands.object, out);
}

static bool is_set(xrt_operands operands) {
  xrt_event* event = lock_event(operands);
  bool signaled = event->signaled;
  lock_release(&event->waiters.lock);
  return signaled;
}

static xrt_try_result try_commit(xrt_operands operands) {
  xrt_event* event = lock_event(operands);
  bool taken = event_take(event);
  lock_release(&event->waiters.lock);
  return taken ? XRT_TRY_OK : XRT_TRY_NOT_READY;
}

static uint32_t version(xrt_operands operands) {
  xrt_event* event = lock_event(operands);
  uint32_t number = event->version;
  lock_release(&event->waiters.lock);
  return number;
}

static void enqueue(xrt_operands operands, xrt_node* node) {
  xrt_event* event = lock_event(operands);
  xrt_wakes wakes = {0};
  xrt_wait_list_register(&event->waiters, node);
  // While the event is set, the only waiter that can be claimed is the one that has just come.
  if (event->signaled && xrt_wait_list_claim(&event->waiters, XWAIT_OK, &wakes)) event_take(event);
  xrt_wait_list_unlock_and_wake(&event->waiters, wakes);
}

static void dequeue(xrt_operands operands, xrt_node* node) {
  xrt_wait_list_unregister(&((xrt_event*)operands.object)->waiters, node);
}

xchannelcase xrtChannelCaseEvent(xevent* event) {
  static const xrt_source source = {.check = check,
                                    .describe = describe,
                                    .looks_ready = is_set,
                                    .try_commit = try_commit,
                                    .version = version,
                                    .enqueue = enqueue,
                                    .dequeue = dequeue};
  return source_case(&source, (xrt_operands){.object = event});
}
