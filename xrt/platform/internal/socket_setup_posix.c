#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/socket_setup.h"

#ifdef XRT_USE_POSIX

#include <fcntl.h>
#include <unistd.h>

#include "xrt/platform/internal/socket.h"
#include "xrt/platform/internal/system_sockets.h"

#ifdef XRT_ON_MACOS

// macOS has none of the calls that set close-on-exec in the same step.

#include <libproc.h>

static int open_socket(int domain, int type) {
  int opened = socket(domain, type, 0);
  if (opened >= 0) xrt_socket_take_over(opened);
  return opened;
}

static bool replace(int socket, int by) {
  return dup2(by, socket) >= 0 && fcntl(socket, F_SETFD, FD_CLOEXEC) == 0;
}

// Its getsockopt() does not take SO_ACCEPTCONN.
bool xrt_socket_is_listening(xrt_handle socket) {
  struct socket_fdinfo about;
  return proc_pidfdinfo(getpid(), socket, PROC_PIDFDSOCKETINFO, &about, sizeof about) > 0 &&
         (about.psi.soi_options & SO_ACCEPTCONN);
}

#else

static int open_socket(int domain, int type) {
  return socket(domain, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static bool replace(int socket, int by) { return dup3(by, socket, O_CLOEXEC) >= 0; }

#endif

bool xrt_socket_open(xrt_family family, xrt_socket_kind kind, xrt_handle* opened) {
  *opened =
      open_socket(xrt_domain_of(family), kind == XRT_DATAGRAM_SOCKET ? SOCK_DGRAM : SOCK_STREAM);
  return *opened >= 0;
}

bool xrt_socket_take_over(xrt_handle socket) {
  return xrt_socket_make_nonblocking(socket) && fcntl(socket, F_SETFD, FD_CLOEXEC) == 0;
}

bool xrt_socket_allow_rebinding(xrt_handle socket) {
  return set_socket_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
}

// Second best, since it also ends the socket for any other process that has it. Where a close would
// reset the connection, a shutdown must not show the peer a proper end.
static void end_in_place(xrt_handle socket) {
  struct sockaddr nowhere = {.sa_family = AF_UNSPEC};
  if (!resets_on_close(socket) || connect(socket, &nowhere, sizeof nowhere) != 0)
    shutdown(socket, SHUT_RDWR);
}

void xrt_socket_disable(xrt_handle socket) {
  int saved = errno;
  xrt_handle unconnected;
  bool is_open = xrt_socket_open(XRT_UNIX, XRT_STREAM_SOCKET, &unconnected);
  if (!is_open || !replace(socket, unconnected)) end_in_place(socket);
  if (is_open) close(unconnected);
  errno = saved;
}

void xrt_socket_close(xrt_handle socket) {
  int saved = errno;
  close(socket);
  errno = saved;
}

#endif  // XRT_USE_POSIX
