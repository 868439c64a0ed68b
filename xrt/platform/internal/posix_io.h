// What the POSIX back ends of descriptor.h and socket.h share.

#ifndef XRT_PLATFORM_INTERNAL_POSIX_IO_H_
#define XRT_PLATFORM_INTERNAL_POSIX_IO_H_

#include <errno.h>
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

#endif  // XRT_PLATFORM_INTERNAL_POSIX_IO_H_
