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
  const xrt_wait_request* request;
  xrt_cancel_flag* second_flag;  // Or NULL.
  xrt_node node, second_flag_node;
} list_wait;

static void unlock(void* wait) { lock_release(&((list_wait*)wait)->list->lock); }

static void register_and_unlock(void* wait, xrt_waiter* waiter) {
  list_wait* self = wait;
  const xrt_wait_request* request = self->request;
  self->node = (xrt_node){.waiter = waiter, .data = request->data};
  if (request->goes_first) {
    queue_prepend(&self->list->queue, &self->node);
    self->list->registered++;
  } else {
    xrt_wait_list_register(self->list, &self->node);
  }
  unlock(self);
  if (request->on_registered) request->on_registered(request->data);
  if (self->second_flag) {
    self->second_flag_node = (xrt_node){.waiter = waiter};
    xrt_cancel_flag_register(self->second_flag, &self->second_flag_node, XWAIT_CANCELLED);
  }
}

static void unregister(void* wait, xwaitresult outcome) {
  list_wait* self = wait;
  if (self->second_flag) xrt_cancel_flag_unregister(self->second_flag, &self->second_flag_node);
  if (!outcome_is_from_node(outcome)) xrt_wait_list_unregister(self->list, &self->node);
}

xwaitresult xrt_wait_list_wait(xrt_wait_list* list, const xrt_wait_request* request,
                               xrt_limit limit, xrt_caller caller) {
  ASSERT_HELD(&list->lock);
  list_wait self;
  self.list = list;
  self.request = request;
  self.second_flag = caller_second_flag(caller);
  if (cancel_flag_is_set(self.second_flag)) {
    unlock(&self);
    return XWAIT_CANCELLED;
  }
  xrt_waiter storage;
  xrt_waiter* waiter = caller_waiter(caller, &storage);
  if (request->thread_parker) storage.parker = request->thread_parker;
  storage.backoff.ahead =
      request->goes_first ? 0 : (uint16_t)min_size(list->registered, UINT16_MAX);
  waiter->describe = request->describe;
  waiter->subject = request->subject;
  xwaitresult outcome = wait_sequence(
      (xrt_wait_steps){unlock, register_and_unlock, unregister, NULL}, &self, waiter, limit);
  return outcome == XWAIT_TIMEOUT && cancel_flag_is_set(self.second_flag) ? XWAIT_CANCELLED
                                                                          : outcome;
}

xrt_node* xrt_wait_list_first(xrt_wait_list* list) {
  ASSERT_HELD(&list->lock);
  xrt_node* node;
  while ((node = queue_first(&list->queue)) && !waiter_is_armed(node->waiter)) {
    queue_remove_first(&list->queue, node);
  }
  return node;
}

bool xrt_wait_list_claim_first(xrt_wait_list* list, xwaitresult outcome, xrt_wakes* wakes) {
  ASSERT_HELD(&list->lock);
  XRT_ASSERT(outcome_is_from_node(outcome));
  xrt_node* node = queue_first(&list->queue);
  queue_remove_first(&list->queue, node);
  if (!node_claim(node, outcome)) return false;
  list->registered--;
  wakes_add(wakes, node);
  return true;
}

xrt_node* xrt_wait_list_claim(xrt_wait_list* list, xwaitresult outcome, xrt_wakes* wakes) {
  ASSERT_HELD(&list->lock);
  for (xrt_node* node; (node = queue_first(&list->queue));) {
    if (xrt_wait_list_claim_first(list, outcome, wakes)) return node;
  }
  return NULL;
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
