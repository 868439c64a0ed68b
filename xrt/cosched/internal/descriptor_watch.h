// How a coroutine has its scheduler watch a POSIX descriptor.

#ifndef XRT_COSCHED_INTERNAL_DESCRIPTOR_WATCH_H_
#define XRT_COSCHED_INTERNAL_DESCRIPTOR_WATCH_H_

#include "xrt/cosched/internal/reactor.h"
#include "xrt/platform/internal/descriptor.h"
#include "xrt/platform/internal/poller.h"

typedef enum {
  XRT_CALL_RUNNING,
  XRT_CALL_WATCHED,   // Suspended, or woken and yet to run, after a wait in the poller.
  XRT_CALL_ON_TIMER,  // The same, after a wait on a timer.
  XRT_CALL_EVICTED,   // It was stopped, and its descriptor is no longer its own: no more attempts.
} xrt_call_state;

// One call on a descriptor by the running coroutine. It may wait many times, and has its
// descriptor's direction to itself from the first wait until xrt_reactor_finish(). It is *stopped*
// once its token is cancelled or its deadline has passed.
typedef struct {
  int fd;
  xrt_interest interest;
  xdeadline deadline;
  bool is_write;   // It may be in the middle of a message, so nobody else may write.
  bool is_accept;  // It needs a spare descriptor more than the poller does.

  // The rest starts as zeroes.
  xrt_call_state state;
  bool was_signalled;       // The poller has found the descriptor ready since the last wait began.
  int socket_error;         // From xrt_reactor_report_error().
  xrt_wait_list readiness;  // Where it waits. Unlike the reactor's table, a call never moves.
  xrt_waiter* waiter;       // NULL until the first wait.
  unsigned interests;       // What the poller is asked on its behalf.
  unsigned timer_waits;     // How often it has had to do without the poller.
  xrt_file_id file;         // While it waits on a timer.
} xrt_fd_call;

XRT_INLINE bool check_descriptor(int fd) {
  return fd >= 0 || fail(XERR_ARGUMENT, "the descriptor is negative");
}

// Suspends the call, whose descriptor is valid and was just found not ready. XWAIT_OK means that it
// is worth another attempt. If `was_signalled` is still set, the last event was a false alarm, and
// only something new counts. With `on_timer`, it sleeps for a moment whatever the descriptor's
// state.
xwaitresult xrt_reactor_wait(xrt_fd_call* call, bool on_timer);

// Ends the call. Leaves errno as it is.
void xrt_reactor_finish(xrt_fd_call* call);

// The `watch` and `unwatch` of a select's case: see xrt/wait/internal/source.h. A select transfers
// nothing, so it is no call, and shares the descriptor with any. They leave the node's data alone.
bool xrt_reactor_watch(int fd, xrt_interest interest, xrt_node* node, xdeadline* deadline);
bool xrt_reactor_unwatch(int fd, xrt_interest interest, xrt_node* node);

// Before a write's first attempt: fails with XERR_STATE while another write on `fd` is under way.
bool xrt_reactor_admit_write(int fd);

// A socket reports an error to one call only. This passes it on to a connect that is under way.
void xrt_reactor_report_error(int fd, int error);

// Ends the waits on `fd`, which is about to be closed, in all this thread's schedulers.
void xrt_reactors_close(int fd);

#endif  // XRT_COSCHED_INTERNAL_DESCRIPTOR_WATCH_H_
