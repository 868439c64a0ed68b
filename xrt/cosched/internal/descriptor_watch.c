// Everything belongs to the scheduler's thread. A descriptor is armed in the poller for just the
// interests of the calls and the selects in its entry.
//
// A call normally asks for one event at a time. But some descriptors poll ready and never are, such
// as a socket with something in its error queue, so after a false alarm the call waits for edges.
// Where the poller cannot help, for lack of descriptors or of edges, the call waits on a timer and
// retries.
//
// A call that is stopped makes one last attempt. But a program may cancel a call and then close its
// descriptor with a plain close(), and that attempt must not reach the next file with the number.
// So a stopped call's file is checked before it runs, and before its entry is armed again.

#include "xrt/cosched/internal/descriptor_watch.h"

#include "xrt/platform/internal/back_end.h"

#ifdef XRT_USE_POSIX

#include <string.h>

#include "xrt/cosched/internal/reactor_state.h"
#include "xrt/wait/internal/alloc.h"

enum { MAX_TIMER_DOUBLINGS = 6 };  // From 1 ms to 64.

typedef struct xrt_fd_entry {
  xrt_fd_call* calls[2];  // By interest.
  uint32_t closes;        // Tells a descriptor from a later one with the same number.
  unsigned armed;         // What the poller has been asked, and has not answered for good.

  xrt_queue selects[2];  // By interest. A node is there for as long as it relies on the poller.
  xrt_file_id file;      // What the descriptor was when a select last began or ended a wait.
  uint32_t files;        // Goes up when that file is known to have gone, by any kind of close.
} fd_entry;

// The entries.

static unsigned interests_of(const fd_entry* entry) {
  unsigned interests = 0;
  for (xrt_interest each = XRT_READ; each <= XRT_WRITE; each++) {
    if (entry->calls[each]) interests |= entry->calls[each]->interests;
    if (!queue_is_empty(&entry->selects[each])) interests |= 1U << each;
  }
  return interests;
}

static void signal_selects(xrt_reactor* self, fd_entry* entry, unsigned ready,
                           xwaitresult outcome) {
  for (xrt_interest each = XRT_READ; each <= XRT_WRITE; each++) {
    if (!(ready & 1U << each)) continue;
    for (xrt_node* node; (node = queue_first(&entry->selects[each]));) {
      queue_remove_first(&entry->selects[each], node);
      self->waits--;
      if (node_claim(node, outcome)) waiter_wake(node->waiter);
    }
  }
}

static void close_selects(xrt_reactor* self, fd_entry* entry) {
  entry->files++;
  signal_selects(self, entry, XRT_READABLE | XRT_WRITABLE, XWAIT_CLOSED);
}

static void signal_calls(fd_entry* entry, unsigned ready, bool still_armed) {
  for (xrt_interest each = XRT_READ; each <= XRT_WRITE; each++) {
    xrt_fd_call* call = entry->calls[each];
    if (!call || !(call->interests & ready)) continue;
    if (!still_armed || !(call->interests & XRT_EDGE_TRIGGERED)) call->interests = 0;
    call->was_signalled = true;
    xrt_wait_list_wake_all(&call->readiness, XWAIT_OK);
  }
}

static xwaitresult stop_reason_of(const xrt_fd_call* call) {
  xrt_limit limit = limit_until(call->deadline);
  return xrt_stop_reason(call->waiter->cancel, &limit);
}

static bool is_stopped(const xrt_fd_call* call) { return stop_reason_of(call) != XWAIT_OK; }

static void vacate(fd_entry* entry, xrt_fd_call* call) {
  call->interests = 0;
  entry->calls[call->interest] = NULL;
}

// Evicts the stopped calls that were suspended on an earlier file with this number.
static void evict_stale_calls(xrt_reactor* self, int fd) {
  fd_entry* entry = &self->entries[fd];
  for (xrt_interest each = XRT_READ; each <= XRT_WRITE; each++) {
    xrt_fd_call* call = entry->calls[each];
    if (!call || call->state == XRT_CALL_RUNNING || !is_stopped(call)) continue;
    if (call->state == XRT_CALL_ON_TIMER ? is_same_file(call->file, xrt_descriptor_file(fd))
                                         : xrt_poller_knows(self->poller, fd, key_of(fd, false))) {
      continue;
    }
    call->state = XRT_CALL_EVICTED;
    vacate(entry, call);
    self->has_stale_events |= entry->armed != 0;
  }
}

static bool is_watched(const xrt_fd_call* call) { return call && call->state == XRT_CALL_WATCHED; }

// Has the poller, which is open, watch for all that is in the entry. Returns 0 or an errno value.
static int arm(xrt_reactor* self, int fd) {
  fd_entry* entry = &self->entries[fd];
  xrt_socket_watch_give_way(self, fd);
  int error = xrt_poller_arm(self->poller, fd, interests_of(entry), key_of(fd, false));
  if (error == 0) entry->armed = interests_of(entry);
  return error;
}

