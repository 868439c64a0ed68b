// Waiting for sockets to become ready, on a thread or in a coroutine.

#ifndef XRT_NET_INTERNAL_READINESS_H_
#define XRT_NET_INTERNAL_READINESS_H_

#include "xrt/net/internal/socket.h"
#include "xrt/platform/internal/socket_wait.h"

typedef struct {
  xsocket* const* sockets;
  size_t count;  // At most XRT_MAX_WAITED_SOCKETS. Only a pause may have none.
  xrt_interest interest;
  // The socket's `ready` list. Sockets that nobody else can reach may share one of the caller's.
  xrt_wait_list* list;
  xrt_describe describe;
  const void* subject;
} xrt_readiness;

// For sockets that the caller has just found not ready. Only XWAIT_ERROR says anything: after any
// other result, the caller looks again at them, at its token and at the clock.
xwaitresult xrt_readiness_wait(const xrt_readiness* awaited, xrt_limit limit, xrt_caller caller);

// For what no event announces: waits in the same way for a few milliseconds, and watches nothing.
xwaitresult xrt_readiness_pause(const xrt_readiness* awaited, xrt_limit limit, xrt_caller caller);

// With the socket pinned: asks the system whether it is ready now.
xrt_attempt xrt_readiness_poll(const xsocket* socket, xrt_interest interest);

#endif  // XRT_NET_INTERNAL_READINESS_H_
