#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/errors.h"

#ifdef XRT_ON_WINDOWS

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "xrt/platform/internal/windows_api.h"

// msvcrt's strerror() knows none of the values for sockets, so those have their words here.
static const struct {
  int winsock, code;
  const char* words;
} ERRORS[] = {
    {WSAEACCES, EACCES, NULL},
    {WSAEADDRINUSE, EADDRINUSE, "Address already in use"},
    {WSAEADDRNOTAVAIL, EADDRNOTAVAIL, "Address not available"},
    {WSAEAFNOSUPPORT, EAFNOSUPPORT, "Address family not supported"},
    {WSAECONNABORTED, ECONNABORTED, "Connection aborted"},
    {WSAECONNREFUSED, ECONNREFUSED, "Connection refused"},
    {WSAECONNRESET, ECONNRESET, "Connection reset by peer"},
    {WSAEDESTADDRREQ, EDESTADDRREQ, "Destination address required"},
    {WSAEFAULT, EFAULT, NULL},
    {WSAEHOSTUNREACH, EHOSTUNREACH, "No route to host"},
    {WSAEINVAL, EINVAL, NULL},
    {WSAEISCONN, EISCONN, "Socket is already connected"},
    {WSAEMFILE, EMFILE, NULL},
    {WSAEMSGSIZE, EMSGSIZE, "Message too long"},
    {WSAENETDOWN, ENETDOWN, "Network is down"},
    {WSAENETRESET, ECONNRESET, "Connection reset by peer"},
    {WSAENETUNREACH, ENETUNREACH, "Network is unreachable"},
    {WSAENOBUFS, ENOBUFS, "No buffer space available"},
    {WSAENOTCONN, ENOTCONN, "Socket is not connected"},
    {WSAENOTSOCK, ENOTSOCK, "Not a socket"},
    {WSAEOPNOTSUPP, EOPNOTSUPP, "Operation not supported"},
    {WSAESHUTDOWN, EPIPE, NULL},
    {WSAETIMEDOUT, ETIMEDOUT, "Connection timed out"},
    {WSAEWOULDBLOCK, EAGAIN, NULL},
    // Winsock passes these three on from the rest of the system.
    {ERROR_FILE_NOT_FOUND, ENOENT, NULL},
    {ERROR_PATH_NOT_FOUND, ENOENT, NULL},
    {ERROR_NOT_ENOUGH_MEMORY, ENOMEM, NULL},
};

enum { ERROR_COUNT = sizeof ERRORS / sizeof *ERRORS };

int xrt_errno_of_winsock(int error) {
  for (size_t i = 0; i < ERROR_COUNT; i++) {
    if (ERRORS[i].winsock == error) return ERRORS[i].code;
  }
  return error > WSABASEERR ? error : EIO;
}

void xrt_describe_errno(int code, char* text, size_t size) {
  const char* words = NULL;
  for (size_t i = 0; i < ERROR_COUNT; i++) {
    if (ERRORS[i].code == code) words = ERRORS[i].words;
  }
  if (code > WSABASEERR) {
    snprintf(text, size, "Winsock error %d", code);
  } else {
    snprintf(text, size, "%s", words ? words : strerror(code));  // Its buffer is the thread's.
  }
}

#endif  // XRT_ON_WINDOWS
