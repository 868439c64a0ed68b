// The lock, the back-off and the wait list, for their own tests. Their headers use C11's atomics,
// which C++17 cannot include, so each function here passes one call on.

#ifndef XRT_TESTING_WAIT_INTERNALS_H_
#define XRT_TESTING_WAIT_INTERNALS_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "xrt/wait/wait.h"

#ifdef __cplusplus
extern "C" {
#endif

// Each of the objects below starts as zeroes, and is freed with free().

// ---- lock.h

typedef struct test_lock test_lock;

typedef struct {
  uint32_t word;  // For test_lock_try_unchanged().
  bool is_held;
  bool is_tagged;
  uint32_t version;
} test_lock_state;

test_lock* test_lock_create(void);
void test_lock_acquire(test_lock* lock);
void test_lock_release(test_lock* lock);
bool test_lock_try(test_lock* lock);
test_lock_state test_lock_peek(test_lock* lock);
// Sets a tag.
bool test_lock_try_unchanged(test_lock* lock, test_lock_state seen);
// Makes a free lock as it would be one release before its version wraps.
void test_lock_age(test_lock* lock);

// ---- backoff.h

typedef enum { TEST_FOR_WAKE, TEST_FOR_HOLDER } test_backoff_style;

// Backs off until it is time to sleep, or for `most` steps. Returns how many it took, and adds the
// nanoseconds that it meant to spin to `*spun`.
size_t test_back_off(test_backoff_style style, size_t most, int64_t* spun);
void test_backoff_report_arrival(void);
int64_t test_backoff_begin_sleep(void);
// For a wait that had `ahead` others in front of it.
void test_backoff_end_sleep(int64_t since, uint16_t ahead);
void test_backoff_report_wake(void);
// Gives the thread a virtual clock, or with NULL takes it away.
void test_use_virtual_clock(bool on);

// ---- wait_list.h

typedef struct test_list test_list;
typedef struct test_flag test_flag;

test_list* test_list_create(void);
void test_list_lock(test_list* list);
// Also wakes those that have been claimed since it was locked.
void test_list_unlock(test_list* list);
// These three need the lock. A claim gives the `data` of the node, or NULL.
xwaitresult test_list_wait(test_list* list, void* data, xdeadline deadline, test_flag* cancel);
void* test_list_claim(test_list* list, xwaitresult outcome);
bool test_list_is_idle(test_list* list);
// These two take it.
void test_list_wake_all(test_list* list, xwaitresult outcome);
size_t test_list_registered(test_list* list);

test_flag* test_flag_create(void);
void test_flag_set(test_flag* flag);

// An armed waiter with no thread behind it, and with two nodes, like a select's. Their `data` is
// the waiter.
typedef struct test_waiter test_waiter;

typedef struct {
  int wakes;
  xwaitresult outcome;
  int node;
} test_waiter_state;

test_waiter* test_waiter_create(void);
void test_waiter_register(test_waiter* waiter, int node, test_list* list);
void test_waiter_unregister(test_waiter* waiter, int node, test_list* list);
test_waiter_state test_waiter_peek(test_waiter* waiter);

// Whether the library was compiled with its assertions.
bool test_has_assertions(void);

#ifdef __cplusplus
}

#include <cstdlib>
#include <memory>

namespace xrt_testing {

// Frees one of the objects above at the end of its scope.
template <typename T, T* (*create)()>
class Owned {
 public:
  operator T*() const { return object_.get(); }

 private:
  std::unique_ptr<T, void (*)(void*)> object_{create(), std::free};
};

}  // namespace xrt_testing
#endif

#endif  // XRT_TESTING_WAIT_INTERNALS_H_
