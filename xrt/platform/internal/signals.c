#include "xrt/platform/internal/signals.h"

#include <errno.h>

#include "xrt/platform/internal/atomics.h"
#include "xrt/platform/internal/signal_handlers.h"
#include "xrt/platform/internal/thread.h"
#include "xrt/platform/internal/wakeup.h"

// A handler may run on any thread at any time, and can take no lock. So whoever swaps the state to
// RESTORING is the one to put the earlier handler back, and nobody installs ours meanwhile.
enum { NOT_CATCHING, CATCHING, RESTORING };

static struct {
  _Atomic uint32_t state;
  _Atomic uint32_t arrivals;  // Relaxed: the wake-up publishes it.
} signals[XRT_SIGNAL_NUMBERS];

// An arrival is counted before the state allows another xrt_signal_catch_once(). Otherwise it could
// count for a token that is made after the earlier handler has been seen to be back.
static void restore(int number, uint32_t arrivals) {
  // Unchecked order: the explorer has no signals. These two pass the saved handler back and forth.
  bool is_ours =
      compare_and_swap(&signals[number].state, CATCHING, RESTORING, memory_order_acquire);
  if (is_ours) xrt_handler_put_back(number);
  add_relaxed(&signals[number].arrivals, arrivals);
  // Unchecked order: as above.
  if (is_ours) store_release(&signals[number].state, NOT_CATCHING);
}

void xrt_signal_arrive(int number) {
  int saved = errno;
  restore(number, 1);
  xrt_wakeup_send();
  errno = saved;
}

bool xrt_signal_is_being_caught(int number) {
  return load_relaxed(&signals[number].state) == CATCHING;
}

void xrt_signal_catch_once(int number) {
  uint32_t state;
  // Unchecked order: see restore().
  while ((state = load_acquire(&signals[number].state)) == RESTORING) xrt_thread_yield();
  if (state == CATCHING) return;
  xrt_handler_save(number);
  // Unchecked order: see restore().
  store_release(&signals[number].state, CATCHING);
  xrt_handler_install(number);
}

void xrt_signal_restore(int number) { restore(number, 0); }

uint32_t xrt_signal_arrivals(int number) { return load_relaxed(&signals[number].arrivals); }

void xrt_signals_reset(void) {
  for (int number = 1; number < XRT_SIGNAL_NUMBERS; number++) {
    if (load_relaxed(&signals[number].state) == NOT_CATCHING) continue;
    xrt_handler_put_back(number);
    store_relaxed(&signals[number].state, NOT_CATCHING);
  }
}
