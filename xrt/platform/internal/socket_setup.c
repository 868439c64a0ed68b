// The calls that are the same on every system.

#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/socket_setup.h"

#include "xrt/platform/internal/system_sockets.h"

#ifndef XRT_ON_MACOS
bool xrt_socket_is_listening(xrt_handle socket) {
  return socket_option(socket, SOL_SOCKET, SO_ACCEPTCONN) > 0;
}
#endif

bool xrt_socket_find_kind(xrt_handle handle, xrt_socket_kind* kind) {
  int type = socket_option(handle, SOL_SOCKET, SO_TYPE);
  if (type == SOCK_STREAM) {
    *kind = xrt_socket_is_listening(handle) ? XRT_LISTENING_SOCKET : XRT_STREAM_SOCKET;
  } else {
    *kind = type == SOCK_DGRAM ? XRT_DATAGRAM_SOCKET : XRT_OTHER_SOCKET;
  }
  return type >= 0;
}

bool xrt_socket_serve_ipv4(xrt_handle socket, bool on) {
  return set_socket_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, !on);
}

bool xrt_socket_serves_ipv4(xrt_handle socket) {
  return socket_option(socket, IPPROTO_IPV6, IPV6_V6ONLY) == 0;
}

bool xrt_socket_bind(xrt_handle socket, const xrt_address* address) {
  return succeeded(
      bind(socket, (const struct sockaddr*)address->storage, (socklen_t)address->size));
}

// The system cuts it down to its own limit, which may be above libc's SOMAXCONN. Windows would cut
// it down to 200, unless it is given as a hint: a negative number.
bool xrt_socket_listen(xrt_handle socket) {
#ifdef XRT_ON_WINDOWS
  return succeeded(listen(socket, -UINT16_MAX));
#else
  return succeeded(listen(socket, UINT16_MAX));
#endif
}

xrt_address xrt_socket_local_address(xrt_handle socket) {
  xrt_address address = {0};
  bool has_one = getsockname(socket, sockaddr_in_place(&address), room_for_sockaddr(&address)) == 0;
  return has_one ? address : (xrt_address){0};
}

xrt_address xrt_socket_peer_address(xrt_handle socket) {
  xrt_address address = {0};
  bool has_one = getpeername(socket, sockaddr_in_place(&address), room_for_sockaddr(&address)) == 0;
  return has_one ? address : (xrt_address){0};
}

bool xrt_socket_shut_output(xrt_handle socket) {
  enum { OUTPUT = 1 };  // SHUT_WR, which Winsock calls SD_SEND.
  return succeeded(shutdown(socket, OUTPUT));
}

void xrt_socket_reset_on_close(xrt_handle socket) {
  struct linger no_time = {.l_onoff = 1, .l_linger = 0};
  setsockopt(socket, SOL_SOCKET, SO_LINGER, (const char*)&no_time, sizeof no_time);
}
