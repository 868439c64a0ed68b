// Catching signals. One thread at a time may make these calls, and none changes errno.

#ifndef XRT_PLATFORM_INTERNAL_SIGNALS_H_
#define XRT_PLATFORM_INTERNAL_SIGNALS_H_

#include <stdbool.h>
#include <stdint.h>

enum { XRT_SIGNAL_NUMBERS = 129 };  // Every system's are below this.

// Whether `number` is a signal that a program may catch. Any thread.
bool xrt_signal_is_catchable(int number);

// Catches the next arrival of a signal, if that is not being done already. The handler puts the
// earlier one back, counts the arrival, and calls xrt_wakeup_send().
void xrt_signal_catch_once(int number);

// Puts the earlier handler back, unless an arrival has.
void xrt_signal_restore(int number);

// How often it has been caught. It wraps.
uint32_t xrt_signal_arrivals(int number);

// For the child of a fork: puts all the earlier handlers back.
void xrt_signals_reset(void);

#endif  // XRT_PLATFORM_INTERNAL_SIGNALS_H_
