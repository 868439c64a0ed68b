// A socket is read or written in one system call. Anything else is found to be no socket, and has
// its flags read, each time: a pipe takes three calls to read, and six to write without SIGPIPE.

#undef _GNU_SOURCE
#define _GNU_SOURCE
#undef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/descriptor.h"

#ifdef XRT_USE_POSIX

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "xrt/platform/internal/socket.h"
#include "xrt/platform/internal/system_sockets.h"

xrt_attempt xrt_descriptor_poll(int fd, xrt_interest interest) {
  struct pollfd query = {.fd = fd, .events = interest == XRT_READ ? POLLIN : POLLOUT};
  if (poll(&query, 1, 0) < 0) return errno == EINTR ? XRT_SKIPPED : XRT_FAILED;
  if (!(query.revents & POLLNVAL)) return query.revents ? XRT_SUCCEEDED : XRT_WOULD_BLOCK;
  errno = EBADF;
  return XRT_FAILED;
}

xrt_attempt xrt_descriptor_read(int fd, void* buffer, size_t size, size_t* done) {
  xrt_attempt as_socket = xrt_socket_read(fd, buffer, size, done);
  if (as_socket != XRT_FAILED || errno != ENOTSOCK) return as_socket;
  if (!xrt_socket_make_nonblocking(fd)) return XRT_FAILED;
  return attempt_from_read(read(fd, buffer, at_most_int(size)), done);
}

#ifdef XRT_ON_MACOS

// Its send() waits for room in spite of MSG_DONTWAIT.
static bool prepare_to_write(int fd) { return xrt_socket_make_nonblocking(fd); }

// It raises SIGPIPE for the whole process, where no mask of ours could hold it back.
static ssize_t write_without_signal(int fd, const void* buffer, size_t size) {
  fcntl(fd, F_SETNOSIGPIPE, 1);
  return write(fd, buffer, size);
}

#else

static bool prepare_to_write(int fd) {
  (void)fd;
  return true;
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

#endif

xrt_attempt xrt_descriptor_write(int fd, const void* buffer, size_t size, size_t* done) {
  if (!prepare_to_write(fd)) return XRT_FAILED;
  xrt_attempt as_socket = xrt_socket_write(fd, buffer, size, done);
  if (as_socket != XRT_FAILED || errno != ENOTSOCK) return as_socket;
  if (!xrt_socket_make_nonblocking(fd)) return XRT_FAILED;
  ssize_t count = write_without_signal(fd, (const char*)buffer + *done, at_most_int(size - *done));
  return attempt_from_write(count, size, done);
}

int xrt_descriptor_duplicate(int fd) { return fcntl(fd, F_DUPFD_CLOEXEC, 0); }

bool xrt_descriptor_close(int fd) { return close(fd) == 0; }

xrt_file_id xrt_descriptor_file(int fd) {
  struct stat file;
  return fstat(fd, &file) == 0 ? (xrt_file_id){file.st_dev, file.st_ino} : (xrt_file_id){0};
}

#endif  // XRT_USE_POSIX
