// A socket is *registered* with each scheduler on which it is waited for, at the first such wait.
// The registration asks for edges and stays, so later waits make no system call. Where the poller
// has no edges, it lasts only as long as its waits.
//
// What must not happen is that a coroutine sleeps through the last edge. It finds the socket not
// ready and parks in one turn, and only its own thread takes this poller's events, between turns.
// So whatever happens after that look is reported after the park. A drained socket is the same
// argument over several turns, since any event in between takes the mark away.
//
// Everything here belongs to the scheduler's thread. A close does not involve the poller, which
// forgets a file when that is closed; the closer itself wakes the waits. Taking the registration
// back would even be wrong in the child of a fork, which shares its parent's poller.

#include "xrt/cosched/internal/socket_watch.h"

#include "xrt/cosched/internal/reactor_state.h"
#include "xrt/cosched/internal/sim_tcp.h"

// After so many in a row, the socket seems to have moved to another scheduler, and this one stops
// being woken for it.
enum { MOST_UNWANTED_EVENTS = 4 };

enum { LASTING = XRT_EDGE_TRIGGERED | XRT_INPUT_BOUNDARY };

XRT_INLINE xrt_registration* registration_of(const xrt_reactor* self, xrt_shared_socket* socket) {
  return self ? registrations_of(&self->sockets, socket) : NULL;
}

// Returns whether any of them had a wait.
static bool wake(const xrt_registration* registration, unsigned interests) {
  bool had_waits = false;
  for (xrt_interest each = XRT_READ; each <= XRT_WRITE; each++) {
    if (!(interests & 1U << each) || registration->waits[each] == 0) continue;
    xrt_wait_list_wake_all(registration->lists[each], XWAIT_OK);
    had_waits = true;
  }
  return had_waits;
}

// For one that has no waits.
static void unregister(xrt_reactor* self, xrt_registration* registration) {
  xrt_shared_socket* socket = registration->socket;
  if (registration->armed && !(registration->armed & LASTING)) {
    xrt_poller_disarm(self->poller, socket->handle);  // This kind outlives a close.
  } else if (registration->armed && socket_pin(socket)) {
    xrt_poller_disarm(self->poller, socket->handle);
    socket_unpin(socket);
  }
  xrt_registrations_remove(&self->sockets, registration);
}

// Its waits look at the socket again, and then ask anew.
static void forget_request(xrt_registration* registration) {
  registration->armed = 0;
  registration->is_drained = false;
  wake(registration, XRT_READABLE | XRT_WRITABLE);
}

void xrt_socket_watch_report_event(xrt_reactor* self, xrt_handle handle, unsigned ready) {
  xrt_registration* registration = xrt_registrations_find(&self->sockets, handle);
  if (!registration) return;
  if (!(registration->armed & LASTING)) {
    forget_request(registration);
    return;
  }
  if (ready & (XRT_READABLE | XRT_INPUT_BOUNDARY)) registration->is_drained = false;
  if (ready & XRT_INPUT_BOUNDARY) registration->has_boundary = true;
  if (wake(registration, ready) || registration_has_waits(registration)) return;
  if (++registration->unwanted_events == MOST_UNWANTED_EVENTS) unregister(self, registration);
}

void xrt_socket_watch_give_way(xrt_reactor* self, xrt_handle handle) {
  xrt_registration* registration = xrt_registrations_find(&self->sockets, handle);
  if (registration && registration->armed) forget_request(registration);
}

// With the socket pinned: adds `interest` to the request. Returns 0 or an errno value.
static int arm(xrt_reactor* self, xrt_registration* registration, xrt_interest interest) {
  xrt_handle handle = registration->socket->handle;
  if (self->descriptor_ops && self->descriptor_ops->has(self, handle)) return ENOTSUP;
  int error = xrt_reactor_open_for(self, handle, interest == XRT_READ);
  if (error) return error;
  unsigned interests = registration->armed | 1U << interest | LASTING;
  error = xrt_poller_arm(self->poller, handle, interests, key_of(handle, true));
  if (error == ENOTSUP) {
    interests &= ~(unsigned)LASTING;
    error = xrt_poller_arm(self->poller, handle, interests, key_of(handle, true));
  }
  if (error) return error;
  registration->armed = (uint8_t)interests;
  self->has_stale_events = true;
  return 0;
}

