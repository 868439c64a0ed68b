// The inside of a socket.
//
// It has a *side* for each interest. A call that transfers *owns* its side until it returns, and
// others queue for it. While the socket is not ready, the owner waits in the side's `ready` list,
// as do selects and the waits for readiness, which own nothing.
//
// What must not happen is that a call sleeps on after a close. The closer marks the socket, and
// then takes each list's lock to wake it. A call tests the mark under that lock before it waits. So
// either it sees the mark, or the closer sees it. The same goes for a shutdown.

#ifndef XRT_NET_INTERNAL_SOCKET_H_
#define XRT_NET_INTERNAL_SOCKET_H_

#include "xrt/cosched/internal/shared_socket.h"
#include "xrt/net/net.h"
#include "xrt/platform/internal/socket_setup.h"
#include "xrt/wait/internal/wait_list.h"

typedef struct {
  xrt_wait_list queued;  // Its lock covers the next two.
  bool is_owned;
  bool has_held_up_select;  // Since it was last free: see xrt/net/case.c.
  xrt_wait_list ready;      // A wake here is only a hint that another attempt is worth making.
} xrt_socket_side;

struct xsocket {
  xrt_shared_socket shared;
  _Atomic uint32_t owners;
  xrt_socket_kind kind;  // Constant, as are the next two.
  xrt_family family;
  bool serves_ipv4_too;  // It is a UDP socket of IPv6 that does.
  atomic_bool is_shut;   // For writing.
  atomic_bool is_lent;   // Set under a pin.
  xrt_socket_side sides[2];
  _Atomic int failure;  // See stream.c.
  xrt_futex is_gone;    // A close has finished with the handle.

  // Constant.
  uint16_t port;
  char local[XRT_NET_ADDRESS_SIZE], peer[XRT_NET_ADDRESS_SIZE];
};

// Making one has two steps, so that no connection is lost for lack of memory. The first returns
// NULL with XERR_MEMORY. Discarding undoes that, and leaves errno as it is. `peer` may have size 0.
xsocket* xrt_net_allocate(void);
void xrt_net_discard(xsocket* socket);
void xrt_net_init(xsocket* socket, xrt_handle handle, xrt_socket_kind kind,
                  const xrt_address* peer);

// After a dial, while nobody else has the socket. Until it is connected, Windows may have chosen no
// local address, and refuses options.
void xrt_net_report_connected(xsocket* socket);

XRT_INLINE bool check_socket(const xsocket* socket) {
  return likely(socket) || fail(XERR_ARGUMENT, "the socket is null");
}

XRT_INLINE bool check_pointers(bool are_there) {
  return likely(are_there) || fail(XERR_ARGUMENT, "a buffer or a result pointer is null");
}

XRT_INLINE bool fail_closed(void) { return fail(XERR_CLOSED, "the socket is closed"); }

XRT_INLINE bool is_tcp_connection(const xsocket* socket) {
  return socket->kind == XRT_STREAM_SOCKET &&
         (socket->family == XRT_IPV4 || socket->family == XRT_IPV6);
}

// Whether a wait would have nothing to wait for. It is exact under the lock of the side's `ready`.
XRT_INLINE bool has_ended(const xsocket* socket, xrt_interest interest) {
  return socket_is_closed(&socket->shared) ||
         (interest == XRT_WRITE && load_relaxed(&socket->is_shut));
}

// As in `socket "127.0.0.1:80" to "127.0.0.1:40000"`.
void xrt_net_describe(const xsocket* socket, xrt_writer* out);

#endif  // XRT_NET_INTERNAL_SOCKET_H_
