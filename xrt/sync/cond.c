// A condition variable is a wait list and no more. A wait registers before it unlocks its mutex, so
// whoever changes the condition under that mutex finds it. And a signal is a claim, which a waiter
// that has given up refuses, so that it goes to the next.

#include "xrt/cancel/internal/token.h"
#include "xrt/sync/internal/check.h"
#include "xrt/sync/internal/mutex.h"
#include "xrt/sync/sync.h"

typedef struct __attribute__((may_alias)) {
  xrt_wait_list waiters;
} xrt_cond;

_Static_assert(sizeof(xrt_cond) <= sizeof(xcond), "the condition outgrew its public storage");

static bool check_cond(const xcond* cond) {
  return check_address(cond, "the condition variable is null or misaligned");
}

static xrt_wait_list* waiters_of(xcond* cond) { return &((xrt_cond*)cond)->waiters; }

static void describe(const void* cond, xrt_writer* out) {
  out->print(out, "wait on condition %p", cond);
}

// A wait that gives up before it registers keeps its mutex all along.
typedef struct {
  xmutex* mutex;
  bool has_unlocked;
} cond_wait;

static void unlock_mutex(void* data) {
  cond_wait* self = data;
  self->has_unlocked = xrtMutexUnlock(self->mutex);
}

xwaitresult xrtCondWait(xcond* cond, xmutex* mutex, xdeadline deadline, xcancel* token) {
  if (!check_cond(cond) || !check_mutex(mutex)) return XWAIT_ERROR;
  if (!mutex_is_held((xrt_mutex*)mutex)) {
    return fail_wait(XERR_STATE, "a wait on a condition needs its mutex locked");
  }
  cond_wait self = {.mutex = mutex};
  xrt_wait_request request = {
      .describe = describe, .subject = cond, .data = &self, .on_registered = unlock_mutex};
  xrt_wait_list* waiters = waiters_of(cond);
  lock_acquire(&waiters->lock);
  xwaitresult result =
      xrt_wait_list_wait(waiters, &request, limit_until(deadline), any_caller_with(token));
  if (self.has_unlocked) {
    xrtMutexLock(mutex);
  } else {
    yield_if_due(limit_until(deadline));
  }
  return result;
}

// Neither takes the lock for an empty queue. The load cannot miss a wait that has unlocked its
// mutex before the caller locked that, and no other wait has a right to the signal.

bool xrtCondSignal(xcond* cond) {
  if (!check_cond(cond)) return false;
  xrt_wait_list* waiters = waiters_of(cond);
  if (queue_is_empty(&waiters->queue)) return true;
  xrt_wakes wakes = {0};
  lock_acquire(&waiters->lock);
  xrt_wait_list_claim(waiters, XWAIT_OK, &wakes);
  xrt_wait_list_unlock_and_wake(waiters, wakes);
  return true;
}

bool xrtCondBroadcast(xcond* cond) {
  if (!check_cond(cond)) return false;
  xrt_wait_list* waiters = waiters_of(cond);
  if (!queue_is_empty(&waiters->queue)) xrt_wait_list_wake_all(waiters, XWAIT_OK);
  return true;
}
