// The inside of a reactor, for its two halves: descriptor_watch.c has the descriptors, and
// socket_watch.c the shared sockets. They use one poller.

#ifndef XRT_COSCHED_INTERNAL_REACTOR_STATE_H_
#define XRT_COSCHED_INTERNAL_REACTOR_STATE_H_

#include "xrt/cosched/internal/busy_poll.h"
#include "xrt/cosched/internal/reactor.h"
#include "xrt/cosched/internal/registrations.h"
#include "xrt/platform/internal/poller.h"

// The descriptors' half. It is reached through these, so that a program with only sockets need not
// link it, and Windows need not have it.
typedef struct {
  void (*report_event)(xrt_reactor* self, xrt_handle handle, unsigned ready);
  bool (*has)(const xrt_reactor* self, xrt_handle handle);  // Whether a call or a select does.
} xrt_descriptor_ops;

struct xrt_reactor {
  xcosched* sched;
  xrt_reactor* next;  // Of this thread's.
  xrt_poller* poller;
  const xrt_descriptor_ops* descriptor_ops;  // NULL until a descriptor is waited for.
  struct xrt_fd_entry* entries;              // By descriptor.
  size_t entry_count;
  xrt_registrations sockets;
  xrt_busy_poll busy_poll;
  size_t waits;      // Those that rely on the poller.
  unsigned accepts;  // Up to MANY_ACCEPTS.
  bool is_open;      // The poller is.
  bool shared;
  // The poller may report what nobody waits for: a socket, or a descriptor that was closed behind
  // its back.
  bool has_stale_events;
};

// Those of all this thread's schedulers.
extern _Thread_local xrt_reactor* xrt_reactors XRT_TLS_MODEL;

// An event's key is its handle, and a bit that says which half has asked for it.
XRT_INLINE uintptr_t key_of(xrt_handle handle, bool is_socket) {
  return 2 * (uintptr_t)handle + is_socket;
}

// ---- From reactor.c.

// Returns NULL with XERR_MEMORY.
xrt_reactor* xrt_reactor_of(xcosched* sched);

// Opens the poller, for a wait on `handle`. If an accept may come next, it does so only if that
// leaves a descriptor for the client. Returns 0 or an errno value.
int xrt_reactor_open_for(xrt_reactor* self, xrt_handle handle, bool may_accept);

// Whether it is only the poller that has failed with `error`, and not what is to be watched.
bool xrt_reactor_can_use_timer(int error);

// After the poller has failed with `error`: has the wait look again soon, by lowering `*deadline`,
// or else sets the last error and returns false.
bool xrt_reactor_retry_later(int error, xdeadline* deadline);

// ---- From socket_watch.c.

void xrt_socket_watch_report_event(xrt_reactor* self, xrt_handle handle, unsigned ready);

// The descriptors' half is about to ask the poller for `handle`, in place of what was asked before.
void xrt_socket_watch_give_way(xrt_reactor* self, xrt_handle handle);

#endif  // XRT_COSCHED_INTERNAL_REACTOR_STATE_H_
