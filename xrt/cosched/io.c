// Each call attempts its operation first, and waits only if that would block.

#include "xrt/cosched/io.h"

#ifdef XRT_FEATURE_COROUTINE_IO

#include <string.h>

#include "xrt/cosched/internal/descriptor_watch.h"
#include "xrt/cosched/internal/sim_tcp.h"
#include "xrt/platform/internal/descriptor.h"
#include "xrt/platform/internal/socket.h"

// More than a full backlog or receive buffer usually holds. After so many skips a call lets others
// run, and heeds its deadline and its token.
enum { MAX_SKIPS = 4096 };

// A call and its operands.
typedef struct {
  xrt_fd_call call;
  void* data;   // The buffer or the address; only a read writes to it.
  size_t size;  // Of that.
  size_t done;  // Bytes read or written.
  int connection;
  bool has_begun;  // An accept or a connect has made its first attempt.
} xrt_io;

static xrt_attempt attempt_poll(xrt_io* io) {
  return xrt_descriptor_poll(io->call.fd, io->call.interest);
}

static xrt_attempt attempt_read(xrt_io* io) {
  return xrt_descriptor_read(io->call.fd, io->data, io->size, &io->done);
}

static xrt_attempt attempt_write(xrt_io* io) {
  return xrt_descriptor_write(io->call.fd, io->data, io->size, &io->done);
}

static xrt_attempt attempt_accept(xrt_io* io) {
  if (!io->has_begun && !xrt_socket_make_nonblocking(io->call.fd)) return XRT_FAILED;
  io->has_begun = true;
  return xrt_socket_accept(io->call.fd, &io->connection, NULL);
}

static xrt_attempt attempt_connect(xrt_io* io) {
  int fd = io->call.fd;
  if (!io->has_begun) {
    io->has_begun = true;
    if (!xrt_socket_make_nonblocking(fd)) return XRT_FAILED;
    return xrt_socket_connect(fd, io->data, io->size);
  }
  xrt_attempt outcome = xrt_socket_finish_connect(fd, io->data, io->size);
  if (outcome == XRT_FAILED && errno == ECONNABORTED && io->call.socket_error) {
    errno = io->call.socket_error;
  }
  return outcome;
}

static bool check_call(int fd, bool has_pointers) {
  return check_in_coroutine() && check_descriptor(fd) &&
         (has_pointers || fail(XERR_ARGUMENT, "a buffer, address or result pointer is null"));
}

static xwaitresult await_readiness(xrt_fd_call* call, bool on_timer) {
  xrt_tcp_wait tcp_wait = xrt_sim_tcp_begin_wait(call->fd, call->interest);
  xwaitresult result = xrt_reactor_wait(call, on_timer);
  xrt_sim_tcp_end_wait(tcp_wait);
  return result;
}

// A timeout or a cancellation stands only once one more attempt has failed after it. So whatever
// was ready before the wait ended is taken, whether or not the poller had got to it.
static xwaitresult attempt_until_over(xrt_io* io, xrt_attempt (*attempt)(xrt_io*),
                                      const char* name) {
  xrt_fd_call* call = &io->call;
  xrt_limit limit = limit_until(call->deadline);
  xwaitresult reason =
      limit_is_try(limit) ? xrt_stop_reason(xrt_self.coroutine->waiter.cancel, &limit) : XWAIT_OK;
  bool is_shut = false;
  for (unsigned skips = 0;;) {
    xrt_attempt outcome = attempt(io);
    if (outcome == XRT_SUCCEEDED) return XWAIT_OK;
    if (outcome == XRT_REACHED_END) return XWAIT_CLOSED;
    if (outcome == XRT_FAILED) {
      if (errno == EBADF && reason != XWAIT_OK && call->waiter) return reason;  // Closed since.
      xrt_reactor_report_error(call->fd, errno);
      fail_io(errno, name);
      return XWAIT_ERROR;
    }
    if (outcome != XRT_WOULD_BLOCK) {
      call->was_signalled = false;  // That was no false alarm.
      if (outcome == XRT_ADVANCED || ++skips % MAX_SKIPS != 0) continue;
    } else if (is_shut) {
      return XWAIT_CLOSED;
    } else if (call->interest == XRT_READ &&
               (call->was_signalled || call->timer_waits || reason != XWAIT_OK)) {
      // A datagram socket or a Unix listener that is shut down says EAGAIN for ever. Something may
      // have arrived just before the shutdown, so look once more.
      is_shut = xrt_socket_input_is_shut(call->fd);
      if (is_shut) continue;
    }
    if (reason != XWAIT_OK) return reason;
    reason = await_readiness(call, outcome == XRT_SKIPPED);
    if (reason == XWAIT_CLOSED || reason == XWAIT_ERROR || call->state == XRT_CALL_EVICTED) {
      return reason;
    }
  }
}

