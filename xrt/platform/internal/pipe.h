// Pipes that carry notifications, for the POSIX systems that have no eventfd.

#ifndef XRT_PLATFORM_INTERNAL_PIPE_H_
#define XRT_PLATFORM_INTERNAL_PIPE_H_

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

#include "xrt/platform/internal/back_end.h"

enum { READ_END, WRITE_END };

// Neither end blocks or survives exec. A failure leaves `ends` alone, and the reason in errno.
static inline bool pipe_open(int ends[2]) {
#ifdef XRT_ON_MACOS  // It has no pipe2().
  if (pipe(ends) != 0) return false;
  for (int end = READ_END; end <= WRITE_END; end++) {
    fcntl(ends[end], F_SETFD, FD_CLOEXEC);
    fcntl(ends[end], F_SETFL, O_NONBLOCK);
  }
  return true;
#else
  return pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0;
#endif
}

static inline void pipe_close(const int ends[2]) {
  close(ends[READ_END]);
  close(ends[WRITE_END]);
}

// A pipe that is too full to take it wakes its reader anyway.
static inline void pipe_write_one(int fd) { (void)!write(fd, "", 1); }

// Returns how many it has taken. Any that do not fit end the next wait.
static inline uint32_t pipe_read_all(int fd) {
  enum { MOST_AT_ONCE = 64 };
  char bytes[MOST_AT_ONCE];
  ssize_t count = read(fd, bytes, sizeof bytes);
  return count > 0 ? (uint32_t)count : 0;
}

#endif  // XRT_PLATFORM_INTERNAL_PIPE_H_
