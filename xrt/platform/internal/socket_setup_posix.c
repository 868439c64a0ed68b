#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/socket_setup.h"

#ifdef XRT_USE_POSIX

#include <fcntl.h>
#include <netinet/in.h>
#include <unistd.h>

#include "xrt/platform/internal/posix_io.h"
#include "xrt/platform/internal/socket.h"

bool xrt_socket_open(xrt_family family, xrt_socket_kind kind, xrt_handle* opened) {
  static const int domains[] = {[XRT_IPV4] = AF_INET,
                                [XRT_IPV6] = AF_INET6,
                                [XRT_UNIX] = AF_UNIX,
                                [XRT_OTHER_FAMILY] = AF_UNSPEC};
  int type = kind == XRT_DATAGRAM_SOCKET ? SOCK_DGRAM : SOCK_STREAM;
  *opened = socket(domains[family], type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  return *opened >= 0;
}

bool xrt_socket_take_over(xrt_handle socket) {
  return xrt_socket_make_nonblocking(socket) && fcntl(socket, F_SETFD, FD_CLOEXEC) == 0;
}

bool xrt_socket_find_kind(xrt_handle handle, xrt_socket_kind* kind) {
  int type = socket_option(handle, SO_TYPE);
  if (type == SOCK_STREAM) {
    *kind = socket_option(handle, SO_ACCEPTCONN) > 0 ? XRT_LISTENING_SOCKET : XRT_STREAM_SOCKET;
  } else {
    *kind = type == SOCK_DGRAM ? XRT_DATAGRAM_SOCKET : XRT_OTHER_SOCKET;
  }
  return type >= 0;
}

bool xrt_socket_serve_ipv4(xrt_handle socket, bool on) {
  return setsockopt(socket, IPPROTO_IPV6, IPV6_V6ONLY, &(int){!on}, sizeof(int)) == 0;
}

bool xrt_socket_serves_ipv4(xrt_handle socket) {
  int only = 1;
  getsockopt(socket, IPPROTO_IPV6, IPV6_V6ONLY, &only, &(socklen_t){sizeof only});
  return !only;
}

bool xrt_socket_allow_rebinding(xrt_handle socket) {
  return setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0;
}

bool xrt_socket_bind(xrt_handle socket, const xrt_address* address) {
  return bind(socket, (const struct sockaddr*)address->storage, address->size) == 0;
}

// The system cuts it down to its own limit, which may be above libc's SOMAXCONN.
bool xrt_socket_listen(xrt_handle socket) { return listen(socket, UINT16_MAX) == 0; }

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

bool xrt_socket_shut_output(xrt_handle socket) { return shutdown(socket, SHUT_WR) == 0; }

void xrt_socket_reset_on_close(xrt_handle socket) {
  struct linger no_time = {.l_onoff = 1, .l_linger = 0};
  setsockopt(socket, SOL_SOCKET, SO_LINGER, &no_time, sizeof no_time);
}

// Second best, since it also ends the socket for any other process that has it. Where a close would
// reset the connection, a shutdown must not show the peer a proper end.
static void end_in_place(xrt_handle socket) {
  struct linger linger = {0};
  getsockopt(socket, SOL_SOCKET, SO_LINGER, &linger, &(socklen_t){sizeof linger});
  struct sockaddr nowhere = {.sa_family = AF_UNSPEC};
  bool resets = linger.l_onoff && linger.l_linger == 0;
  if (!resets || connect(socket, &nowhere, sizeof nowhere) != 0) shutdown(socket, SHUT_RDWR);
}

void xrt_socket_disable(xrt_handle socket) {
  int saved = errno;
  xrt_handle unconnected;
  bool is_open = xrt_socket_open(XRT_UNIX, XRT_STREAM_SOCKET, &unconnected);
  if (!is_open || dup3(unconnected, socket, O_CLOEXEC) < 0) end_in_place(socket);
  if (is_open) close(unconnected);
  errno = saved;
}

void xrt_socket_close(xrt_handle socket) {
  int saved = errno;
  close(socket);
  errno = saved;
}

#endif  // XRT_USE_POSIX
