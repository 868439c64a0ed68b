// What the POSIX back ends for descriptors and sockets share.

#ifndef XRT_PLATFORM_INTERNAL_POSIX_IO_H_
#define XRT_PLATFORM_INTERNAL_POSIX_IO_H_

#include <errno.h>
#include <sys/socket.h>
#include <sys/types.h>

#include "xrt/platform/internal/io.h"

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

// Returns -1 on failure.
static inline int socket_option(xrt_handle socket, int name) {
  int value;
  return getsockopt(socket, SOL_SOCKET, name, &value, &(socklen_t){sizeof value}) == 0 ? value : -1;
}

_Static_assert(sizeof((xrt_address*)0)->storage >= sizeof(struct sockaddr_storage), "any fits");

// The two arguments of a system call that stores an address.

static inline struct sockaddr* sockaddr_in_place(xrt_address* address) {
  return (struct sockaddr*)address->storage;
}

static inline socklen_t* room_for_sockaddr(xrt_address* address) {
  address->size = sizeof address->storage;
  return &address->size;
}

#endif  // XRT_PLATFORM_INTERNAL_POSIX_IO_H_
