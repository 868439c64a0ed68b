#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/socket.h"

#ifdef XRT_USE_POSIX

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>

#include "xrt/platform/internal/system_sockets.h"

bool xrt_socket_make_nonblocking(xrt_handle socket) {
  int flags = fcntl(socket, F_GETFL);
  return flags >= 0 && ((flags & O_NONBLOCK) || fcntl(socket, F_SETFL, flags | O_NONBLOCK) == 0);
}

// What poll() finds, without waiting.
static int present_state(xrt_handle socket, short events) {
  struct pollfd query = {.fd = socket, .events = events};
  return poll(&query, 1, 0) == 1 ? query.revents : 0;
}

// macOS has no POLLRDHUP. Its POLLHUP means that a direction that was asked about has ended.
bool xrt_socket_input_is_shut(xrt_handle socket) {
#ifdef POLLRDHUP
  return present_state(socket, POLLRDHUP) & POLLRDHUP;
#else
  return present_state(socket, POLLIN) & POLLHUP;
#endif
}

bool xrt_socket_has_hung_up(xrt_handle socket) { return present_state(socket, POLLOUT) & POLLHUP; }

// Whether a socket that has given 0 bytes is at its end, and has not given an empty message.
static bool is_at_end(xrt_handle socket) {
  int type = socket_option(socket, SOL_SOCKET, SO_TYPE);
  if (type == SOCK_DGRAM || type == SOCK_RAW) return false;
  if (type != SOCK_SEQPACKET) return true;
  int unread = 0;  // In all its messages.
  return xrt_socket_input_is_shut(socket) && (ioctl(socket, FIONREAD, &unread) != 0 || unread == 0);
}

xrt_attempt xrt_socket_read(xrt_handle socket, void* buffer, size_t size, size_t* done) {
  ssize_t count = recv(socket, buffer, at_most_int(size), MSG_DONTWAIT);
  return count == 0 && !is_at_end(socket) ? XRT_SKIPPED : attempt_from_read(count, done);
}

xrt_attempt xrt_socket_write(xrt_handle socket, const void* buffer, size_t size, size_t* done) {
  ssize_t count = send(socket, (const char*)buffer + *done, at_most_int(size - *done),
                       MSG_DONTWAIT | MSG_NOSIGNAL);
  return attempt_from_write(count, size, done);
}

// Whether accept() has failed for the connection that was next, and not for the listener. Linux
// passes on the network errors that are pending on it; accept(2) lists them.
static bool is_connection_error(xrt_handle listener, int error) {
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
      return socket_option(listener, SOL_SOCKET, SO_ACCEPTCONN) > 0;
    default:
      return false;
  }
}

static int accept_nonblocking(int listener, struct sockaddr* peer, socklen_t* size) {
#ifdef XRT_ON_MACOS  // It has no accept4(), and passes the listener's O_NONBLOCK on.
  int connection = accept(listener, peer, size);
  if (connection >= 0) fcntl(connection, F_SETFD, FD_CLOEXEC);
  return connection;
#else
  return accept4(listener, peer, size, SOCK_NONBLOCK | SOCK_CLOEXEC);
#endif
}

xrt_attempt xrt_socket_accept(xrt_handle listener, xrt_handle* connection, xrt_address* peer) {
  *connection = accept_nonblocking(listener, peer ? sockaddr_in_place(peer) : NULL,
                                   peer ? room_for_sockaddr(peer) : NULL);
  if (*connection >= 0) return XRT_SUCCEEDED;
  int error = errno;
  if (is_connection_error(listener, error)) return XRT_SKIPPED;
  errno = error;
  return attempt_from_errno();
}

static bool is_still_connecting(int error) {
  return error == EINPROGRESS || error == EALREADY || error == EINTR;
}

xrt_attempt xrt_socket_connect(xrt_handle socket, const void* address, size_t size) {
  if (connect(socket, address, (socklen_t)size) == 0) return XRT_SUCCEEDED;
  return is_still_connecting(errno) ? XRT_ADVANCED : XRT_FAILED;
}

// On Linux, calling connect() again tells how the first call is getting on. SO_ERROR would not: it
// is 0 after a failure too, once a read has taken the error. The BSDs would forget the error.
xrt_attempt xrt_socket_finish_connect(xrt_handle socket, const void* address, size_t size) {
#ifdef __linux__
  if (connect(socket, address, (socklen_t)size) == 0 || errno == EISCONN) return XRT_SUCCEEDED;
  return is_still_connecting(errno) ? XRT_WOULD_BLOCK : XRT_FAILED;
#else
  (void)address, (void)size;
  return present_state(socket, POLLOUT) ? xrt_socket_connect_outcome(socket) : XRT_WOULD_BLOCK;
#endif
}

#endif  // XRT_USE_POSIX
