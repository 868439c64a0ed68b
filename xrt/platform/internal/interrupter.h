// What lets another thread end one xrt_sockets_wait(). It is used once, and then closed. No call
// here changes errno.

#ifndef XRT_PLATFORM_INTERNAL_INTERRUPTER_H_
#define XRT_PLATFORM_INTERNAL_INTERRUPTER_H_

#include <stdbool.h>

#include "xrt/platform/internal/io.h"

typedef struct {
  xrt_handle read_end, write_end;  // They may be the same. On Windows they are an event.
} xrt_interrupter;

// Fails for lack of descriptors or memory.
bool xrt_interrupter_open(xrt_interrupter* interrupter);
void xrt_interrupter_close(const xrt_interrupter* interrupter);

// Makes `read_end` readable.
void xrt_interrupter_send(const xrt_interrupter* interrupter);

#endif  // XRT_PLATFORM_INTERNAL_INTERRUPTER_H_
