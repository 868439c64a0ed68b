// What signals.c asks of the system. All three calls are async-signal-safe.

#ifndef XRT_PLATFORM_INTERNAL_SIGNAL_HANDLERS_H_
#define XRT_PLATFORM_INTERNAL_SIGNAL_HANDLERS_H_

#include <stdbool.h>

// Remembers the signal's present handler, and puts that back.
void xrt_handler_save(int number);
void xrt_handler_put_back(int number);

// Has the signal call xrt_signal_arrive().
void xrt_handler_install(int number);

// From signals.c.
void xrt_signal_arrive(int number);
bool xrt_signal_is_being_caught(int number);

#endif  // XRT_PLATFORM_INTERNAL_SIGNAL_HANDLERS_H_
