// Everything belongs to the scheduler's thread, but for `rung`, which the mailbox's lock covers. A
// descriptor is armed in the poller for just those interests that have a waiter in its slot.

#include "xrt/cosched/internal/reactor.h"

#include <string.h>

#include "xrt/wait/internal/alloc.h"

typedef struct {
  xrt_waiter* waiters[2];  // By interest.
  uint64_t closes;         // Tells a descriptor from a later one with the same number.
} slot;

struct xrt_reactor {
  xcosched* sched;
  xrt_reactor* next;  // Of this thread's.
  xrt_poller* poller;
  slot* slots;  // By descriptor.
  size_t slot_count;
  size_t waits;
  bool shared;
  bool rung;
};

static unsigned interests_of(const slot* entry) {
  return (entry->waiters[XRT_READ] ? XRT_READABLE : 0) |
         (entry->waiters[XRT_WRITE] ? XRT_WRITABLE : 0);
}

static void release(slot* entry, unsigned interests, xwaitresult outcome) {
  for (xrt_interest each = XRT_READ; each <= XRT_WRITE; each++) {
    xrt_waiter* waiter = entry->waiters[each];
    if (!waiter || !(interests & 1U << each)) continue;
    entry->waiters[each] = NULL;
    if (waiter_claim(waiter, outcome)) waiter_wake(waiter);
  }
}

// Arms the descriptor for whoever is left, if anybody is. Should that fail, they are released to
// meet the failure in their own calls.
static bool rearm(xrt_reactor* self, int fd) {
  unsigned interests = interests_of(&self->slots[fd]);
  if (interests && !xrt_poller_arm(self->poller, fd, interests))
    release(&self->slots[fd], interests, XWAIT_OK);
  return interests != 0;
}

static void ring(xrt_reactor* self) {
  if (!self->rung) xrt_poller_ring(self->poller);
  self->rung = true;
}

static void hush(xrt_reactor* self) {
  if (self->rung) xrt_poller_hush(self->poller);
  self->rung = false;
}

static bool is_busy(const xrt_reactor* self) { return self->waits != 0; }

static bool poll_descriptors(xrt_reactor* self, xdeadline deadline) {
  xrt_poll_event events[XRT_MAX_POLL_EVENTS];
  int count = xrt_poller_wait(self->poller, events, deadline);
  for (int i = 0; i < count; i++) {
    if (events[i].fd < 0) {
      lock_acquire(&self->sched->mailbox.lock);
      hush(self);
      lock_release(&self->sched->mailbox.lock);
    } else {
      release(&self->slots[events[i].fd], events[i].ready, XWAIT_OK);
      rearm(self, events[i].fd);
    }
  }
  return count >= 0;
}

// From here on somebody else's loop sleeps in our stead, so senders must ring for it.
static void leave(xrt_reactor* self) {
  if (!self->shared) return;
  xcosched* sched = self->sched;
  xrt_poller_set_alarm(self->poller, timers_earliest(&sched->timers));
  lock_acquire(&sched->mailbox.lock);
  if (sched->ready.first || has_mail(sched)) {
    ring(self);
  } else {
    hush(self);
    store_relaxed(&sched->mailbox.signal, XRT_POLLING);
  }
  lock_release(&sched->mailbox.lock);
}

static void destroy(xrt_reactor* self) {
  xrt_reactor** link = &xrt_self.reactors;
  while (*link != self) link = &(*link)->next;
  *link = self->next;
  xrt_poller_close(self->poller);
  xrt_free(self->slots);
  xrt_free(self);
}

static xrt_reactor* reactor_of(xcosched* sched) {
  static const xrt_reactor_ops ops = {is_busy, poll_descriptors, ring, leave, destroy};
  if (sched->reactor) return sched->reactor;
  xrt_reactor* self = xrt_alloc(sizeof *self, "out of memory for a reactor");
  if (!self) return NULL;
  *self = (xrt_reactor){.sched = sched, .next = xrt_self.reactors, .poller = xrt_poller_open()};
  if (!self->poller) {
    xrt_free(self);
    return NULL;
  }
  sched->reactor_ops = &ops;
  return xrt_self.reactors = sched->reactor = self;
}

// Returns NULL with XERR_MEMORY.
static slot* slot_of(xrt_reactor* self, int fd) {
  if ((size_t)fd < self->slot_count) return &self->slots[fd];
  size_t count = 2 * (size_t)fd + 1;
  slot* slots = xrt_realloc(self->slots, count * sizeof *slots, "out of memory for a descriptor");
  if (!slots) return NULL;
  memset(slots + self->slot_count, 0, (count - self->slot_count) * sizeof *slots);
  self->slots = slots;
  self->slot_count = count;
  return &slots[fd];
}

static bool describe(const void* subject, size_t index, xrt_wait_info* info) {
  *info = *(const xrt_wait_info*)subject;
  return index == 0;
}

xwaitresult xrt_reactor_wait(int fd, xrt_interest interest, xdeadline deadline) {
  xrt_waiter* waiter = &xrt_self.task->waiter;
  xrt_limit limit = limit_until(deadline);
  xwaitresult result = xrt_wait_verdict(waiter->interrupt, &limit);
  if (result != XWAIT_OK) return result;
  xrt_reactor* self = reactor_of(xrt_self.sched);
  slot* entry = self ? slot_of(self, fd) : NULL;
  if (!entry) return XWAIT_ERROR;
  if (entry->waiters[interest] && waiter_is_armed(entry->waiters[interest])) {
    return fail_wait(XERR_STATE,
                     "another coroutine already waits for this descriptor in this direction");
  }
  if (!xrt_poller_arm(self->poller, fd, interests_of(entry) | 1U << interest)) return XWAIT_ERROR;
  entry->waiters[interest] = waiter;
  uint64_t closes = entry->closes;
  xrt_wait_info info = {.operation = interest == XRT_READ ? "read from" : "write to",
                        .kind = XRT_WAITS_FOR_DESCRIPTOR,
                        .descriptor = fd};
  waiter->describe = describe;
  waiter->subject = &info;

  self->waits++;
  result = xrt_waiter_arm(waiter, &limit);
  if (result == XWAIT_OK) result = waiter_park(waiter, limit);
  self->waits--;

  entry = &self->slots[fd];                          // The table may have moved.
  if (entry->closes != closes) return XWAIT_CLOSED;  // Even if it was ready first.
  if (entry->waiters[interest] == waiter) {
    entry->waiters[interest] = NULL;
    if (!rearm(self, fd)) xrt_poller_disarm(self->poller, fd);
  }
  return result;
}

void xrt_reactors_close(int fd) {
  for (xrt_reactor* self = xrt_self.reactors; self; self = self->next) {
    if ((size_t)fd >= self->slot_count) continue;
    slot* entry = &self->slots[fd];
    entry->closes++;
    if (interests_of(entry)) xrt_poller_disarm(self->poller, fd);
    release(entry, XRT_READABLE | XRT_WRITABLE, XWAIT_CLOSED);
  }
}

int xrt_reactor_share(xcosched* sched) {
  xrt_reactor* self = reactor_of(sched);
  int fd = self ? xrt_poller_share(self->poller) : -1;
  if (fd < 0) return -1;
  self->shared = true;
  if (xrt_self.sched != sched) leave(self);
  return fd;
}
