#include "xrt/testing/wait_internals.h"

#include <stdlib.h>

#include "xrt/wait/internal/sequence.h"
#include "xrt/wait/internal/wait_list.h"

struct test_lock {
  xrt_lock lock;
};

test_lock* test_lock_create(void) { return calloc(1, sizeof(test_lock)); }

void test_lock_acquire(test_lock* lock) { lock_acquire(&lock->lock); }

void test_lock_release(test_lock* lock) { lock_release(&lock->lock); }

bool test_lock_try(test_lock* lock) { return lock_try(&lock->lock); }

test_lock_state test_lock_peek(test_lock* lock) {
  uint32_t word = lock_peek(&lock->lock);
  return (test_lock_state){.word = word,
                           .is_held = word & XRT_LOCK_HELD,
                           .is_tagged = word & XRT_LOCK_TAG_MASK,
                           .version = word / XRT_LOCK_VERSION_UNIT};
}

bool test_lock_try_unchanged(test_lock* lock, test_lock_state seen) {
  return lock_try_unchanged(&lock->lock, seen.word, XRT_LOCK_TAG_B);
}

void test_lock_age(test_lock* lock) {
  store_relaxed(&lock->lock.state, -(uint32_t)XRT_LOCK_VERSION_UNIT);
  store_relaxed(&lock->lock.version_copy, -(uint32_t)XRT_LOCK_VERSION_UNIT);
}

size_t test_back_off(test_backoff_style style, size_t most, int64_t* spun) {
  const xrt_backoff_style* chosen =
      style == TEST_FOR_WAKE ? &XRT_BACKOFF_FOR_WAKE : &XRT_BACKOFF_FOR_HOLDER;
  xrt_backoff backoff = {0};
  size_t steps = 0;
  while (steps < most && xrt_backoff_step(&backoff, chosen)) steps++;
  *spun += backoff.spun;
  return steps;
}

void test_backoff_report_arrival(void) { xrt_backoff_report_arrival(); }

int64_t test_backoff_begin_sleep(void) { return xrt_backoff_begin_sleep(); }

void test_backoff_end_sleep(int64_t since, uint16_t ahead) {
  xrt_backoff_end_sleep(&(xrt_backoff){.ahead = ahead}, since);
}

void test_backoff_report_wake(void) { xrt_backoff_report_wake(); }

void test_use_virtual_clock(bool on) {
  static xrt_virtual_clock clock = {.now = 1};
  xrt_self.virtual_clock = on ? &clock : NULL;
}

struct test_list {
  xrt_wait_list list;
  xrt_wakes wakes;  // The holder's.
};

struct test_flag {
  xrt_cancel_flag flag;
};

test_list* test_list_create(void) { return calloc(1, sizeof(test_list)); }

void test_list_lock(test_list* list) {
  lock_acquire(&list->list.lock);
  list->wakes = (xrt_wakes){0};
}

void test_list_unlock(test_list* list) { xrt_wait_list_unlock_and_wake(&list->list, list->wakes); }

xwaitresult test_list_wait(test_list* list, void* data, xdeadline deadline, test_flag* cancel) {
  return xrt_wait_list_wait(&list->list, &(xrt_wait_request){.data = data}, limit_until(deadline),
                            thread_caller(cancel ? &cancel->flag : NULL));
}

void* test_list_claim(test_list* list, xwaitresult outcome) {
  xrt_node* node = xrt_wait_list_claim(&list->list, outcome, &list->wakes);
  return node ? node->data : NULL;
}

bool test_list_is_idle(test_list* list) { return wait_list_is_idle(&list->list); }

void test_list_wake_all(test_list* list, xwaitresult outcome) {
  xrt_wait_list_wake_all(&list->list, outcome);
}

size_t test_list_registered(test_list* list) {
  lock_acquire(&list->list.lock);
  size_t registered = list->list.registered;
  lock_release(&list->list.lock);
  return registered;
}

test_flag* test_flag_create(void) { return calloc(1, sizeof(test_flag)); }

void test_flag_set(test_flag* flag) {
  xrt_wakes wakes = {0};
  lock_acquire(&flag->flag.lock);
  cancel_flag_set(&flag->flag, &wakes);
  lock_release(&flag->flag.lock);
  xrt_wakes_deliver(wakes);
}

struct test_waiter {
  xrt_waiter waiter;
  xrt_node nodes[2];
  int wakes;
};

static void count_wake(xrt_waiter* waiter) { container_of(waiter, test_waiter, waiter)->wakes++; }

test_waiter* test_waiter_create(void) {
  static const xrt_parker parker = {.wake = count_wake};
  test_waiter* self = calloc(1, sizeof *self);
  if (self) xrt_waiter_arm(stack_waiter_init(&self->waiter, thread_caller(NULL), &parker));
  return self;
}

void test_waiter_register(test_waiter* waiter, int node, test_list* list) {
  waiter->nodes[node] =
      (xrt_node){.waiter = &waiter->waiter, .data = waiter, .index = (uint16_t)node};
  lock_acquire(&list->list.lock);
  xrt_wait_list_register(&list->list, &waiter->nodes[node]);
  lock_release(&list->list.lock);
}

void test_waiter_unregister(test_waiter* waiter, int node, test_list* list) {
  xrt_wait_list_unregister(&list->list, &waiter->nodes[node]);
}

test_waiter_state test_waiter_peek(test_waiter* waiter) {
  return (test_waiter_state){waiter->wakes, (xwaitresult)waiter->waiter.outcome,
                             waiter->waiter.index};
}

bool test_has_assertions(void) {
#ifdef NDEBUG
  return false;
#else
  return true;
#endif
}
