// Everything belongs to the scheduler's thread, except that any thread may notify it.

#include "xrt/cosched/internal/reactor.h"

#include "xrt/cosched/internal/reactor_state.h"
#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/descriptor.h"
#include "xrt/wait/internal/alloc.h"

enum { RETRY_MS = 8 };  // For selects and sockets, which keep no state from one wait to the next.
enum { MANY_ACCEPTS = 16 };  // See xrt_reactor_report_accept().

_Thread_local xrt_reactor* xrt_reactors XRT_TLS_MODEL;

static void notify(xrt_reactor* self) { xrt_poller_notify(self->poller); }

// From here on somebody else's loop sleeps in our stead, so senders must notify it. What must not
// happen is that we clear a notification and leave its mail unseen. Mail is signalled before its
// notification, so once we have cleared one, we find the mail and notify again.
static void leave(xrt_reactor* self) {
  if (!self->shared) return;
  xcosched* sched = self->sched;
  xrt_poller_set_alarm(self->poller, next_deadline(sched));
  if (!sched->ready.first && !has_mail(sched)) {
    xrt_poller_clear(self->poller);
    if (change_signal(sched, XRT_SIGNAL_NONE, XRT_SIGNAL_POLLING) || !has_mail(sched)) return;
  }
  if (!xrt_poller_is_notified(self->poller)) notify(self);
}

// A stale event would keep a host's loop awake until we take it.
static bool is_busy(const xrt_reactor* self) {
  return self->waits != 0 || (self->shared && self->has_stale_events);
}

static bool poll_descriptors(xrt_reactor* self, xdeadline deadline) {
  xrt_poll_event events[XRT_MAX_POLL_EVENTS];
  int count = xrt_poller_wait(self->poller, events, deadline);
  self->sched->turns_owed = count > 0 ? (uint32_t)count : 0;
  for (int i = 0; i < count; i++) {
    xrt_handle handle = (xrt_handle)(events[i].key / 2);
    if (events[i].key == key_of(handle, true)) {
      xrt_socket_watch_report_event(self, handle, events[i].ready);
    } else {
      self->descriptor_ops->report_event(self, handle, events[i].ready);
    }
  }
  return count >= 0 || fail_io(errno, "waiting for descriptors");
}

static bool spin(xrt_reactor* self, xdeadline deadline) {
  return xrt_busy_poll_spin(&self->busy_poll, self->sched, deadline);
}

static void destroy(xrt_reactor* self) {
  xrt_reactor** link = &xrt_reactors;
  while (*link != self) link = &(*link)->next;
  *link = self->next;
  xrt_poller_destroy(self->poller);
  xrt_registrations_clear(&self->sockets);
  xrt_free(self->entries);
  xrt_free(self);
}

static void* resize_for_poller(void* block, size_t size) {
  return xrt_realloc(block, size, "out of memory for a poller");
}

xrt_reactor* xrt_reactor_of(xcosched* sched) {
  static const xrt_reactor_ops ops = {is_busy, poll_descriptors, spin, notify, leave, destroy};
  if (sched->reactor) return sched->reactor;
  xrt_reactor* self = xrt_alloc(sizeof *self, "out of memory for a reactor");
  if (!self) return NULL;
  *self = (xrt_reactor){.sched = sched,
                        .next = xrt_reactors,
                        .poller = xrt_poller_create((xrt_heap){resize_for_poller, xrt_free})};
  if (!self->poller) {
    xrt_free(self);
    return NULL;
  }
  sched->reactor_ops = &ops;
  return xrt_reactors = sched->reactor = self;
}

// Returns 0 or an errno value.
static int open_poller(xrt_reactor* self) {
  int error = self->is_open ? 0 : xrt_poller_open(self->poller);
  self->is_open = error == 0;
  return error;
}

int xrt_reactor_open_for(xrt_reactor* self, xrt_handle handle, bool may_accept) {
  if (self->is_open || !may_accept) return open_poller(self);
#ifdef XRT_USE_POSIX
  int spare = xrt_descriptor_duplicate(handle);
  if (spare < 0) return errno;
  int error = open_poller(self);
  xrt_descriptor_close(spare);
  return error;
#else
  (void)handle;
  return open_poller(self);  // Windows has no such limit.
#endif
}

// A simulation that used a timer for lack of a poller could never tell that it is deadlocked.
bool xrt_reactor_can_use_timer(int error) {
  bool is_shortage = error == EMFILE || error == ENFILE || error == ENOMEM || error == ENOSPC;
  return error == ENOTSUP || (is_shortage && !is_simulated(xrt_running_sched));
}

bool xrt_reactor_retry_later(int error, xdeadline* deadline) {
  if (!xrt_reactor_can_use_timer(error)) return fail_io(error, "watching a descriptor");
  xdeadline retry = xrt_deadline_after(RETRY_MS);
  if (retry < *deadline) *deadline = retry;
  return true;
}

void xrt_reactor_report_accept(void) {
  xerror before = xrt_self.coroutine->error;
  xrt_reactor* self = xrt_reactor_of(xrt_running_sched);
  if (self && self->accepts < MANY_ACCEPTS) self->accepts++;
  if (self && self->accepts == MANY_ACCEPTS) open_poller(self);
  xrt_self.coroutine->error = before;
}

bool xrt_reactor_share(xcosched* sched, xrt_handle* shared) {
  xrt_reactor* self = xrt_reactor_of(sched);
  if (!self) return false;
  int error = open_poller(self);
  if (error == 0) error = xrt_poller_share(self->poller, shared);
  if (error == ENOTSUP) {
    return fail(XERR_STATE, "the portable back end cannot give a scheduler one descriptor");
  }
  if (error) return fail_io(error, "opening a poller");
  self->shared = true;
  if (xrt_running_sched != sched) leave(self);
  return true;
}
