// The public reads and writes. Each checks its arguments, and picks the socket's kind of transfer.

#include "xrt/net/internal/transfer.h"

#include "xrt/net/internal/socket.h"

static bool check_transfer(const xsocket* socket, bool has_pointers) {
  return check_socket(socket) && check_pointers(has_pointers) &&
         (likely(socket->kind != XRT_LISTENING_SOCKET) ||
          fail(XERR_STATE, "a listener carries no data: accept a connection"));
}

xwaitresult xrtNetRead(xsocket* socket, void* buffer, size_t size, size_t* done, xdeadline deadline,
                       xcancel* token) {
  if (done) *done = 0;
  if (!check_transfer(socket, done && (buffer || size == 0))) return XWAIT_ERROR;
  if (likely(socket->kind == XRT_STREAM_SOCKET)) {
    return xrt_stream_read(socket, buffer, size, done, deadline, token);
  }
  xrt_received received;
  xwaitresult result = xrt_datagram_receive(socket, buffer, size, &received, deadline, token);
  if (result != XWAIT_OK) return result;
  *done = received.size;
  return received.is_truncated ? fail_wait(XERR_RANGE, "the datagram was larger than the buffer")
                               : XWAIT_OK;
}

static bool check_buffers(const xsocket* socket, const xnetbuffer* buffers, size_t count) {
  size_t total = 0, parts = 0;
  for (size_t i = 0; i < count; i++) {
    if (!check_pointers(buffers[i].Data || buffers[i].Size == 0)) return false;
    if (buffers[i].Size > SIZE_MAX - total) return fail(XERR_RANGE, "the buffers' sizes overflow");
    total += buffers[i].Size;
    parts += buffers[i].Size != 0;
  }
  return parts <= XRT_MAX_PARTS || socket->kind == XRT_STREAM_SOCKET ||
         fail(XERR_RANGE, "a datagram has at most 64 buffers");
}

xwaitresult xrtNetWriteBuffers(xsocket* socket, const xnetbuffer* buffers, size_t count,
                               size_t* done, xdeadline deadline, xcancel* token) {
  if (done) *done = 0;
  if (!check_transfer(socket, done && (buffers || count == 0)) ||
      !check_buffers(socket, buffers, count)) {
    return XWAIT_ERROR;
  }
  if (likely(socket->kind == XRT_STREAM_SOCKET)) {
    return xrt_stream_write(socket, buffers, count, done, deadline, token);
  }
  return xrt_datagram_send(socket, buffers, count, NULL, done, deadline, token);
}

xwaitresult xrtNetWrite(xsocket* socket, const void* buffer, size_t size, size_t* done,
                        xdeadline deadline, xcancel* token) {
  return xrtNetWriteBuffers(socket, &(xnetbuffer){buffer, size}, 1, done, deadline, token);
}
