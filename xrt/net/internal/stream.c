// The system reports a connection's failure, such as a reset, to one call only. Later reads find
// what looks like the end of the input, and a message that was cut off would pass for a whole one.
// So the socket keeps the failure.
//
// What must not happen is that a read finds that end while another thread's call has the failure
// and has yet to store it. That call stores it under its pin. So the read waits until there is no
// pin, which acquires the store. It does so only if both directions have ended, as they have after
// any failure; and then no call keeps a pin for long.

#include "xrt/cosched/internal/sim_tcp.h"
#include "xrt/cosched/internal/socket_watch.h"
#include "xrt/net/internal/call.h"
#include "xrt/net/internal/transfer.h"
#include "xrt/platform/internal/socket.h"
#include "xrt/wait/internal/last_touch.h"

// EPIPE is about the output alone: it also follows a proper end of the input.
static void keep_failure(xsocket* socket, int error) {
  if (error == ECONNRESET || error == ECONNABORTED || error == ETIMEDOUT || error == EHOSTUNREACH ||
      error == ENETUNREACH) {
    store_relaxed(&socket->failure, error);
  }
}

static XRT_NOINLINE xwaitresult end_or_failure(xsocket* socket) {
  xrt_shared_socket* shared = &socket->shared;
  bool may_have_failed = true;
  if (socket_pin(shared)) {
    int cancellation = xrt_thread_defer_cancellation();
    may_have_failed = xrt_socket_has_hung_up(shared->handle);
    xrt_thread_restore_cancellation(cancellation);
    socket_unpin(shared);
  }
  for (uint32_t state;
       may_have_failed && (state = load_acquire(&shared->state)) >= XRT_SOCKET_PIN;) {
    xrt_wait_for_last_touch(&shared->state, state);
  }
  int failure = load_relaxed(&socket->failure);
  if (!failure) return XWAIT_CLOSED;
  fail_io(failure, "read");
  return XWAIT_ERROR;
}

typedef struct {
  void* buffer;
  size_t size;
  size_t* done;
} read_operands;

// A read of TCP's that does not fill its buffer has drained the socket. One that does fill it
// cannot tell, unless it asks for the count of bytes left (Linux's TCP_INQ), which takes a slower
// system call. So it asks once the read before it has been full too, as with messages of one size.
// A Unix socket's short read says nothing: it also stops at any descriptors that come with the
// data.
XRT_INLINE xrt_attempt read_and_report(xsocket* socket, const read_operands* self) {
  xrt_handle handle = socket->shared.handle;
  xrt_registration* lasting = xrt_self.coroutine ? xrt_socket_watch_find(&socket->shared) : NULL;
  bool is_empty = false;
  xrt_attempt outcome =
      lasting && lasting->was_read_full
          ? xrt_socket_read_and_count(handle, self->buffer, self->size, self->done, &is_empty)
          : xrt_socket_read(handle, self->buffer, self->size, self->done);
  if (lasting && outcome == XRT_SUCCEEDED) {
    bool is_tcp = is_tcp_connection(socket), is_full = is_tcp && *self->done == self->size;
    if (unlikely(is_full && !lasting->has_enabled_count)) xrt_socket_enable_count(handle);
    lasting->has_enabled_count |= is_full;
    lasting->was_read_full = is_full;
    registration_report_read(lasting, is_tcp && (!is_full || is_empty));
  }
  return outcome;
}

XRT_INLINE xrt_attempt attempt_read(xsocket* socket, void* operands) {
  xrt_attempt outcome = read_and_report(socket, operands);
  if (unlikely(outcome == XRT_FAILED)) keep_failure(socket, errno);
  return outcome;
}

static xrt_attempt attempt_nothing(xsocket* socket, void* operands) {
  (void)socket, (void)operands;
  return XRT_SUCCEEDED;
}

// It still answers to its token, and to a close.
static XRT_NOINLINE xwaitresult read_nothing(xsocket* socket, xdeadline deadline, xcancel* token) {
  return net_perform(socket, &(xrt_net_operation){0}, attempt_nothing, NULL, deadline, token);
}

xwaitresult xrt_stream_read(xsocket* socket, void* buffer, size_t size, size_t* done,
                            xdeadline deadline, xcancel* token) {
  static const xrt_net_operation reading = {.interest = XRT_READ,
                                            .is_exclusive = true,
                                            .drains = true,
                                            .step = "read",
                                            .verb = "read from"};
  if (unlikely(size == 0)) return read_nothing(socket, deadline, token);
  read_operands operands = {buffer, size, done};
  xwaitresult result = net_perform(socket, &reading, attempt_read, &operands, deadline, token);
  return unlikely(result == XWAIT_CLOSED) ? end_or_failure(socket) : result;
}

static XRT_NOINLINE xrt_attempt send_several(xrt_handle handle, xrt_unsent* unsent) {
  xrt_part parts[XRT_MAX_PARTS];
  size_t count = unsent_parts(unsent, parts), sent = 0;
  xrt_attempt outcome =
      count ? xrt_socket_send_parts(handle, parts, count, NULL, &sent) : XRT_SUCCEEDED;
  return outcome != XRT_SUCCEEDED || unsent_advance(unsent, sent) ? outcome : XRT_ADVANCED;
}

// Nearly every write has one buffer, which takes a cheaper system call and far less stack.
XRT_INLINE xrt_attempt send_some(xrt_handle handle, xrt_unsent* unsent) {
  const xnetbuffer* last = unsent->next;
  if (unlikely(unsent->left != 1 || last->Size == 0)) return send_several(handle, unsent);
  return xrt_socket_write(handle, last->Data, last->Size, &unsent->offset);
}

XRT_INLINE xrt_attempt attempt_write(xsocket* socket, void* unsent) {
  xrt_attempt outcome = send_some(socket->shared.handle, unsent);
  if (unlikely(outcome == XRT_FAILED)) keep_failure(socket, errno);
  sim_tcp_report_send();
  return outcome;
}

xwaitresult xrt_stream_write(xsocket* socket, const xnetbuffer* buffers, size_t count, size_t* done,
                             xdeadline deadline, xcancel* token) {
  static const xrt_net_operation writing = {
      .interest = XRT_WRITE, .is_exclusive = true, .step = "write", .verb = "write to"};
  xrt_unsent unsent = {.next = buffers, .left = count};
  xwaitresult result = net_perform(socket, &writing, attempt_write, &unsent, deadline, token);
  *done = unsent.passed + unsent.offset;
  return result;
}