// Brings the poller in line with the entry. Should that fail, its waits are ended, to meet the
// failure themselves.
static void update(xrt_reactor* self, int fd) {
  fd_entry* entry = &self->entries[fd];
  if (interests_of(entry) == entry->armed) return;
  evict_stale_calls(self, fd);
  if (interests_of(entry) == 0) {
    // A call that is yet to run may have to ask the poller about its file, and updates after that.
    if (is_watched(entry->calls[XRT_READ]) || is_watched(entry->calls[XRT_WRITE])) return;
  } else if (arm(self, fd) == 0) {
    return;
  }
  signal_calls(entry, XRT_READABLE | XRT_WRITABLE, false);
  signal_selects(self, entry, XRT_READABLE | XRT_WRITABLE, XWAIT_TIMEOUT);
  entry->armed = 0;
  if (!xrt_poller_disarm(self->poller, fd)) self->has_stale_events = true;
}

static void report_event(xrt_reactor* self, int fd, unsigned ready) {
  fd_entry* entry = &self->entries[fd];
  if (!(entry->armed & XRT_EDGE_TRIGGERED)) entry->armed = 0;
  signal_calls(entry, ready, true);
  signal_selects(self, entry, ready, XWAIT_OK);
  update(self, fd);
}

static bool has(const xrt_reactor* self, xrt_handle handle) {
  if ((size_t)handle >= self->entry_count) return false;
  const fd_entry* entry = &self->entries[handle];
  return entry->armed || entry->calls[XRT_READ] || entry->calls[XRT_WRITE];
}

// Returns NULL with XERR_MEMORY.
static fd_entry* entry_of(xrt_reactor* self, int fd) {
  static const xrt_descriptor_ops ops = {report_event, has};
  self->descriptor_ops = &ops;
  if (!xrt_poller_reserve(self->poller, fd)) return NULL;
  if ((size_t)fd < self->entry_count) return &self->entries[fd];
  size_t count = 2 * (size_t)fd + 1;
  fd_entry* entries =
      xrt_realloc(self->entries, count * sizeof *entries, "out of memory for a descriptor");
  if (!entries) return NULL;
  memset(entries + self->entry_count, 0, (count - self->entry_count) * sizeof *entries);
  self->entries = entries;
  self->entry_count = count;
  return &entries[fd];
}

// The running scheduler's call that has `fd` in this direction, or NULL.
static xrt_fd_call* call_on(int fd, xrt_interest interest) {
  const xrt_reactor* self = xrt_running_sched->reactor;
  return self && (size_t)fd < self->entry_count ? self->entries[fd].calls[interest] : NULL;
}

// The calls.

// Takes `other` out of its entry, if its wait has ended. A write gives way only if it is stopped:
// otherwise it has the rest of its message to send.
static bool displace(xrt_fd_call* other) {
  bool stops = is_stopped(other);
  if (waiter_is_armed(other->waiter) || (other->is_write && !stops)) {
    return fail(XERR_STATE,
                "another coroutine already waits for this descriptor in this direction");
  }
  if (stops) other->state = XRT_CALL_EVICTED;
  vacate(&xrt_running_sched->reactor->entries[other->fd], other);
  return true;
}

bool xrt_reactor_admit_write(int fd) {
  xrt_fd_call* other = call_on(fd, XRT_WRITE);
  if (!other || !other->is_write) return true;
  if (!displace(other)) return false;
  update(xrt_running_sched->reactor, fd);
  return true;
}

void xrt_reactor_report_error(int fd, int error) {
  xrt_fd_call* call = call_on(fd, XRT_WRITE);
  if (call && !call->socket_error) call->socket_error = error;
}

// Has the poller watch for `call`, which is in its entry. Returns 0 or an errno value.
static int watch(xrt_reactor* self, xrt_fd_call* call) {
  unsigned interests = 1U << call->interest | (call->was_signalled ? XRT_EDGE_TRIGGERED : 0);
  if (call->interests == interests) return 0;  // Arming again would repeat the false alarm.
  evict_stale_calls(self, call->fd);
  call->interests = interests;
  int error = xrt_reactor_open_for(self, call->fd, call->is_accept);
  return error ? error : arm(self, call->fd);
}

static void describe(const void* subject, xrt_writer* out) {
  const xrt_fd_call* call = subject;
  out->print(out, "%s descriptor %d", call->interest == XRT_READ ? "read from" : "write to",
             call->fd);
}

static xwaitresult park(xrt_reactor* self, xrt_fd_call* call, xrt_call_state state,
                        xrt_limit limit) {
  call->state = state;
  call->was_signalled = false;
  uint32_t closes = self->entries[call->fd].closes;
  self->waits += state == XRT_CALL_WATCHED;
  lock_acquire(&call->readiness.lock);
  xrt_wait_request request = {.describe = describe, .subject = call};
  xwaitresult result = xrt_wait_list_wait(&call->readiness, &request, limit, coroutine_caller());
  self->waits -= state == XRT_CALL_WATCHED;
  if (self->entries[call->fd].closes != closes) return XWAIT_CLOSED;  // Even if it was ready first.

  evict_stale_calls(self, call->fd);
  if (call->state == XRT_CALL_EVICTED) return stop_reason_of(call);
  call->state = XRT_CALL_RUNNING;
  return result;
}

