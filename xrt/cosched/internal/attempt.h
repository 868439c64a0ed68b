// One attempt at each operation on a descriptor, without blocking, and what the kernel's answer
// means. The waiting is left to io.c.

#ifndef XRT_COSCHED_INTERNAL_ATTEMPT_H_
#define XRT_COSCHED_INTERNAL_ATTEMPT_H_

#include <sys/socket.h>

#include "xrt/cosched/internal/reactor.h"

typedef enum {
  XRT_SUCCEEDED,
  XRT_REACHED_END,  // Of the input.
  XRT_FAILED,       // errno says why.
  XRT_WOULD_BLOCK,
  XRT_ADVANCED,  // A part is done; go on at once.
  XRT_SKIPPED,   // It met something that is of no use, such as an empty datagram. More may follow.
} xrt_attempt;

// A call and its operands.
typedef struct {
  xrt_fd_call call;
  void* data;   // The buffer or the address; only a read writes to it.
  size_t size;  // Of that.
  size_t done;  // Bytes read or written.
  int connection;
  bool has_begun;  // An accept or a connect has made its first attempt.
} xrt_io;

xrt_attempt xrt_attempt_poll(xrt_io* io);
xrt_attempt xrt_attempt_read(xrt_io* io);
xrt_attempt xrt_attempt_write(xrt_io* io);
xrt_attempt xrt_attempt_accept(xrt_io* io);
xrt_attempt xrt_attempt_connect(xrt_io* io);

// Whether a socket is shut down for reading, so that nothing more will come than it has.
bool xrt_input_is_shut(int fd);

#endif  // XRT_COSCHED_INTERNAL_ATTEMPT_H_
