#include "xrt/sync/case.h"

#include "xrt/select/internal/cases.h"
#include "xrt/sync/internal/check.h"
#include "xrt/sync/internal/permits.h"

static xrt_demand demand_of(xrt_operands operands) {
  return (xrt_demand){.permits = operands.object, .count = operands.argument};
}

static xrt_demand lock_semaphore(xrt_operands operands) {
  xrt_demand demand = demand_of(operands);
  lock_acquire(&demand.permits->waiters.lock);
  return demand;
}

static bool check(xrt_operands operands) { return check_semaphore(operands.object); }

static void describe(xrt_operands operands, xrt_writer* out) {
  xrt_demand demand = demand_of(operands);
  xrt_semaphore_describe(&demand, out);
}

static bool suffices(xrt_operands operands) {
  xrt_demand demand = lock_semaphore(operands);
  bool is_ready = permits_suffice(&demand);
  lock_release(&demand.permits->waiters.lock);
  return is_ready;
}

static xrt_try_result try_commit(xrt_operands operands) {
  xrt_demand demand = lock_semaphore(operands);
  bool taken = permits_try(&demand);
  lock_release(&demand.permits->waiters.lock);
  return taken ? XRT_TRY_OK : XRT_TRY_NOT_READY;
}

static uint32_t version(xrt_operands operands) {
  xrt_permits* permits = lock_semaphore(operands).permits;
  uint32_t number = permits->version;
  lock_release(&permits->waiters.lock);
  return number;
}

// The count is not 0, since such a case is always ready and the select has just found none that is.
static void enqueue(xrt_operands operands, xrt_node* node) {
  xrt_demand demand = lock_semaphore(operands);
  node->data = (void*)operands.argument;
  permits_expect_waiter(&demand);
  xrt_wait_list_register(&demand.permits->waiters, node);
  xrt_permits_serve_and_unlock(&demand);
}

static void dequeue(xrt_operands operands, xrt_node* node) {
  xrt_wait_list_unregister(&demand_of(operands).permits->waiters, node);
  xrt_demand demand = lock_semaphore(operands);
  xrt_permits_serve_and_unlock(&demand);
}

xchannelcase xrtSemaphoreCaseAcquire(xsemaphore* semaphore, size_t count) {
  static const xrt_source source = {.check = check,
                                    .describe = describe,
                                    .looks_ready = suffices,
                                    .try_commit = try_commit,
                                    .version = version,
                                    .enqueue = enqueue,
                                    .dequeue = dequeue};
  return source_case(&source, (xrt_operands){semaphore, count});
}