static xwaitresult perform(xrt_io* io, xrt_attempt (*attempt)(xrt_io*), const char* name) {
  xwaitresult result = attempt_until_over(io, attempt, name);
  xrt_reactor_finish(&io->call);
  // Not first, or the descriptor could be closed meanwhile and its number be another's.
  if (result != XWAIT_ERROR) yield_if_due(limit_until(io->call.deadline));
  return result;
}

static xrt_io describe_io(int fd, xrt_interest interest, xdeadline deadline, const void* data,
                          size_t size) {
  return (xrt_io){.call = {.fd = fd, .interest = interest, .deadline = deadline},
                  .data = (void*)data,
                  .size = size,
                  .connection = -1};
}

static xwaitresult wait_for(int fd, xrt_interest interest, xdeadline deadline) {
  if (!check_call(fd, true)) return XWAIT_ERROR;
  xrt_io io = describe_io(fd, interest, deadline, NULL, 0);
  return perform(&io, attempt_poll, "poll");
}

xwaitresult xrtCoFdWaitReadable(int fd, xdeadline deadline) {
  return wait_for(fd, XRT_READ, deadline);
}

xwaitresult xrtCoFdWaitWritable(int fd, xdeadline deadline) {
  return wait_for(fd, XRT_WRITE, deadline);
}

xwaitresult xrtCoFdRead(int fd, void* buffer, size_t size, size_t* done, xdeadline deadline) {
  if (done) *done = 0;
  if (!check_call(fd, done && (buffer || size == 0))) return XWAIT_ERROR;
  if (size == 0) return XWAIT_OK;
  xrt_io io = describe_io(fd, XRT_READ, deadline, buffer, size);
  xwaitresult result = perform(&io, attempt_read, "read");
  *done = io.done;
  return result;
}

xwaitresult xrtCoFdWrite(int fd, const void* buffer, size_t size, size_t* done,
                         xdeadline deadline) {
  if (done) *done = 0;
  if (!check_call(fd, done && (buffer || size == 0))) return XWAIT_ERROR;
  if (size == 0) return XWAIT_OK;
  if (!xrt_reactor_admit_write(fd)) return XWAIT_ERROR;
  if (is_simulated(xrt_running_sched)) xrt_sim_tcp_send_at_once(fd);
  xrt_io io = describe_io(fd, XRT_WRITE, deadline, buffer, size);
  io.call.is_write = true;
  xwaitresult result = perform(&io, attempt_write, "write");
  *done = io.done;
  return result;
}

xwaitresult xrtCoFdAccept(int listener, int* connection, xdeadline deadline) {
  if (connection) *connection = -1;
  if (!check_call(listener, connection)) return XWAIT_ERROR;
  xrt_io io = describe_io(listener, XRT_READ, deadline, NULL, 0);
  io.call.is_accept = true;
  xwaitresult result = perform(&io, attempt_accept, "accept");
  if (result != XWAIT_OK) return result;
  *connection = io.connection;
  xrt_reactor_report_accept();
  if (is_simulated(xrt_running_sched)) xrt_sim_tcp_report_accept();
  return XWAIT_OK;
}

xwaitresult xrtCoFdConnect(int fd, const struct sockaddr* address, socklen_t size,
                           xdeadline deadline) {
  if (!check_call(fd, address)) return XWAIT_ERROR;
  // Later attempts use a copy: the caller's may be shared, and change while the call is suspended.
  struct sockaddr_storage copy;
  const void* stable = size <= sizeof copy ? memcpy(&copy, address, size) : address;
  xrt_io io = describe_io(fd, XRT_WRITE, deadline, stable, size);
  return perform(&io, attempt_connect, "connect");
}

bool xrtCoFdClose(int fd) {
  if (!check_descriptor(fd)) return false;
  xrt_reactors_close(fd);
  return xrt_descriptor_close(fd) || fail_io(errno, "close");
}

#endif  // XRT_FEATURE_COROUTINE_IO
