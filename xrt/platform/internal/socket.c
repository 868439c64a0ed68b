// The calls that are the same on every system.

#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/socket.h"

#include "xrt/platform/internal/system_sockets.h"

bool xrt_socket_has_peer(xrt_handle socket) {
  xrt_address peer;
  return succeeded(getpeername(socket, sockaddr_in_place(&peer), room_for_sockaddr(&peer)));
}

xrt_attempt xrt_socket_connect_outcome(xrt_handle socket) {
  int error = socket_option(socket, SOL_SOCKET, SO_ERROR);
  if (error == 0 && xrt_socket_has_peer(socket)) return XRT_SUCCEEDED;
  if (error >= 0) errno = error ? errno_of_socket_error(error) : ECONNABORTED;
  return XRT_FAILED;
}

bool xrt_socket_send_at_once(xrt_handle socket) {
  return set_socket_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
}

bool xrt_socket_acknowledge_at_once(xrt_handle socket) {
#ifdef TCP_QUICKACK
  return set_socket_option(socket, IPPROTO_TCP, TCP_QUICKACK, 1);
#else
  return socket_option(socket, IPPROTO_TCP, TCP_NODELAY) >= 0;
#endif
}
