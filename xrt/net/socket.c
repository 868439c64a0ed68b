// The calls on any socket: its addresses, its references and its end.

#include "xrt/net/internal/socket.h"

#include "xrt/cosched/internal/sim_tcp.h"
#include "xrt/cosched/internal/socket_watch.h"
#include "xrt/platform/internal/thread_start.h"
#include "xrt/wait/internal/last_touch.h"

int xrtNetPort(const xsocket* socket) { return check_socket(socket) ? socket->port : -1; }

const char* xrtNetLocalAddress(const xsocket* socket) {
  return check_socket(socket) ? socket->local : "";
}

const char* xrtNetPeerAddress(const xsocket* socket) {
  return check_socket(socket) ? socket->peer : "";
}

// The flag is relaxed: it is set after the system call, so whoever sees it meets the shutdown too,
// and the list's lock shows it to a write that is about to wait.
bool xrtNetShutdown(xsocket* connection) {
  if (!check_socket(connection)) return false;
  if (connection->kind != XRT_STREAM_SOCKET) return fail(XERR_STATE, "the socket is no connection");
  if (!socket_pin(&connection->shared)) return fail_closed();
  bool is_shut =
      load_relaxed(&connection->is_shut) || xrt_socket_shut_output(connection->shared.handle);
  socket_unpin(&connection->shared);
  if (!is_shut) return fail_io(errno, "shutdown");
  store_relaxed(&connection->is_shut, true);
  xrt_wait_list_wake_all(&connection->sides[XRT_WRITE].ready, XWAIT_OK);
  sim_tcp_report_send();
  return true;
}

// Leaves errno as it is, so that a failed call can be cleaned up after.
static void end_handle(xsocket* socket, void (*end)(xrt_handle handle)) {
  int cancellation = xrt_thread_defer_cancellation();
  end(socket->shared.handle);
  xrt_thread_restore_cancellation(cancellation);
  xrt_socket_watch_report_close(&socket->shared);
  sim_tcp_report_send();
}

// So that whoever has learnt of a close, and lets go of the socket, can bind its address again.
static void wait_for_closer(xsocket* socket) {
  while (socket_is_closed(&socket->shared) && !load_relaxed(&socket->is_gone)) {
    xrt_wait_for_last_touch(&socket->is_gone, false);
  }
}

bool xrtNetClose(xsocket* socket) {
  if (!check_socket(socket)) return false;
  xrtNetRef(socket);  // A call that this ends may have had the last one.
  if (socket_mark_closed(&socket->shared)) {
    for (xrt_interest each = XRT_READ; each <= XRT_WRITE; each++) {
      xrt_wait_list_wake_all(&socket->sides[each].queued, XWAIT_CLOSED);
      xrt_wait_list_wake_all(&socket->sides[each].ready, XWAIT_OK);
    }
    socket_wait_for_pins(&socket->shared);
    // A borrower takes no pins, so its number must not become another file's.
    end_handle(socket, load_relaxed(&socket->is_lent) ? xrt_socket_disable : xrt_socket_close);
    store_relaxed(&socket->is_gone, true);  // It publishes nothing but the system call.
  }
  return xrtNetDestroy(socket);
}

bool xrtNetAbort(xsocket* socket) {
  if (socket && is_tcp_connection(socket) && socket_pin(&socket->shared)) {
    xrt_socket_reset_on_close(socket->shared.handle);
    socket_unpin(&socket->shared);
  }
  return xrtNetClose(socket);
}

xsocket* xrtNetRef(xsocket* socket) {
  if (socket) add_relaxed(&socket->owners, 1);
  return socket;
}

// Each owner releases its uses of the socket, and the last acquires them all. No call is left then,
// but a reactor may have a pin.
bool xrtNetDestroy(xsocket* socket) {
  if (!socket) return true;
  wait_for_closer(socket);
  if (atomic_fetch_sub_explicit(&socket->owners, 1, memory_order_acq_rel) != 1) return true;
  if (socket_mark_closed(&socket->shared) || load_relaxed(&socket->is_lent)) {
    socket_wait_for_pins(&socket->shared);
    end_handle(socket, xrt_socket_close);
  }
  socket_release(&socket->shared);
  return true;
}
