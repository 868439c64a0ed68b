// One attempt at each operation on a socket, and what the system's answer means. A call that fails
// leaves the reason in errno, whatever the system's own numbers are.

#ifndef XRT_PLATFORM_INTERNAL_SOCKET_H_
#define XRT_PLATFORM_INTERNAL_SOCKET_H_

#include <stdbool.h>
#include <stddef.h>

#include "xrt/platform/internal/io.h"

// Needed before an accept or a connect.
bool xrt_socket_make_nonblocking(xrt_handle socket);

// Reads up to `size` bytes, which is above 0. On success `*done` says how many: at least one.
xrt_attempt xrt_socket_read(xrt_handle socket, void* buffer, size_t size, size_t* done);

// Writes on from byte `*done`, which it advances, and succeeds once all `size` have gone. Never
// raises SIGPIPE.
xrt_attempt xrt_socket_write(xrt_handle socket, const void* buffer, size_t size, size_t* done);

// On success `*connection` is non-blocking and does not survive exec. A connection that has failed
// while it waited to be accepted is skipped. `peer` may be NULL.
xrt_attempt xrt_socket_accept(xrt_handle listener, xrt_handle* connection, xrt_address* peer);

// Begins to connect to a sockaddr. After XRT_ADVANCED, repeat xrt_socket_finish_connect() with the
// same address. That fails with ECONNABORTED if another call has taken the socket's error.
xrt_attempt xrt_socket_connect(xrt_handle socket, const void* address, size_t size);
xrt_attempt xrt_socket_finish_connect(xrt_handle socket, const void* address, size_t size);

// For the back ends: how a connect has ended that is no longer under way.
xrt_attempt xrt_socket_connect_outcome(xrt_handle socket);

// POSIX only: whether it is shut down for reading, so that nothing more will come than it has.
bool xrt_socket_input_is_shut(xrt_handle socket);

// For a socket whose input has ended: whether its output has too, by a shutdown or by a failure.
// Windows tells only of failures.
bool xrt_socket_has_hung_up(xrt_handle socket);

bool xrt_socket_has_peer(xrt_handle socket);

// Switch off TCP's delay of small writes for good, and its delay of acknowledgements for now, if
// the system can. Both fail unless it is a TCP socket.
bool xrt_socket_send_at_once(xrt_handle socket);
bool xrt_socket_acknowledge_at_once(xrt_handle socket);

#endif  // XRT_PLATFORM_INTERNAL_SOCKET_H_
