#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/socket_wait.h"

#ifdef XRT_USE_POSIX

#include <poll.h>

#include "xrt/platform/internal/system_sockets.h"
#include "xrt/platform/internal/timeouts.h"

xrt_attempt xrt_sockets_wait(const xrt_handle* sockets, size_t count, xrt_interest interest,
                             const xrt_interrupter* interrupter, int64_t deadline) {
  struct pollfd entries[XRT_MAX_WAITED_SOCKETS + 1];
  for (size_t i = 0; i < count; i++) {
    entries[i] =
        (struct pollfd){.fd = sockets[i], .events = interest == XRT_READ ? POLLIN : POLLOUT};
  }
  if (interrupter)
    entries[count++] = (struct pollfd){.fd = interrupter->read_end, .events = POLLIN};
  int ready = poll(entries, count, milliseconds_until(deadline));
  if (ready < 0) return attempt_from_errno();
  return ready ? XRT_SUCCEEDED : XRT_WOULD_BLOCK;
}

#endif  // XRT_USE_POSIX
