#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/interrupter.h"

#ifdef XRT_USE_INTERRUPTER_PORTABLE

#include <errno.h>

#include "xrt/platform/internal/pipe.h"

bool xrt_interrupter_open(xrt_interrupter* interrupter) {
  int saved = errno, ends[2];
  bool is_open = pipe_open(ends);
  if (is_open) *interrupter = (xrt_interrupter){.read_end = ends[0], .write_end = ends[1]};
  errno = saved;
  return is_open;
}

void xrt_interrupter_close(const xrt_interrupter* interrupter) {
  close(interrupter->read_end);
  close(interrupter->write_end);
}

void xrt_interrupter_send(const xrt_interrupter* interrupter) {
  pipe_write_one(interrupter->write_end);
}

#endif  // XRT_USE_INTERRUPTER_PORTABLE
