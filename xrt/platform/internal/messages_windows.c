#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/messages.h"

#ifdef XRT_ON_WINDOWS

#include "xrt/platform/internal/base.h"
#include "xrt/platform/internal/socket.h"
#include "xrt/platform/internal/system_sockets.h"

// A datagram that the limit cuts is still too large to be sent.
xrt_attempt xrt_socket_send_parts(xrt_handle socket, const xrt_part* parts, size_t count,
                                  const xrt_address* to, size_t* sent) {
  WSABUF buffers[XRT_MAX_PARTS];
  buffers[0] = (WSABUF){0, ""};
  DWORD used = 0, size;
  for (size_t room = XRT_LARGEST_SEND; used < count && room > 0; room -= buffers[used++].len) {
    buffers[used] = (WSABUF){(ULONG)min_size(parts[used].size, room), (char*)parts[used].data};
  }
  if (!succeeded(WSASendTo(socket, buffers, used ? used : 1, &size, 0,
                           to ? (const struct sockaddr*)to->storage : NULL, to ? (int)to->size : 0,
                           NULL, NULL))) {
    return attempt_from_errno();
  }
  *sent = size;
  return XRT_SUCCEEDED;
}

void xrt_socket_enable_count(xrt_handle socket) { (void)socket; }

xrt_attempt xrt_socket_read_and_count(xrt_handle socket, void* buffer, size_t size, size_t* done,
                                      bool* is_empty) {
  *is_empty = false;
  return xrt_socket_read(socket, buffer, size, done);
}

xrt_attempt xrt_socket_receive_datagram(xrt_handle socket, void* buffer, size_t size,
                                        xrt_received* received) {
  int count = recvfrom(socket, buffer, at_most_int(size), 0, sockaddr_in_place(&received->sender),
                       room_for_sockaddr(&received->sender));
  received->is_truncated = !succeeded(count < 0) && errno == EMSGSIZE;
  received->size = received->is_truncated ? size : (size_t)count;
  if (count >= 0 || received->is_truncated) return XRT_SUCCEEDED;
  if (errno != ECONNRESET) return attempt_from_errno();
  // An earlier datagram has found nobody listening. That must not stop a server with many peers.
  if (!xrt_socket_has_peer(socket)) return XRT_SKIPPED;
  errno = ECONNREFUSED;
  return XRT_FAILED;
}

#endif  // XRT_ON_WINDOWS