static void count_wait(xrt_reactor* self, xrt_registration* registration, xrt_interest interest,
                       xrt_wait_list* list, xrt_socket_watch* watch) {
  registration->lists[interest] = list;
  registration->waits[interest]++;
  registration->unwanted_events = 0;
  self->waits++;
  watch->relies_on_poller = true;
}

static bool is_armed_for(const xrt_registration* registration, xrt_interest interest) {
  return registration && registration->armed & 1U << interest;
}

// The part of a watch that needs the socket pinned.
static bool register_and_count(xrt_shared_socket* socket, xrt_interest interest,
                               xrt_wait_list* list, xdeadline* deadline, xrt_socket_watch* watch) {
  xrt_reactor* self = xrt_reactor_of(xrt_running_sched);
  if (!self || !xrt_poller_reserve(self->poller, socket->handle)) return false;
  xrt_registration* registration = registration_of(self, socket);
  if (!registration && !(registration = xrt_registrations_add(&self->sockets, socket)))
    return false;
  int error = is_armed_for(registration, interest) ? 0 : arm(self, registration, interest);
  if (error) return xrt_reactor_retry_later(error, deadline);
  count_wait(self, registration, interest, list, watch);
  watch->tcp_wait = (uint8_t)xrt_sim_tcp_begin_wait(socket->handle, interest);
  return true;
}

bool xrt_socket_watch_begin(xrt_shared_socket* socket, xrt_interest interest, xrt_wait_list* list,
                            xdeadline* deadline, xrt_socket_watch* watch) {
  *watch = (xrt_socket_watch){0};
  xrt_reactor* self = xrt_running_sched->reactor;
  xrt_registration* registration = registration_of(self, socket);
  if (likely(is_armed_for(registration, interest) && !is_simulated(xrt_running_sched))) {
    count_wait(self, registration, interest, list, watch);
    return true;
  }
  if (!socket_pin(socket)) return true;  // The close ends the wait.
  bool is_watched = register_and_count(socket, interest, list, deadline, watch);
  socket_unpin(socket);
  return is_watched;
}

void xrt_socket_watch_end(xrt_shared_socket* socket, xrt_interest interest,
                          xrt_socket_watch watch) {
  if (!watch.relies_on_poller) return;
  xrt_reactor* self = xrt_running_sched->reactor;
  self->waits--;
  if (unlikely(watch.tcp_wait)) xrt_sim_tcp_end_wait((xrt_tcp_wait)watch.tcp_wait);
  xrt_registration* registration = registration_of(self, socket);
  if (!registration) return;  // It is closed, and another socket has its handle.
  registration->waits[interest]--;
  bool stays = (registration->armed & LASTING) && !socket_is_closed(socket);
  if (!stays && !registration_has_waits(registration)) unregister(self, registration);
}

xrt_registration* xrt_socket_watch_find(xrt_shared_socket* socket) {
  xrt_registration* found = registration_of(xrt_running_sched->reactor, socket);
  return is_armed_for(found, XRT_READ) && (found->armed & LASTING) ? found : NULL;
}

bool xrt_socket_watch_is_drained(xrt_shared_socket* socket) {
  const xrt_registration* registration = registration_of(xrt_running_sched->reactor, socket);
  return registration && registration->is_drained;
}

void xrt_socket_watch_report_close(xrt_shared_socket* socket) {
  for (xrt_reactor* self = xrt_reactors; self; self = self->next) {
    xrt_registration* found = xrt_registrations_find(&self->sockets, socket->handle);
    if (found && found->socket == socket && !registration_has_waits(found)) unregister(self, found);
  }
}
