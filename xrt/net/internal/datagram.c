#include "xrt/net/internal/call.h"
#include "xrt/net/internal/transfer.h"

typedef struct {
  void* buffer;
  size_t size;
  xrt_received* received;
} receive_operands;

static xrt_attempt attempt_receive(xsocket* socket, void* operands) {
  receive_operands* self = operands;
  return xrt_socket_receive_datagram(socket->shared.handle, self->buffer, self->size,
                                     self->received);
}

xwaitresult xrt_datagram_receive(xsocket* socket, void* buffer, size_t size, xrt_received* received,
                                 xdeadline deadline, xcancel* token) {
  static const xrt_net_operation receiving = {
      .interest = XRT_READ, .is_exclusive = true, .step = "receive", .verb = "receive on"};
  return net_perform(socket, &receiving, attempt_receive,
                     &(receive_operands){buffer, size, received}, deadline, token);
}

typedef struct {
  xrt_unsent whole;
  const xrt_address* to;
  size_t* done;
} send_operands;

static xrt_attempt attempt_send(xsocket* socket, void* operands) {
  send_operands* self = operands;
  xrt_part parts[XRT_MAX_PARTS];
  size_t count = unsent_parts(&self->whole, parts);
  return xrt_socket_send_parts(socket->shared.handle, parts, count, self->to, self->done);
}

// A datagram goes in one system call, so it need not own the side.
xwaitresult xrt_datagram_send(xsocket* socket, const xnetbuffer* buffers, size_t count,
                              const xrt_address* to, size_t* done, xdeadline deadline,
                              xcancel* token) {
  static const xrt_net_operation sending = {
      .interest = XRT_WRITE, .step = "send", .verb = "send on"};
  send_operands operands = {{.next = buffers, .left = count}, to, done};
  return net_perform(socket, &sending, attempt_send, &operands, deadline, token);
}
