#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/socket_setup.h"

#ifdef XRT_ON_WINDOWS

#include "xrt/platform/internal/socket.h"
#include "xrt/platform/internal/system_sockets.h"

bool xrt_socket_open(xrt_family family, xrt_socket_kind kind, xrt_handle* opened) {
  xrt_sockets_start();
  *opened =
      WSASocketW(xrt_domain_of(family), kind == XRT_DATAGRAM_SOCKET ? SOCK_DGRAM : SOCK_STREAM, 0,
                 NULL, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
  if (!succeeded(*opened == INVALID_SOCKET)) return false;
  if (xrt_socket_make_nonblocking(*opened)) return true;
  xrt_socket_close(*opened);
  return false;
}

bool xrt_socket_take_over(xrt_handle socket) {
  xrt_sockets_start();  // So that the owner's WSACleanup() does not close it.
  if (!xrt_socket_make_nonblocking(socket)) return false;
  SetHandleInformation((HANDLE)socket, HANDLE_FLAG_INHERIT, 0);
  return true;
}

// Windows allows that anyway. Its SO_REUSEADDR would take a port that is still being listened on.
bool xrt_socket_allow_rebinding(xrt_handle socket) {
  (void)socket;
  return true;
}

// Where a close would reset the connection, the peer must not be shown a proper end.
void xrt_socket_disable(xrt_handle socket) {
  shutdown(socket, resets_on_close(socket) ? SD_RECEIVE : SD_BOTH);
}

void xrt_socket_close(xrt_handle socket) { closesocket(socket); }

#endif  // XRT_ON_WINDOWS
