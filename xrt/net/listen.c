// The server's end: binding, listening and accepting.

#include "xrt/cosched/internal/sim_tcp.h"
#include "xrt/net/internal/call.h"
#include "xrt/net/internal/resolve.h"
#include "xrt/platform/internal/socket.h"

// Returns NULL, or the step that has failed, with the reason in errno.
static const char* bind_and_listen(xrt_handle handle, const xrt_address* address,
                                   xrt_socket_kind kind, bool serves_both_families) {
  xrt_family family = xrt_address_family(address);
  bool listens = kind == XRT_LISTENING_SOCKET;
  if ((family == XRT_IPV6 && !xrt_socket_serve_ipv4(handle, serves_both_families)) ||
      (listens && family != XRT_UNIX && !xrt_socket_allow_rebinding(handle))) {
    return "setsockopt";
  }
  if (!xrt_socket_bind(handle, address)) return "bind";
  return listens && !xrt_socket_listen(handle) ? "listen" : NULL;
}

// The same for a new socket.
static const char* open_on(xrt_handle* handle, const xrt_address* address, xrt_socket_kind kind,
                           bool serves_both_families) {
  if (!xrt_socket_open(xrt_address_family(address), kind, handle)) return "socket";
  const char* failed_step = bind_and_listen(*handle, address, kind, serves_both_families);
  if (failed_step) xrt_socket_close(*handle);
  return failed_step;
}

// It goes on only past an address that this machine does not have. After any other failure, such
// as a port that is in use, clients would reach somebody else.
static bool open_on_first(xsocket* socket, const xrt_candidates* found, xrt_socket_kind kind) {
  for (size_t i = 0;; i++) {
    xrt_handle handle;
    const char* failed_step = open_on(&handle, &found->addresses[i], kind, found->has_no_host);
    if (!failed_step) {
      xrt_net_init(socket, handle, kind, &(xrt_address){0});
      return true;
    }
    bool is_missing = errno == EAFNOSUPPORT || errno == EADDRNOTAVAIL;
    if (!is_missing || i + 1 == found->count) return fail_io(errno, failed_step);
  }
}

static xsocket* listen_as(xrt_socket_kind kind, const char* address) {
  xrt_candidates found;
  if (!xrt_resolve_local(&found, address, kind)) return NULL;
  xsocket* socket = xrt_net_allocate();
  if (socket && !open_on_first(socket, &found, kind)) {
    xrt_net_discard(socket);
    socket = NULL;
  }
  xrt_candidates_free(&found);
  return socket;
}

xsocket* xrtNetListen(const char* address) { return listen_as(XRT_LISTENING_SOCKET, address); }

xsocket* xrtNetListenUdp(const char* address) { return listen_as(XRT_DATAGRAM_SOCKET, address); }

static xrt_attempt attempt_accept(xsocket* listener, void* connection) {
  xrt_handle handle;
  xrt_address peer;
  xrt_attempt outcome = xrt_socket_accept(listener->shared.handle, &handle, &peer);
  if (outcome == XRT_SUCCEEDED) xrt_net_init(connection, handle, XRT_STREAM_SOCKET, &peer);
  return outcome;
}

xwaitresult xrtNetAccept(xsocket* listener, xsocket** out, xdeadline deadline, xcancel* token) {
  static const xrt_net_operation accepting = {
      .interest = XRT_READ, .is_exclusive = true, .step = "accept", .verb = "accept on"};
  if (out) *out = NULL;
  if (!check_socket(listener) || !check_pointers(out)) return XWAIT_ERROR;
  if (listener->kind != XRT_LISTENING_SOCKET)
    return fail_wait(XERR_STATE, "the socket is no listener");
  xsocket* connection = xrt_net_allocate();
  if (!connection) return XWAIT_ERROR;
  xwaitresult result =
      net_perform(listener, &accepting, attempt_accept, connection, deadline, token);
  if (result != XWAIT_OK) {
    xrt_net_discard(connection);
    return result;
  }
  *out = connection;
  if (xrt_self.coroutine) {
    xrt_reactor_report_accept();
    xrt_sim_tcp_report_accept();
  }
  return XWAIT_OK;
}
