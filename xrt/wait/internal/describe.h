// How a wait says what it waits for, in a dump. The dump brings the writer, so that a program that
// never dumps links no formatting.

#ifndef XRT_WAIT_INTERNAL_DESCRIBE_H_
#define XRT_WAIT_INTERNAL_DESCRIBE_H_

#include "xrt/platform/internal/base.h"
#include "xrt/wait/wait.h"

typedef struct xrt_writer xrt_writer;

struct xrt_writer {
  // As printf.
  void (*print)(xrt_writer* out, const char* format, ...) XRT_PRINTS;
  // A name that a user has given, in quotes and made safe to show.
  void (*print_name)(xrt_writer* out, const char* name);
  xdeadline now;  // On the clock of the scheduler that is being dumped.
};

// Writes a phrase such as `receive on channel "jobs" (0/4)`. The waiter stays armed meanwhile, so
// `subject` is alive. A peer may be waiting for it to finish with a lock held: take none.
typedef void (*xrt_describe)(const void* subject, xrt_writer* out);

#endif  // XRT_WAIT_INTERNAL_DESCRIBE_H_
