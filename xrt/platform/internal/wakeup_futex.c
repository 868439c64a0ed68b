// A futex's wake is one system call, and so async-signal-safe. Windows' handlers are threads.

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/wakeup.h"

#ifdef XRT_USE_WAKEUP_FUTEX

#include "xrt/platform/internal/atomics.h"
#include "xrt/platform/internal/futex.h"

enum { QUIET = 1, SENT };  // Not 0, which xrt_futex_add_and_wake() does not take.

static xrt_futex state = QUIET;

int xrt_wakeup_open(void) { return 0; }

void xrt_wakeup_reset(void) { store_relaxed(&state, QUIET); }

void xrt_wakeup_send(void) {
  // Unchecked order: the explorer has no signals. This is the release that wakeup.h promises.
  if (atomic_exchange_explicit(&state, SENT, memory_order_release) == QUIET) {
    xrt_futex_add_and_wake(&state, 0, 1, NULL);
  }
}

void xrt_wakeup_wait(int64_t deadline) {
  xrt_futex_wait(&state, QUIET, deadline);
  // Unchecked order: the other half of the above.
  atomic_exchange_explicit(&state, QUIET, memory_order_acquire);
}

#endif  // XRT_USE_WAKEUP_FUTEX
