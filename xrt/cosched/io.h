// Waiting for descriptors in a coroutine, and the usual calls on top of that.
//
// The calls suspend the coroutine, not its thread, and answer to its token and their deadline in
// the order of xrt/wait/wait.h: what was ready before a wait ended is taken, and is no timeout or
// cancellation. One that is ready does not yield. One reader and one writer of a scheduler may wait
// on a descriptor at once; a second is XERR_STATE, as is a call from outside a coroutine. A
// negative descriptor or a null result pointer is XERR_ARGUMENT. A call that has to wait may
// allocate, and so fail with XERR_MEMORY; one that is ready never fails that way.
//
// A failed system call is XERR_IO, with its errno value in xrtErrorCode() and, on return, in errno.
// No call raises SIGPIPE. Descriptors need no preparation: those that cannot be used without
// blocking otherwise (listening and connecting sockets, and all but sockets) are set to O_NONBLOCK.

#ifndef XRT_COSCHED_IO_H_
#define XRT_COSCHED_IO_H_

#include "xrt/cosched/cosched.h"

// Windows has no such descriptors, and so nothing of this header.
#ifndef _WIN32

#include <sys/socket.h>

#define XRT_FEATURE_COROUTINE_IO 1

#ifdef __cplusplus
extern "C" {
#endif

// Suspends until a read or an accept would not block, also because of an error or a hang-up
// (XWAIT_OK), or until xrtCoFdClose() (XWAIT_CLOSED).
xwaitresult xrtCoFdWaitReadable(int fd, xdeadline deadline);

// The same for a write.
xwaitresult xrtCoFdWaitWritable(int fd, xdeadline deadline);

// Reads up to `size` bytes, and at least one unless `size` is 0; `*done` says how many.
// XWAIT_CLOSED is the end of the input, a shutdown for reading, or xrtCoFdClose(). On a socket of
// messages it reads one, of which the kernel drops what does not fit, and passes over empty ones.
// A FIFO that nobody has open for writing is at its end.
xwaitresult xrtCoFdRead(int fd, void* buffer, size_t size, size_t* done, xdeadline deadline);

// Writes all `size` bytes (XWAIT_OK). After any other result the first `*done` have been written.
// While one write is under way, a second on that descriptor is XERR_STATE and writes nothing.
// A `size` of 0 succeeds at once, and sends no empty message.
xwaitresult xrtCoFdWrite(int fd, const void* buffer, size_t size, size_t* done, xdeadline deadline);

// Accepts a connection, non-blocking and close-on-exec, which the caller then owns. After any other
// result than XWAIT_OK, `*connection` is -1. Connections that failed while they waited to be
// accepted are passed over. After a shutdown() of the listener, a Unix socket gives XWAIT_CLOSED,
// and TCP gives XERR_IO with EINVAL, as for any socket that does not listen.
xwaitresult xrtCoFdAccept(int listener, int* connection, xdeadline deadline);

// Connects the socket `fd`. After any other result than XWAIT_OK it is good only for closing.
xwaitresult xrtCoFdConnect(int fd, const struct sockaddr* address, socklen_t size,
                           xdeadline deadline);

// Closes `fd`, and ends the calling thread's coroutines' waits on it with XWAIT_CLOSED, which a
// plain close() cannot. Needs no coroutine. The descriptor is gone even if it fails.
bool xrtCoFdClose(int fd);

#ifdef __cplusplus
}
#endif

#endif  // _WIN32

#endif  // XRT_COSCHED_IO_H_
