#include "xrt/net/internal/socket.h"

#include "xrt/platform/internal/socket.h"

_Static_assert(offsetof(xsocket, shared) == 0, "the last holder frees the socket through it");

xsocket* xrt_net_allocate(void) { return xrt_alloc(sizeof(xsocket), "out of memory for a socket"); }

void xrt_net_discard(xsocket* socket) {
  int saved = errno;
  xrt_free(socket);
  errno = saved;
}

void xrt_net_init(xsocket* socket, xrt_handle handle, xrt_socket_kind kind,
                  const xrt_address* peer) {
  xrt_address local = xrt_socket_local_address(handle);
  *socket = (xsocket){.shared = {.handle = handle, .holds = 1},
                      .owners = 1,
                      .kind = kind,
                      .family = xrt_address_family(&local),
                      .port = xrt_address_port(&local)};
  xrt_address_format(&local, socket->local, sizeof socket->local);
  xrt_address_format(peer, socket->peer, sizeof socket->peer);
  socket->serves_ipv4_too =
      kind == XRT_DATAGRAM_SOCKET && socket->family == XRT_IPV6 && xrt_socket_serves_ipv4(handle);
  if (is_tcp_connection(socket)) xrt_socket_send_at_once(handle);
}

void xrt_net_report_connected(xsocket* socket) {
  if (is_tcp_connection(socket)) xrt_socket_send_at_once(socket->shared.handle);
  xrt_address local = xrt_socket_local_address(socket->shared.handle);
  if (local.size == 0) return;
  socket->port = xrt_address_port(&local);
  xrt_address_format(&local, socket->local, sizeof socket->local);
}

void xrt_net_describe(const xsocket* socket, xrt_writer* out) {
  out->print(out, "socket ");
  out->print_name(out, socket->local);
  if (!socket->peer[0]) return;
  out->print(out, " to ");
  out->print_name(out, socket->peer);
}
