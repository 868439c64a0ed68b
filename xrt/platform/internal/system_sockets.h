// The system's socket calls, and what evens out the differences between POSIX's and Winsock's.

#ifndef XRT_PLATFORM_INTERNAL_SYSTEM_SOCKETS_H_
#define XRT_PLATFORM_INTERNAL_SYSTEM_SOCKETS_H_

#include <errno.h>
#include <limits.h>
#include <stdbool.h>

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/io.h"

#ifdef XRT_ON_WINDOWS

#include "xrt/platform/internal/errors.h"
#include "xrt/platform/internal/windows_api.h"
// Each of these needs the ones above it.
#include <winsock2.h>
//
#include <afunix.h>
#include <ws2tcpip.h>

// Comes before the first socket is opened or name is looked up, and may be repeated.
void xrt_sockets_start(void);

static inline int errno_of_socket_error(int error) { return xrt_errno_of_winsock(error); }

// Whether a socket call has returned 0. If not, errno says why.
static inline bool succeeded(int result) {
  if (result != 0) errno = xrt_errno_of_winsock(WSAGetLastError());
  return result == 0;
}

// Winsock takes a write of any size into the kernel's memory, once the socket has any room at all.
// So this much is the most that it is given at once, or a slow peer would not hold a writer back.
enum { XRT_LARGEST_SEND = 1 << 20 };

#else

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/types.h>
#include <sys/un.h>

static inline void xrt_sockets_start(void) {}

static inline int errno_of_socket_error(int error) { return error; }

static inline bool succeeded(int result) { return result == 0; }

#endif

// As much of `size` as one call may be given. Windows and macOS take no more than an int holds.
static inline int at_most_int(size_t size) { return size < INT_MAX ? (int)size : INT_MAX; }

// After a system call has failed.
static inline xrt_attempt attempt_from_errno(void) {
  if (errno == EINTR) return XRT_SKIPPED;
  return errno == EAGAIN ? XRT_WOULD_BLOCK : XRT_FAILED;
}

// After read() or recv() has returned `count`.
static inline xrt_attempt attempt_from_read(ssize_t count, size_t* done) {
  if (count < 0) return attempt_from_errno();
  *done = (size_t)count;
  return count ? XRT_SUCCEEDED : XRT_REACHED_END;
}

// After write() or send() has returned `count`.
static inline xrt_attempt attempt_from_write(ssize_t count, size_t size, size_t* done) {
  if (count < 0) return attempt_from_errno();
  if (count == 0) return XRT_WOULD_BLOCK;  // Some devices say it this way.
  *done += (size_t)count;
  return *done == size ? XRT_SUCCEEDED : XRT_ADVANCED;
}

// Returns -1 on failure. Winsock stores only one byte of some.
static inline int socket_option(xrt_handle socket, int level, int name) {
  int value = 0;
  socklen_t size = sizeof value;
  return succeeded(getsockopt(socket, level, name, (char*)&value, &size)) ? value : -1;
}

static inline bool set_socket_option(xrt_handle socket, int level, int name, int value) {
  return succeeded(setsockopt(socket, level, name, (const char*)&value, sizeof value));
}

// Whether a close would reset the connection.
static inline bool resets_on_close(xrt_handle socket) {
  struct linger linger = {0};
  getsockopt(socket, SOL_SOCKET, SO_LINGER, (char*)&linger, &(socklen_t){sizeof linger});
  return linger.l_onoff && linger.l_linger == 0;
}

_Static_assert(sizeof((xrt_address*)0)->storage >= sizeof(struct sockaddr_storage), "any fits");

// The two arguments of a system call that stores an address.

static inline struct sockaddr* sockaddr_in_place(xrt_address* address) {
  return (struct sockaddr*)address->storage;
}

static inline socklen_t* room_for_sockaddr(xrt_address* address) {
  address->size = sizeof address->storage;
  return (socklen_t*)&address->size;
}

#endif  // XRT_PLATFORM_INTERNAL_SYSTEM_SOCKETS_H_
