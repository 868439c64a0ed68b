// How a coroutine has its scheduler watch a shared socket. All but the last call need a coroutine.

#ifndef XRT_COSCHED_INTERNAL_SOCKET_WATCH_H_
#define XRT_COSCHED_INTERNAL_SOCKET_WATCH_H_

#include "xrt/cosched/internal/shared_socket.h"
#include "xrt/wait/internal/wait_list.h"

// What the end of a watch has to undo.
typedef struct {
  bool relies_on_poller;
  uint8_t tcp_wait;  // An xrt_tcp_wait.
} xrt_socket_watch;

// For a socket that was found not ready in this turn. Once the coroutine has parked, the scheduler
// wakes all of `list` with XWAIT_OK when the socket may have become ready. Watches of one socket
// and interest name the same list. If the scheduler cannot watch, this lowers `*deadline` to the
// next look. Returns false with the last error set.
bool xrt_socket_watch_begin(xrt_shared_socket* socket, xrt_interest interest, xrt_wait_list* list,
                            xdeadline* deadline, xrt_socket_watch* watch);
void xrt_socket_watch_end(xrt_shared_socket* socket, xrt_interest interest, xrt_socket_watch watch);

// The running scheduler's registration, if that gets an event whenever input comes; or NULL. It is
// good until the coroutine suspends.
xrt_registration* xrt_socket_watch_find(xrt_shared_socket* socket);

// After a read, which has *drained* the socket if it is known to have left nothing in it.
XRT_INLINE void registration_report_read(xrt_registration* registration, bool has_drained) {
  registration->is_drained = has_drained && !registration->has_boundary;
  registration->unwanted_events = 0;
}

// Whether a read has drained it, and no event has come since. That is as good as finding it not
// readable.
bool xrt_socket_watch_is_drained(xrt_shared_socket* socket);

// After a close, on its thread.
void xrt_socket_watch_report_close(xrt_shared_socket* socket);

#endif  // XRT_COSCHED_INTERNAL_SOCKET_WATCH_H_
