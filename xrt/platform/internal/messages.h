// The transfers that take more than one buffer, or give more than bytes. Each is one attempt, as in
// socket.h.

#ifndef XRT_PLATFORM_INTERNAL_MESSAGES_H_
#define XRT_PLATFORM_INTERNAL_MESSAGES_H_

#include <stdbool.h>
#include <stddef.h>

#include "xrt/platform/internal/io.h"

typedef struct {
  const void* data;
  size_t size;
} xrt_part;

enum { XRT_MAX_PARTS = 64 };

// Succeeds if it has sent anything, or an empty datagram; `*sent` says how many bytes. `to` is NULL
// for the socket's peer. Never raises SIGPIPE.
xrt_attempt xrt_socket_send_parts(xrt_handle socket, const xrt_part* parts, size_t count,
                                  const xrt_address* to, size_t* sent);

// Has a TCP socket tell the call below how many bytes are left in it, if the system can.
void xrt_socket_enable_count(xrt_handle socket);

// As xrt_socket_read() on a stream. It sets `*is_empty` if it knows that nothing is left to read.
xrt_attempt xrt_socket_read_and_count(xrt_handle socket, void* buffer, size_t size, size_t* done,
                                      bool* is_empty);

typedef struct {
  size_t size;  // Of what has been stored.
  bool is_truncated;
  xrt_address sender;
} xrt_received;

xrt_attempt xrt_socket_receive_datagram(xrt_handle socket, void* buffer, size_t size,
                                        xrt_received* received);

#endif  // XRT_PLATFORM_INTERNAL_MESSAGES_H_
