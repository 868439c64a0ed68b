// Blocking a thread until one of a few sockets is ready. Unlike a poller, this keeps nothing from
// one wait to the next.

#ifndef XRT_PLATFORM_INTERNAL_SOCKET_WAIT_H_
#define XRT_PLATFORM_INTERNAL_SOCKET_WAIT_H_

#include <stddef.h>

#include "xrt/platform/internal/interrupter.h"

// Succeeds once one of `sockets` is ready, also by an error or a hang-up, or `interrupter` has been
// sent. That may be NULL. Gives XRT_WOULD_BLOCK at the deadline, which may be 0, and XRT_SKIPPED
// after a signal.
xrt_attempt xrt_sockets_wait(const xrt_handle* sockets, size_t count, xrt_interest interest,
                             const xrt_interrupter* interrupter, int64_t deadline);

#endif  // XRT_PLATFORM_INTERNAL_SOCKET_WAIT_H_
