// A poller over poll(). Its array has the armed descriptors and no gaps, since poll() refuses more
// entries than the limit on descriptors. The bell is a pipe.

#undef _GNU_SOURCE
#define _GNU_SOURCE

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "xrt/cosched/internal/file_id.h"
#include "xrt/cosched/internal/poller.h"
#include "xrt/wait/internal/alloc.h"

typedef struct {
  size_t position;   // In `entries`, or 0 if it is not armed.
  xrt_file_id file;  // The one that was last armed.
} registration;

struct xrt_poller {
  int bell[2];                  // -1 until the poller is open.
  struct pollfd* entries;       // The first is the bell's.
  registration* registrations;  // By descriptor.
  size_t count, capacity;
  size_t next;  // Where the last scan stopped, so that early entries cannot crowd out late ones.
};

xrt_poller* xrt_poller_create(void) {
  xrt_poller* poller = xrt_alloc(sizeof *poller, "out of memory for a poller");
  if (poller) *poller = (xrt_poller){.bell = {-1, -1}, .count = 1};
  return poller;
}

void xrt_poller_destroy(xrt_poller* poller) {
  if (poller->bell[0] >= 0) {
    close(poller->bell[0]);
    close(poller->bell[1]);
  }
  xrt_free(poller->entries);
  xrt_free(poller->registrations);
  xrt_free(poller);
}

bool xrt_poller_reserve(xrt_poller* poller, size_t count) {
  if (count <= poller->capacity) return true;
  const char* cause = "out of memory for a descriptor";
  void* entries = xrt_realloc(poller->entries, (1 + count) * sizeof(struct pollfd), cause);
  if (!entries) return false;
  poller->entries = entries;
  void* registrations = xrt_realloc(poller->registrations, count * sizeof(registration), cause);
  if (!registrations) return false;
  poller->registrations = registrations;
  while (poller->capacity < count) poller->registrations[poller->capacity++] = (registration){0};
  return true;
}

int xrt_poller_open(xrt_poller* poller) {
  return pipe2(poller->bell, O_CLOEXEC | O_NONBLOCK) == 0 ? 0 : errno;
}

int xrt_poller_arm(xrt_poller* poller, int fd, unsigned interests) {
  if (interests & XRT_EDGE_TRIGGERED) return ENOTSUP;
  registration* own = &poller->registrations[fd];
  *own = (registration){own->position ? own->position : poller->count++, xrt_file_id_of(fd)};
  int events = (interests & XRT_READABLE ? POLLIN : 0) | (interests & XRT_WRITABLE ? POLLOUT : 0);
  poller->entries[own->position] = (struct pollfd){.fd = fd, .events = (short)events};
  return 0;
}

// The last entry fills the gap.
static void remove_entry(xrt_poller* poller, int fd) {
  size_t position = poller->registrations[fd].position;
  if (position == 0) return;
  poller->entries[position] = poller->entries[--poller->count];
  poller->registrations[poller->entries[position].fd].position = position;
  poller->registrations[fd].position = 0;
}

bool xrt_poller_knows(xrt_poller* poller, int fd) {
  return is_same_file(poller->registrations[fd].file, xrt_file_id_of(fd));
}

bool xrt_poller_disarm(xrt_poller* poller, int fd) {
  remove_entry(poller, fd);
  return true;
}

int xrt_poller_wait(xrt_poller* poller, xrt_poll_event events[XRT_MAX_POLL_EVENTS],
                    xdeadline deadline) {
  poller->entries[0] = (struct pollfd){.fd = poller->bell[0], .events = POLLIN};
  int total = poll(poller->entries, poller->count, milliseconds_until(deadline));
  if (total < 0) return errno == EINTR || fail_io(errno, "poll") ? 0 : -1;
  int count = 0;
  while (count < total && count < XRT_MAX_POLL_EVENTS) {
    poller->next = (poller->next + 1) % poller->count;
    const struct pollfd* entry = &poller->entries[poller->next];
    int bits = entry->revents & (POLLERR | POLLHUP | POLLNVAL) ? POLLIN | POLLOUT : entry->revents;
    if (!bits) continue;
    unsigned ready = (bits & POLLIN ? XRT_READABLE : 0) | (bits & POLLOUT ? XRT_WRITABLE : 0);
    events[count++] = (xrt_poll_event){poller->next == 0 ? -1 : entry->fd, ready};
  }
  for (int i = 0; i < count; i++) {
    if (events[i].fd >= 0) remove_entry(poller, events[i].fd);
  }
  return count;
}

// The pipe holds a byte for each thread at most, so this cannot fail.
void xrt_poller_ring(xrt_poller* poller) { (void)!write(poller->bell[1], "", 1); }

uint32_t xrt_poller_hush(xrt_poller* poller) {
  char rings[64];
  ssize_t count = read(poller->bell[0], rings, sizeof rings);
  return count > 0 ? (uint32_t)count : 0;
}

int xrt_poller_share(xrt_poller* poller) {
  (void)poller;
  fail(XERR_STATE, "only the Linux back end can give a scheduler one descriptor");
  return -1;
}

void xrt_poller_set_alarm(xrt_poller* poller, xdeadline deadline) { (void)poller, (void)deadline; }