static xwaitresult wait_on_timer(xrt_reactor* self, xrt_fd_call* call, xrt_limit limit) {
  call->interests = 0;
  update(self, call->fd);
  call->file = xrt_descriptor_file(call->fd);
  xdeadline end = xrt_deadline_after(INT64_C(1) << call->timer_waits);
  if (call->timer_waits < MAX_TIMER_DOUBLINGS) call->timer_waits++;
  xwaitresult result =
      park(self, call, XRT_CALL_ON_TIMER, end < limit.value ? limit_until(end) : limit);
  // A timeout may be only the timer's, and not the call's.
  return result == XWAIT_TIMEOUT ? stop_reason_of(call) : result;
}

xwaitresult xrt_reactor_wait(xrt_fd_call* call, bool on_timer) {
  xrt_waiter* waiter = &xrt_self.coroutine->waiter;
  xrt_limit limit = limit_until(call->deadline);
  xwaitresult result = xrt_stop_reason(waiter->cancel, &limit);
  if (result != XWAIT_OK) return result;
  xrt_reactor* self = xrt_reactor_of(xrt_running_sched);
  fd_entry* entry = self ? entry_of(self, call->fd) : NULL;
  if (!entry) return XWAIT_ERROR;
  xrt_fd_call* other = entry->calls[call->interest];
  if (other && other != call && !displace(other)) return XWAIT_ERROR;
  entry->calls[call->interest] = call;
  call->waiter = waiter;

  if (on_timer) {
    call->timer_waits = 0;
    return wait_on_timer(self, call, limit);
  }
  int error = watch(self, call);
  if (error == 0) return park(self, call, XRT_CALL_WATCHED, limit);
  if (xrt_reactor_can_use_timer(error)) return wait_on_timer(self, call, limit);
  fail_io(error, "watching a descriptor");
  return XWAIT_ERROR;
}

void xrt_reactor_finish(xrt_fd_call* call) {
  if (!call->waiter) return;
  int saved = errno;
  xrt_reactor* self = xrt_running_sched->reactor;
  if (call_on(call->fd, call->interest) == call) vacate(&self->entries[call->fd], call);
  update(self, call->fd);
  errno = saved;
}

// The selects. A node's count is the entry's `files` when the watch began.

// A select that is cancelled polls once more, and must not reach the next file with the number.
static void notice_plain_close(xrt_reactor* self, int fd) {
  fd_entry* entry = &self->entries[fd];
  xrt_file_id file = xrt_descriptor_file(fd);
  if (!is_same_file(file, entry->file)) close_selects(self, entry);
  entry->file = file;
}

static void leave_entry(xrt_reactor* self, fd_entry* entry, xrt_interest interest, xrt_node* node) {
  self->waits -= node->linked;
  queue_leave(&entry->selects[interest], node);
}

bool xrt_reactor_watch(int fd, xrt_interest interest, xrt_node* node, xdeadline* deadline) {
  xrt_reactor* self = xrt_reactor_of(xrt_running_sched);
  fd_entry* entry = self ? entry_of(self, fd) : NULL;
  if (!entry) return false;
  evict_stale_calls(self, fd);
  notice_plain_close(self, fd);
  node->count = entry->files;
  queue_append(&entry->selects[interest], node);
  self->waits++;
  int error = xrt_reactor_open_for(self, fd, interest == XRT_READ);
  if (error == 0) error = arm(self, fd);
  if (error == 0) return true;

  leave_entry(self, entry, interest, node);
  return xrt_reactor_retry_later(error, deadline);
}

bool xrt_reactor_unwatch(int fd, xrt_interest interest, xrt_node* node) {
  int saved = errno;
  xrt_reactor* self = xrt_running_sched->reactor;
  fd_entry* entry = &self->entries[fd];
  leave_entry(self, entry, interest, node);
  notice_plain_close(self, fd);
  update(self, fd);
  errno = saved;
  return entry->files != node->count;
}

void xrt_reactors_close(int fd) {
  for (xrt_reactor* self = xrt_reactors; self; self = self->next) {
    if ((size_t)fd >= self->entry_count) continue;
    fd_entry* entry = &self->entries[fd];
    entry->closes++;
    for (xrt_interest each = XRT_READ; each <= XRT_WRITE; each++) {
      if (entry->calls[each]) xrt_wait_list_wake_all(&entry->calls[each]->readiness, XWAIT_CLOSED);
      entry->calls[each] = NULL;
    }
    close_selects(self, entry);
    update(self, fd);
  }
}

#endif  // XRT_USE_POSIX
