// A poller over poll(), whose array is indexed by descriptor. The bell is a pipe.

#define _GNU_SOURCE

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "xrt/cosched/internal/poller.h"
#include "xrt/wait/internal/alloc.h"

struct xrt_poller {
  int bell[2];
  struct pollfd* entries;  // With an fd of -1 where nothing is asked.
  size_t count, capacity;
  size_t next;  // Where the last scan stopped, so that low numbers cannot crowd out high ones.
};

xrt_poller* xrt_poller_open(void) {
  xrt_poller* poller = xrt_alloc(sizeof *poller, "out of memory for a poller");
  if (!poller) return NULL;
  *poller = (xrt_poller){0};
  if (pipe2(poller->bell, O_CLOEXEC | O_NONBLOCK) != 0) {
    fail_io("pipe");
    xrt_free(poller);
    return NULL;
  }
  if (xrt_poller_arm(poller, poller->bell[0], XRT_READABLE)) return poller;
  xrt_poller_close(poller);
  return NULL;
}

void xrt_poller_close(xrt_poller* poller) {
  close(poller->bell[0]);
  close(poller->bell[1]);
  xrt_free(poller->entries);
  xrt_free(poller);
}

bool xrt_poller_arm(xrt_poller* poller, int fd, unsigned interests) {
  size_t index = (size_t)fd;
  if (index >= poller->capacity) {
    size_t capacity = 2 * index + 1;
    void* entries = xrt_realloc(poller->entries, capacity * sizeof(struct pollfd),
                                "out of memory for a descriptor");
    if (!entries) return false;
    poller->entries = entries;
    poller->capacity = capacity;
  }
  while (poller->count <= index) poller->entries[poller->count++] = (struct pollfd){.fd = -1};
  int events = (interests & XRT_READABLE ? POLLIN : 0) | (interests & XRT_WRITABLE ? POLLOUT : 0);
  poller->entries[index] = (struct pollfd){.fd = fd, .events = (short)events};
  return true;
}

void xrt_poller_disarm(xrt_poller* poller, int fd) {
  if ((size_t)fd < poller->count) poller->entries[fd].fd = -1;
}

int xrt_poller_wait(xrt_poller* poller, xrt_poll_event events[XRT_MAX_POLL_EVENTS],
                    xdeadline deadline) {
  while (poller->entries[poller->count - 1].fd < 0) poller->count--;  // The bell stops this.
  int total = poll(poller->entries, poller->count, milliseconds_until(deadline));
  if (total < 0) return errno == EINTR || fail_io("poll") ? 0 : -1;
  int count = 0;
  while (count < total && count < XRT_MAX_POLL_EVENTS) {
    poller->next = (poller->next + 1) % poller->count;
    struct pollfd* entry = &poller->entries[poller->next];
    int bits = entry->revents & (POLLERR | POLLHUP | POLLNVAL) ? POLLIN | POLLOUT : entry->revents;
    if (!bits) continue;
    unsigned ready = (bits & POLLIN ? XRT_READABLE : 0) | (bits & POLLOUT ? XRT_WRITABLE : 0);
    bool is_bell = entry->fd == poller->bell[0];
    events[count++] = (xrt_poll_event){is_bell ? -1 : entry->fd, ready};
    if (!is_bell) entry->fd = -1;
  }
  return count;
}

// The pipe holds one byte at most, so neither can fail.

void xrt_poller_ring(xrt_poller* poller) { (void)!write(poller->bell[1], "", 1); }

void xrt_poller_hush(xrt_poller* poller) { (void)!read(poller->bell[0], &(char){0}, 1); }

int xrt_poller_share(xrt_poller* poller) {
  (void)poller;
  fail(XERR_STATE, "only the Linux back end can give a scheduler one descriptor");
  return -1;
}

void xrt_poller_set_alarm(xrt_poller* poller, xdeadline deadline) { (void)poller, (void)deadline; }
