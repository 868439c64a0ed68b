#include "xrt/task/case.h"

#include "xrt/select/internal/cases.h"
#include "xrt/task/internal/group.h"

static xgroup* lock_group(xrt_operands operands) {
  xgroup* group = operands.object;
  lock_acquire(&group->waiters.lock);
  return group;
}

static bool check(xrt_operands operands) { return check_group(operands.object); }

static void describe(xrt_operands operands, xrt_writer* out) {
  xrt_group_describe(operands.object, out);
}

static bool is_done(xrt_operands operands) { return xrt_group_is_done(operands.object); }

static uint32_t version(xrt_operands operands) {
  xgroup* group = lock_group(operands);
  uint32_t number = group->version;
  lock_release(&group->waiters.lock);
  return number;
}

static void enqueue(xrt_operands operands, xrt_node* node) {
  xgroup* group = lock_group(operands);
  xrt_wakes wakes = {0};
  xrt_wait_list_register(&group->waiters, node);
  if (load_relaxed(&group->unfinished) == 0) xrt_wait_list_claim(&group->waiters, XWAIT_OK, &wakes);
  xrt_wait_list_unlock_and_wake(&group->waiters, wakes);
}

static void dequeue(xrt_operands operands, xrt_node* node) {
  xrt_wait_list_unregister(&((xgroup*)operands.object)->waiters, node);
}

xchannelcase xrtGroupCaseDone(xgroup* group) {
  static const xrt_source source = {.check = check,
                                    .describe = describe,
                                    .looks_ready = is_done,
                                    .version = version,
                                    .enqueue = enqueue,
                                    .dequeue = dequeue};
  return source_case(&source, (xrt_operands){.object = group});
}
