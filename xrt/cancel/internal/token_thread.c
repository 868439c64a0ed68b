#include "xrt/cancel/internal/token_thread.h"

#include "xrt/platform/internal/thread_start.h"
#include "xrt/wait/internal/error.h"
#include "xrt/wait/internal/lock.h"

typedef struct {
  size_t holds;
  const xrt_duty* duties[XRT_DUTIES];  // Those that have ever held it.
} workload;

// The lock covers the rest. It is held with no other, also while the thread is started.
static xrt_lock lock;
static workload work;
static bool is_running, resets_after_fork;

// The inherited tokens are left alone, since threads that are gone may have been using them.
static void reset_after_fork(void) {
  for (int kind = 0; kind < XRT_DUTIES; kind++) {
    if (work.duties[kind]) work.duties[kind]->reset();
  }
  xrt_wakeup_reset();
  lock = (xrt_lock){0};
  work.holds = 0;
  is_running = false;
}

static void* run(void* unused) {
  for (;;) {
    lock_acquire(&lock);
    workload present = work;
    is_running = present.holds > 0;
    lock_release(&lock);
    if (present.holds == 0) return unused;

    xdeadline earliest = XRT_DEADLINE_NEVER;
    for (int kind = 0; kind < XRT_DUTIES; kind++) {
      xdeadline next = present.duties[kind] ? present.duties[kind]->cancel_due() : earliest;
      if (next < earliest) earliest = next;
    }
    xrt_wakeup_wait(earliest);
  }
}

// Returns 0, or an errno value.
static int start(void) {
  ASSERT_HELD(&lock);
  int error = resets_after_fork ? 0 : xrt_call_after_fork(reset_after_fork);
  resets_after_fork = !error;
  if (!error) error = xrt_wakeup_open();
  return error ? error : xrt_thread_start_without_signals(run);
}

bool xrt_token_thread_hold(const xrt_duty* duty) {
  lock_acquire(&lock);
  work.duties[duty->kind] = duty;
  int error = is_running ? 0 : start();
  is_running = !error;
  work.holds += !error;
  lock_release(&lock);
  return !error || fail_io(error, "starting the thread for deadlines and signals");
}

void xrt_token_thread_release(void) {
  lock_acquire(&lock);
  bool was_last = --work.holds == 0;
  lock_release(&lock);
  if (was_last) xrt_wakeup_send();
}
