// A socket is read or written in one system call. Anything else is found to be no socket, and has
// its flags read, each time: a pipe takes three calls to read, and six to write without SIGPIPE.

#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/cosched/internal/attempt.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

// After a system call has failed.
static xrt_attempt from_errno(void) {
  if (errno == EINTR) return XRT_SKIPPED;
  return errno == EAGAIN ? XRT_WOULD_BLOCK : XRT_FAILED;
}

static bool make_nonblocking(int fd) {
  int flags = fcntl(fd, F_GETFL);
  return flags >= 0 && ((flags & O_NONBLOCK) || fcntl(fd, F_SETFL, flags | O_NONBLOCK) == 0);
}

// Returns -1 on failure.
static int socket_option(int fd, int name) {
  int value;
  return getsockopt(fd, SOL_SOCKET, name, &value, &(socklen_t){sizeof value}) == 0 ? value : -1;
}

xrt_attempt xrt_attempt_poll(xrt_io* io) {
  struct pollfd query = {.fd = io->call.fd,
                         .events = io->call.interest == XRT_READ ? POLLIN : POLLOUT};
  if (poll(&query, 1, 0) < 0) return errno == EINTR ? XRT_SKIPPED : XRT_FAILED;
  if (!(query.revents & POLLNVAL)) return query.revents ? XRT_SUCCEEDED : XRT_WOULD_BLOCK;
  errno = EBADF;
  return XRT_FAILED;
}

bool xrt_input_is_shut(int fd) {
  struct pollfd query = {.fd = fd, .events = POLLRDHUP};
  return poll(&query, 1, 0) == 1 && (query.revents & POLLRDHUP);
}

// Whether a socket that has given 0 bytes is at its end, and has not given an empty message.
static bool is_at_end(int fd) {
  int type = socket_option(fd, SO_TYPE);
  if (type == SOCK_DGRAM || type == SOCK_RAW) return false;
  if (type != SOCK_SEQPACKET) return true;
  int unread = 0;  // In all its messages.
  return xrt_input_is_shut(fd) && (ioctl(fd, FIONREAD, &unread) != 0 || unread == 0);
}

xrt_attempt xrt_attempt_read(xrt_io* io) {
  int fd = io->call.fd;
  ssize_t count = recv(fd, io->data, io->size, MSG_DONTWAIT);
  if (count == 0 && !is_at_end(fd)) return XRT_SKIPPED;
  if (count < 0 && errno == ENOTSOCK && make_nonblocking(fd)) count = read(fd, io->data, io->size);
  if (count < 0) return from_errno();
  io->done = (size_t)count;
  return count ? XRT_SUCCEEDED : XRT_REACHED_END;
}

// A pipe has no MSG_NOSIGNAL: hold SIGPIPE back, and take it off again if the write raised it.
static ssize_t write_without_signal(int fd, const void* buffer, size_t size) {
  sigset_t only, mask, pending;
  sigemptyset(&only);
  sigaddset(&only, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &only, &mask);
  sigpending(&pending);
  ssize_t count = write(fd, buffer, size);
  int error = errno;
  if (count < 0 && error == EPIPE && !sigismember(&pending, SIGPIPE)) {
    sigtimedwait(&only, NULL, &(struct timespec){0});
  }
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  errno = error;
  return count;
}

xrt_attempt xrt_attempt_write(xrt_io* io) {
  int fd = io->call.fd;
  const char* rest = (const char*)io->data + io->done;
  size_t size = io->size - io->done;
  ssize_t count = send(fd, rest, size, MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count < 0 && errno == ENOTSOCK && make_nonblocking(fd)) {
    count = write_without_signal(fd, rest, size);
  }
  if (count < 0) return from_errno();
  if (count == 0) return XRT_WOULD_BLOCK;  // Some devices say it this way.
  io->done += (size_t)count;
  return io->done == io->size ? XRT_SUCCEEDED : XRT_ADVANCED;
}

// Whether accept() has failed for the connection that was next, and not for the listener. Linux
// passes on the network errors that are pending on it; accept(2) lists them.
static bool is_connection_error(int listener, int error) {
  switch (error) {
    case ECONNABORTED:
    case EHOSTDOWN:
    case EHOSTUNREACH:
    case ENETDOWN:
    case ENETUNREACH:
#ifdef ENONET
    case ENONET:
#endif
    case ENOPROTOOPT:
    case EPROTO:
      return true;
    case EOPNOTSUPP:  // Also the answer for a socket of a type that has no connections.
      return socket_option(listener, SO_ACCEPTCONN) > 0;
    default:
      return false;
  }
}

xrt_attempt xrt_attempt_accept(xrt_io* io) {
  int listener = io->call.fd;
  if (!io->has_begun && !make_nonblocking(listener)) return XRT_FAILED;
  io->has_begun = true;
  io->connection = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (io->connection >= 0) return XRT_SUCCEEDED;
  int error = errno;
  if (is_connection_error(listener, error)) return XRT_SKIPPED;
  errno = error;
  return from_errno();
}

// Calling connect() again tells how the first call is getting on. SO_ERROR would not: it is 0 after
// a failure too, once a read has taken the error. In that case connect() says ECONNABORTED.
xrt_attempt xrt_attempt_connect(xrt_io* io) {
  if (!io->has_begun && !make_nonblocking(io->call.fd)) return XRT_FAILED;
  if (connect(io->call.fd, io->data, (socklen_t)io->size) == 0) return XRT_SUCCEEDED;
  bool is_pending = errno == EINPROGRESS || errno == EALREADY || errno == EINTR;
  if (!io->has_begun) {
    io->has_begun = true;
    return is_pending ? XRT_ADVANCED : XRT_FAILED;
  }
  if (is_pending) return XRT_WOULD_BLOCK;
  if (errno == EISCONN) return XRT_SUCCEEDED;
  if (errno == ECONNABORTED && io->call.socket_error) errno = io->call.socket_error;
  return XRT_FAILED;
}
