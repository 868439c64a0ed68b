// Datagrams with an address each.

#include "xrt/net/internal/resolve.h"
#include "xrt/net/internal/socket.h"
#include "xrt/net/internal/transfer.h"

static bool check_datagrams(const xsocket* socket, bool has_pointers) {
  return check_socket(socket) && check_pointers(has_pointers) &&
         (socket->kind == XRT_DATAGRAM_SOCKET ||
          fail(XERR_STATE, "the socket does not carry datagrams"));
}

xwaitresult xrtNetRecvFrom(xsocket* socket, void* buffer, size_t size, xnetdatagram* datagram,
                           xdeadline deadline, xcancel* token) {
  if (datagram) *datagram = (xnetdatagram){0};
  if (!check_datagrams(socket, datagram && (buffer || size == 0))) return XWAIT_ERROR;
  xrt_received received;
  xwaitresult result = xrt_datagram_receive(socket, buffer, size, &received, deadline, token);
  if (result != XWAIT_OK) return result;
  datagram->Size = received.size;
  datagram->Truncated = received.is_truncated;
  xrt_address_format(&received.sender, datagram->From, sizeof datagram->From);
  return XWAIT_OK;
}

// The first address that the socket can reach. If there is none, the system gives the error.
static xrt_address choose_for(const xsocket* socket, const xrt_candidates* found) {
  for (const xrt_address* each = found->addresses; each < found->addresses + found->count; each++) {
    xrt_family family = xrt_address_family(each);
    if (family == socket->family) return *each;
    if (family == XRT_IPV4 && socket->serves_ipv4_too) return xrt_address_as_ipv6(each);
  }
  return found->addresses[0];
}

xwaitresult xrtNetSendTo(xsocket* socket, const void* buffer, size_t size, const char* address,
                         xdeadline deadline, xcancel* token) {
  if (!check_datagrams(socket, buffer || size == 0)) return XWAIT_ERROR;
  xrt_candidates found;
  xwaitresult result = xrt_resolve_remote(&found, address, XRT_DATAGRAM_SOCKET, deadline, token);
  if (result != XWAIT_OK) return result;
  xrt_address to = choose_for(socket, &found);
  xrt_candidates_free(&found);
  size_t done;
  return xrt_datagram_send(socket, &(xnetbuffer){buffer, size}, 1, &to, &done, deadline, token);
}
