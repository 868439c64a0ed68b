// A poller over poll(). Its array has the armed descriptors and no gaps, since poll() refuses more
// entries than the limit on descriptors. Notifications go through a pipe.

#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/poller.h"

#ifdef XRT_USE_POLLER_PORTABLE

#include <errno.h>
#include <poll.h>

#include "xrt/platform/internal/descriptor.h"
#include "xrt/platform/internal/notifier.h"
#include "xrt/platform/internal/pipe.h"
#include "xrt/platform/internal/timeouts.h"

typedef struct {
  size_t position;   // In `entries`, or 0 if it is not armed.
  xrt_file_id file;  // The one that was last armed.
  uintptr_t key;
} registration;

struct xrt_poller {
  xrt_heap heap;
  int notifier[2];              // -1 until the poller is open.
  struct pollfd* entries;       // The first is the notifier's.
  registration* registrations;  // By descriptor.
  size_t count, capacity;
  size_t next;  // Where the last scan stopped, so that early entries cannot crowd out late ones.
  _Atomic uint32_t notifications;
};

xrt_poller* xrt_poller_create(xrt_heap heap) {
  xrt_poller* poller = heap.resize(NULL, sizeof *poller);
  if (poller) *poller = (xrt_poller){.heap = heap, .notifier = {-1, -1}, .count = 1};
  return poller;
}

void xrt_poller_destroy(xrt_poller* poller) {
  if (poller->notifier[READ_END] >= 0) pipe_close(poller->notifier);
  poller->heap.release(poller->entries);
  poller->heap.release(poller->registrations);
  poller->heap.release(poller);
}

bool xrt_poller_reserve(xrt_poller* poller, xrt_handle handle) {
  if ((size_t)handle < poller->capacity) return true;
  size_t capacity = 2 * (size_t)handle + 1;
  void* entries = poller->heap.resize(poller->entries, (1 + capacity) * sizeof(struct pollfd));
  if (!entries) return false;
  poller->entries = entries;
  void* registrations = poller->heap.resize(poller->registrations, capacity * sizeof(registration));
  if (!registrations) return false;
  poller->registrations = registrations;
  while (poller->capacity < capacity) poller->registrations[poller->capacity++] = (registration){0};
  return true;
}

int xrt_poller_open(xrt_poller* poller) { return pipe_open(poller->notifier) ? 0 : errno; }

int xrt_poller_arm(xrt_poller* poller, xrt_handle handle, unsigned interests, uintptr_t key) {
  if (interests & XRT_EDGE_TRIGGERED) return ENOTSUP;
  registration* own = &poller->registrations[handle];
  size_t position = own->position ? own->position : poller->count++;
  *own = (registration){position, xrt_descriptor_file(handle), key};
  int events = (interests & XRT_READABLE ? POLLIN : 0) | (interests & XRT_WRITABLE ? POLLOUT : 0);
  poller->entries[position] = (struct pollfd){.fd = handle, .events = (short)events};
  return 0;
}

bool xrt_poller_knows(xrt_poller* poller, xrt_handle handle, uintptr_t key) {
  (void)key;
  return is_same_file(poller->registrations[handle].file, xrt_descriptor_file(handle));
}

// The last entry fills the gap.
bool xrt_poller_disarm(xrt_poller* poller, xrt_handle handle) {
  size_t position = poller->registrations[handle].position;
  if (position == 0) return true;
  poller->entries[position] = poller->entries[--poller->count];
  poller->registrations[poller->entries[position].fd].position = position;
  poller->registrations[handle].position = 0;
  return true;
}

static unsigned readiness_of(int events) {
  if (events & (POLLERR | POLLHUP | POLLNVAL)) return XRT_READABLE | XRT_WRITABLE;
  return (events & POLLIN ? XRT_READABLE : 0) | (events & POLLOUT ? XRT_WRITABLE : 0);
}

int xrt_poller_wait(xrt_poller* poller, xrt_poll_event events[XRT_MAX_POLL_EVENTS],
                    int64_t deadline) {
  struct pollfd only_entry;  // There is no array until a descriptor has been reserved.
  struct pollfd* entries = poller->entries ? poller->entries : &only_entry;
  entries[0] = (struct pollfd){.fd = poller->notifier[READ_END], .events = POLLIN};
  if (poll(entries, poller->count, milliseconds_until(deadline)) < 0)
    return errno == EINTR ? 0 : -1;
  if (entries[0].revents) xrt_poller_clear(poller);

  int ready[XRT_MAX_POLL_EVENTS];
  int count = 0;
  for (size_t seen = 0; seen < poller->count && count < XRT_MAX_POLL_EVENTS; seen++) {
    poller->next = (poller->next + 1) % poller->count;
    const struct pollfd* entry = &entries[poller->next];
    if (poller->next == 0 || !entry->revents) continue;
    ready[count] = entry->fd;
    events[count++] =
        (xrt_poll_event){poller->registrations[entry->fd].key, readiness_of(entry->revents)};
  }
  for (int i = 0; i < count; i++) xrt_poller_disarm(poller, ready[i]);
  return count;
}

void xrt_poller_notify(xrt_poller* poller) {
  notifier_send(&poller->notifications, poller->notifier[WRITE_END], pipe_write_one);
}

bool xrt_poller_is_notified(const xrt_poller* poller) {
  return notifier_is_pending(&poller->notifications);
}

void xrt_poller_clear(xrt_poller* poller) {
  notifier_clear(&poller->notifications, poller->notifier[READ_END], pipe_read_all);
}

int xrt_poller_share(xrt_poller* poller, xrt_handle* shared) {
  (void)poller, (void)shared;
  return ENOTSUP;
}

void xrt_poller_set_alarm(xrt_poller* poller, int64_t deadline) { (void)poller, (void)deadline; }

#endif  // XRT_USE_POLLER_PORTABLE
