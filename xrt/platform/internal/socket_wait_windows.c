#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/socket_wait.h"

#ifdef XRT_ON_WINDOWS

#include "xrt/platform/internal/afd_windows.h"

bool xrt_interrupter_open(xrt_interrupter* interrupter) {
  HANDLE event = CreateEventW(NULL, TRUE, FALSE, NULL);
  interrupter->read_end = interrupter->write_end = (xrt_handle)event;
  return event != NULL;
}

void xrt_interrupter_close(const xrt_interrupter* interrupter) {
  CloseHandle((HANDLE)interrupter->read_end);
}

void xrt_interrupter_send(const xrt_interrupter* interrupter) {
  SetEvent((HANDLE)interrupter->write_end);
}

xrt_attempt xrt_sockets_wait(const xrt_handle* sockets, size_t count, xrt_interest interest,
                             const xrt_interrupter* interrupter, int64_t deadline) {
  return xrt_afd_wait(sockets, count, interest == XRT_READ ? AFD_READABLE : AFD_WRITABLE,
                      interrupter ? (HANDLE)interrupter->read_end : NULL, deadline);
}

#endif  // XRT_ON_WINDOWS
