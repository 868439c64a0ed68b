// Opening, binding and closing sockets. A call that fails leaves the reason in errno.

#ifndef XRT_PLATFORM_INTERNAL_SOCKET_SETUP_H_
#define XRT_PLATFORM_INTERNAL_SOCKET_SETUP_H_

#include "xrt/platform/internal/address.h"

typedef enum {
  XRT_STREAM_SOCKET,
  XRT_LISTENING_SOCKET,
  XRT_DATAGRAM_SOCKET,
  XRT_OTHER_SOCKET,
} xrt_socket_kind;

// A socket that is non-blocking, and does not survive exec.
bool xrt_socket_open(xrt_family family, xrt_socket_kind kind, xrt_handle* opened);

// Makes one that was opened elsewhere the same.
bool xrt_socket_take_over(xrt_handle socket);

bool xrt_socket_is_listening(xrt_handle socket);

// Fails if `handle` is no socket.
bool xrt_socket_find_kind(xrt_handle handle, xrt_socket_kind* kind);

// These two come before a bind. The first says whether an IPv6 socket serves IPv4 too. The second
// lets a TCP port be bound while its earlier connections are still ending.
bool xrt_socket_serve_ipv4(xrt_handle socket, bool on);
bool xrt_socket_allow_rebinding(xrt_handle socket);

bool xrt_socket_serves_ipv4(xrt_handle socket);

bool xrt_socket_bind(xrt_handle socket, const xrt_address* address);

// With the longest backlog that the system allows.
bool xrt_socket_listen(xrt_handle socket);

// Where there is none, the address has size 0.
xrt_address xrt_socket_local_address(xrt_handle socket);
xrt_address xrt_socket_peer_address(xrt_handle socket);

bool xrt_socket_shut_output(xrt_handle socket);

// For a TCP connection.
void xrt_socket_reset_on_close(xrt_handle socket);

// Ends the socket as a close would, but keeps its number taken, by one that carries nothing. That
// still has to be closed. Windows can only shut a connection down, and keeps the rest until then.
void xrt_socket_disable(xrt_handle socket);

// Leaves errno as it is.
void xrt_socket_close(xrt_handle socket);

#endif  // XRT_PLATFORM_INTERNAL_SOCKET_SETUP_H_
