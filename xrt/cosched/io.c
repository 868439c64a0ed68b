// Each call tries the operation first and waits only if that would block, so a descriptor that is
// ready costs one system call.

#define _GNU_SOURCE

#include "xrt/cosched/io.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "xrt/cosched/internal/reactor.h"

static bool check_descriptor(int fd) {
  return fd >= 0 || fail(XERR_ARGUMENT, "the descriptor is negative");
}

static bool check_call(int fd, bool has_pointers) {
  return check_in_coroutine() && check_descriptor(fd) &&
         (has_pointers || fail(XERR_ARGUMENT, "a buffer, address or result pointer is null"));
}

static xwaitresult fail_with(int error, const char* call) {
  errno = error;
  fail_io(call);
  return XWAIT_ERROR;
}

// After a system call has failed: XWAIT_OK when it is worth trying again.
static xwaitresult wait_to_retry(int fd, xrt_interest interest, xdeadline deadline,
                                 const char* call) {
  if (errno == EINTR) return XWAIT_OK;
  return errno == EAGAIN ? xrt_reactor_wait(fd, interest, deadline) : fail_with(errno, call);
}

static xwaitresult wait_for(int fd, xrt_interest interest, xdeadline deadline) {
  if (!check_call(fd, true)) return XWAIT_ERROR;
  struct pollfd query = {.fd = fd, .events = interest == XRT_READ ? POLLIN : POLLOUT};
  while (poll(&query, 1, 0) < 0) {
    if (errno != EINTR) return fail_with(errno, "poll");
  }
  if (query.revents & POLLNVAL) return fail_with(EBADF, "poll");
  return query.revents ? XWAIT_OK : xrt_reactor_wait(fd, interest, deadline);
}

xwaitresult xrtCoFdWaitReadable(int fd, xdeadline deadline) {
  return wait_for(fd, XRT_READ, deadline);
}

xwaitresult xrtCoFdWaitWritable(int fd, xdeadline deadline) {
  return wait_for(fd, XRT_WRITE, deadline);
}

static bool make_nonblocking(int fd) {
  int flags = fcntl(fd, F_GETFL);
  return flags >= 0 && ((flags & O_NONBLOCK) || fcntl(fd, F_SETFL, flags | O_NONBLOCK) == 0);
}

static ssize_t read_now(int fd, void* buffer, size_t size) {
  ssize_t count = recv(fd, buffer, size, MSG_DONTWAIT);
  if (count >= 0 || errno != ENOTSOCK) return count;
  return make_nonblocking(fd) ? read(fd, buffer, size) : -1;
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

static ssize_t write_now(int fd, const void* buffer, size_t size) {
  ssize_t count = send(fd, buffer, size, MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count >= 0 || errno != ENOTSOCK) return count;
  return make_nonblocking(fd) ? write_without_signal(fd, buffer, size) : -1;
}

xwaitresult xrtCoFdRead(int fd, void* buffer, size_t size, size_t* done, xdeadline deadline) {
  if (done) *done = 0;
  if (!check_call(fd, done && (buffer || size == 0))) return XWAIT_ERROR;
  xwaitresult result = XWAIT_OK;
  while (result == XWAIT_OK && size != 0) {
    ssize_t count = read_now(fd, buffer, size);
    if (count >= 0) {
      *done = (size_t)count;
      return count ? XWAIT_OK : XWAIT_CLOSED;
    }
    result = wait_to_retry(fd, XRT_READ, deadline, "read");
  }
  return result;
}

xwaitresult xrtCoFdWrite(int fd, const void* buffer, size_t size, size_t* done,
                         xdeadline deadline) {
  if (done) *done = 0;
  if (!check_call(fd, done && (buffer || size == 0))) return XWAIT_ERROR;
  xwaitresult result = XWAIT_OK;
  while (result == XWAIT_OK && *done < size) {
    ssize_t count = write_now(fd, (const char*)buffer + *done, size - *done);
    if (count >= 0) {
      *done += (size_t)count;
    } else {
      result = wait_to_retry(fd, XRT_WRITE, deadline, "write");
    }
  }
  return result;
}

xwaitresult xrtCoFdAccept(int listener, int* connection, xdeadline deadline) {
  if (connection) *connection = -1;
  if (!check_call(listener, connection)) return XWAIT_ERROR;
  if (!make_nonblocking(listener)) return fail_with(errno, "accept");
  xwaitresult result = XWAIT_OK;
  while (result == XWAIT_OK &&
         (*connection = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) < 0) {
    // A connection that was given up while it waited is no fault of the listener's.
    if (errno != ECONNABORTED) result = wait_to_retry(listener, XRT_READ, deadline, "accept");
  }
  return result;
}

xwaitresult xrtCoFdConnect(int fd, const struct sockaddr* address, socklen_t size,
                           xdeadline deadline) {
  if (!check_call(fd, address)) return XWAIT_ERROR;
  if (make_nonblocking(fd) && connect(fd, address, size) == 0) return XWAIT_OK;
  if (errno != EINPROGRESS && errno != EINTR) return fail_with(errno, "connect");
  xwaitresult result = wait_for(fd, XRT_WRITE, deadline);
  if (result != XWAIT_OK) return result;
  int error;
  if (getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error}) != 0) error = errno;
  return error ? fail_with(error, "connect") : XWAIT_OK;
}

bool xrtCoFdClose(int fd) {
  if (!check_descriptor(fd)) return false;
  xrt_reactors_close(fd);
  return close(fd) == 0 || fail_io("close");
}
