// For those who make their own system calls: adopting a handle, lending one, and waiting for it.

#include "xrt/net/internal/call.h"
#include "xrt/net/internal/readiness.h"

static bool find_kind(xrt_handle handle, xrt_socket_kind* kind) {
  if (!xrt_socket_find_kind(handle, kind))
    return fail(XERR_ARGUMENT, "the handle is no open socket");
  if (*kind == XRT_OTHER_SOCKET) {
    return fail(XERR_ARGUMENT, "the socket carries neither a stream nor datagrams");
  }
  return true;
}

xsocket* xrtNetAdopt(xnethandle handle) {
  xrt_socket_kind kind;
  xsocket* socket = find_kind(handle, &kind) ? xrt_net_allocate() : NULL;
  if (!socket) return NULL;
  if (!xrt_socket_take_over(handle)) {
    fail_io(errno, "making the socket non-blocking");
    xrt_net_discard(socket);
    return NULL;
  }
  xrt_address peer = xrt_socket_peer_address(handle);
  xrt_net_init(socket, handle, kind, &peer);
  return socket;
}

// The pin publishes the flag to a close.
bool xrtNetLend(xsocket* socket, xnethandle* out) {
  if (!check_socket(socket) || !check_pointers(out)) return false;
  if (!socket_pin(&socket->shared)) return fail_closed();
  store_relaxed(&socket->is_lent, true);
  *out = socket->shared.handle;
  socket_unpin(&socket->shared);
  return true;
}

static xrt_attempt attempt_poll(xsocket* socket, void* interest) {
  return xrt_readiness_poll(socket, *(const xrt_interest*)interest);
}

static xwaitresult wait_for(xsocket* socket, xrt_interest interest, xdeadline deadline,
                            xcancel* token) {
  xrt_net_operation waiting = {
      .interest = interest,
      .step = "poll",
      .verb = interest == XRT_READ ? "wait to read from" : "wait to write to"};
  if (!check_socket(socket)) return XWAIT_ERROR;
  return net_perform(socket, &waiting, attempt_poll, &interest, deadline, token);
}

xwaitresult xrtNetWaitReadable(xsocket* socket, xdeadline deadline, xcancel* token) {
  return wait_for(socket, XRT_READ, deadline, token);
}

xwaitresult xrtNetWaitWritable(xsocket* socket, xdeadline deadline, xcancel* token) {
  return wait_for(socket, XRT_WRITE, deadline, token);
}
