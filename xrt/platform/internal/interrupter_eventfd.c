#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/interrupter.h"

#ifdef XRT_USE_INTERRUPTER_EVENTFD

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

bool xrt_interrupter_open(xrt_interrupter* interrupter) {
  int saved = errno;
  interrupter->read_end = interrupter->write_end = eventfd(0, EFD_CLOEXEC);
  errno = saved;
  return interrupter->read_end >= 0;
}

void xrt_interrupter_close(const xrt_interrupter* interrupter) { close(interrupter->read_end); }

void xrt_interrupter_send(const xrt_interrupter* interrupter) {
  eventfd_write(interrupter->write_end, 1);
}

#endif  // XRT_USE_INTERRUPTER_EVENTFD
