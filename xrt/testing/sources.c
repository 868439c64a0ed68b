#include "xrt/testing/sources.h"

#include "xrt/select/internal/cases.h"
#include "xrt/wait/internal/alloc.h"
#include "xrt/wait/internal/wait_list.h"

// The list's lock covers changes. While there is a ticket, no armed waiter is in the list. The
// atomics are sequentially consistent, so that a select reads them in the order of the changes.
struct xrt_tickets {
  xrt_wait_list list;
  atomic_size_t count;
  _Atomic uint32_t version;
};

xrt_tickets* xrt_tickets_create(void) {
  xrt_tickets* box = xrt_alloc(sizeof *box, "out of memory for a box of tickets");
  if (box) *box = (xrt_tickets){0};
  return box;
}

size_t xrt_tickets_waiters(xrt_tickets* box) {
  lock_acquire(&box->list.lock);
  size_t count = box->list.registered;
  lock_release(&box->list.lock);
  return count;
}

bool xrt_tickets_destroy(xrt_tickets* box) {
  if (xrt_tickets_waiters(box) != 0) return false;
  xrt_free(box);
  return true;
}

size_t xrt_tickets_count(xrt_tickets* box) { return atomic_load(&box->count); }

void xrt_tickets_add(xrt_tickets* box) {
  xrt_wakes wakes = {0};
  lock_acquire(&box->list.lock);
  if (!xrt_wait_list_claim(&box->list, XWAIT_OK, &wakes)) atomic_fetch_add(&box->count, 1);
  xrt_wait_list_unlock_and_wake(&box->list, wakes);
}

void xrt_tickets_dismiss(xrt_tickets* box) { xrt_wait_list_wake_all(&box->list, XWAIT_CLOSED); }

// With the lock held.
static bool take_one(xrt_tickets* box) {
  size_t count = xrt_tickets_count(box);
  if (count == 1) atomic_fetch_add(&box->version, 1);
  if (count > 0) atomic_store(&box->count, count - 1);
  return count > 0;
}

static void describe_wait(const void* box, xrt_writer* out) {
  (void)box;
  out->print(out, "take a ticket");
}

xwaitresult xrt_tickets_take(xrt_tickets* box, xdeadline deadline) {
  // One function serves the tests for both. The library's calls each say which kind they are.
  xrt_caller caller = xrt_self.coroutine ? coroutine_caller() : thread_caller(NULL);
  lock_acquire(&box->list.lock);
  if (!take_one(box)) {
    return xrt_wait_list_wait(&box->list, box, limit_until(deadline), caller, describe_wait);
  }
  lock_release(&box->list.lock);
  return XWAIT_OK;
}

// ---- The box as a source.

static bool check(xrt_operands operands) {
  return operands.object || fail(XERR_ARGUMENT, "the box of tickets is null");
}

static bool looks_ready(xrt_operands operands) { return xrt_tickets_count(operands.object) > 0; }

static xrt_try_result try_commit(xrt_operands operands) {
  xrt_tickets* box = operands.object;
  lock_acquire(&box->list.lock);
  bool taken = take_one(box);
  lock_release(&box->list.lock);
  return taken ? XRT_TRY_OK : XRT_TRY_NOT_READY;
}

static void enqueue(xrt_operands operands, xrt_node* node) {
  xrt_tickets* box = operands.object;
  xrt_wakes wakes = {0};
  lock_acquire(&box->list.lock);
  xrt_wait_list_register(&box->list, node);
  // With a ticket in the box, the only waiter that can be claimed is the one that has just come.
  if (xrt_tickets_count(box) > 0 && xrt_wait_list_claim(&box->list, XWAIT_OK, &wakes))
    take_one(box);
  xrt_wait_list_unlock_and_wake(&box->list, wakes);
}

static void dequeue(xrt_operands operands, xrt_node* node) {
  xrt_wait_list_unregister(&((xrt_tickets*)operands.object)->list, node);
}

static uint32_t version(xrt_operands operands) {
  return atomic_load(&((xrt_tickets*)operands.object)->version);
}

static void describe(xrt_operands operands, xrt_writer* out) {
  describe_wait(operands.object, out);
}

xchannelcase xrt_tickets_case(xrt_tickets* box) {
  static const xrt_source source = {.looks_ready = looks_ready,
                                    .try_commit = try_commit,
                                    .describe = describe,
                                    .check = check,
                                    .enqueue = enqueue,
                                    .dequeue = dequeue,
                                    .version = version};
  return source_case(&source, (xrt_operands){.object = box});
}

// ---- The alarm.

static xdeadline alarm_time(xrt_operands operands) { return *(const xdeadline*)operands.object; }

static bool alarm_is_due(xrt_operands operands) { return alarm_time(operands) <= xrt_now(); }

static xrt_try_result alarm_try(xrt_operands operands) {
  return alarm_is_due(operands) ? XRT_TRY_OK : XRT_TRY_NOT_READY;
}

static void alarm_describe(xrt_operands operands, xrt_writer* out) {
  (void)operands;
  out->print(out, "an alarm");
}

xchannelcase xrt_alarm_case(const xdeadline* time) {
  static const xrt_source source = {.looks_ready = alarm_is_due,
                                    .try_commit = alarm_try,
                                    .describe = alarm_describe,
                                    .deadline = alarm_time};
  return source_case(&source, (xrt_operands){.object = (void*)time});
}
