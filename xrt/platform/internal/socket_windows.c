#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/socket.h"

#ifdef XRT_ON_WINDOWS

#include "xrt/platform/internal/afd_windows.h"
#include "xrt/platform/internal/base.h"

static BOOL CALLBACK start_winsock(INIT_ONCE* once, void* unused, void** result) {
  (void)once, (void)unused, (void)result;
  WSADATA about;
  return WSAStartup(MAKEWORD(2, 2), &about) == 0;
}

// After a failure, the socket call that follows fails too, and says so.
void xrt_sockets_start(void) {
  static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
  InitOnceExecuteOnce(&once, start_winsock, NULL, NULL);
}

bool xrt_socket_make_nonblocking(xrt_handle socket) {
  return succeeded(ioctlsocket(socket, (long)FIONBIO, &(u_long){1}));
}

// A count of bytes, or else -1 with the reason in errno.
static int transferred(int result) { return succeeded(result < 0) ? result : -1; }

xrt_attempt xrt_socket_read(xrt_handle socket, void* buffer, size_t size, size_t* done) {
  int count = recv(socket, buffer, at_most_int(size), 0);
  if (count == 0 && xrt_socket_has_hung_up(socket)) {  // Wine may give a reset as an end.
    errno = ECONNRESET;
    return XRT_FAILED;
  }
  return attempt_from_read(transferred(count), done);
}

xrt_attempt xrt_socket_write(xrt_handle socket, const void* buffer, size_t size, size_t* done) {
  int part = (int)min_size(size - *done, XRT_LARGEST_SEND);
  int count = send(socket, (const char*)buffer + *done, part, 0);
  return attempt_from_write(transferred(count), size, done);
}

// The connection is non-blocking because the listener is.
xrt_attempt xrt_socket_accept(xrt_handle listener, xrt_handle* connection, xrt_address* peer) {
  *connection = accept(listener, peer ? sockaddr_in_place(peer) : NULL,
                       peer ? room_for_sockaddr(peer) : NULL);
  if (!succeeded(*connection == INVALID_SOCKET)) {
    return errno == ECONNRESET || errno == ECONNABORTED ? XRT_SKIPPED : attempt_from_errno();
  }
  SetHandleInformation((HANDLE)*connection, HANDLE_FLAG_INHERIT, 0);
  return XRT_SUCCEEDED;
}

xrt_attempt xrt_socket_connect(xrt_handle socket, const void* address, size_t size) {
  if (succeeded(connect(socket, address, (int)size))) return XRT_SUCCEEDED;
  return errno == EAGAIN ? XRT_ADVANCED : XRT_FAILED;
}

xrt_attempt xrt_socket_finish_connect(xrt_handle socket, const void* address, size_t size) {
  (void)address, (void)size;
  xrt_attempt poll = xrt_afd_wait(&socket, 1, AFD_WRITABLE, NULL, 0);
  return poll == XRT_SUCCEEDED ? xrt_socket_connect_outcome(socket) : poll;
}

bool xrt_socket_has_hung_up(xrt_handle socket) {
  return xrt_afd_wait(&socket, 1, AFD_FAILURES, NULL, 0) == XRT_SUCCEEDED;
}

#endif  // XRT_ON_WINDOWS
