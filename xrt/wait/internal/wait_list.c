#include "xrt/wait/internal/wait_list.h"

#include "xrt/wait/internal/sequence.h"

void xrt_wait_list_register(xrt_wait_list* list, xrt_node* node) {
  ASSERT_HELD(&list->lock);
  queue_append(&list->queue, node);
  list->registered++;
}

void xrt_wait_list_unregister(xrt_wait_list* list, xrt_node* node) {
  lock_acquire(&list->lock);
  XRT_ASSERT(list->registered > 0);
  queue_leave(&list->queue, node);
  list->registered--;
  lock_release(&list->lock);
}

typedef struct {
  xrt_wait_list* list;
  xrt_node node;
} list_wait;

static void unlock(void* wait) { lock_release(&((list_wait*)wait)->list->lock); }

static void register_and_unlock(void* wait, xrt_waiter* waiter) {
  list_wait* self = wait;
  self->node.waiter = waiter;
  xrt_wait_list_register(self->list, &self->node);
  unlock(self);
}

static void unregister(void* wait, xwaitresult outcome) {
  list_wait* self = wait;
  if (!outcome_is_from_node(outcome)) xrt_wait_list_unregister(self->list, &self->node);
}

xwaitresult xrt_wait_list_wait(xrt_wait_list* list, void* data, xrt_limit limit, xrt_caller caller,
                               xrt_describe describe) {
  ASSERT_HELD(&list->lock);
  list_wait self = {.list = list, .node.data = data};
  xrt_waiter storage;
  xrt_waiter* waiter = caller_waiter(caller, &storage);
  waiter->describe = describe;
  waiter->subject = data;
  return wait_sequence((xrt_wait_steps){unlock, register_and_unlock, unregister, NULL}, &self,
                       waiter, limit);
}

xrt_node* xrt_wait_list_claim(xrt_wait_list* list, xwaitresult outcome, xrt_wakes* wakes) {
  ASSERT_HELD(&list->lock);
  XRT_ASSERT(outcome_is_from_node(outcome));
  xrt_node* node = queue_claim(&list->queue, outcome);
  if (!node) return NULL;
  list->registered--;
  wakes_add(wakes, node);
  return node;
}

void xrt_wait_list_claim_all(xrt_wait_list* list, xwaitresult outcome, xrt_wakes* wakes) {
  while (xrt_wait_list_claim(list, outcome, wakes)) {
  }
}

void xrt_wait_list_unlock_and_wake(xrt_wait_list* list, xrt_wakes wakes) {
  lock_release(&list->lock);
  xrt_wakes_deliver(wakes);
}

void xrt_wait_list_wake_all(xrt_wait_list* list, xwaitresult outcome) {
  xrt_wakes wakes = {0};
  lock_acquire(&list->lock);
  xrt_wait_list_claim_all(list, outcome, &wakes);
  xrt_wait_list_unlock_and_wake(list, wakes);
}
