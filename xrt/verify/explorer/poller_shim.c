// The explorer's back end for poller.h. Notifications go through the shipped notifier.h, as in the
// real ones. Only the socket of sockets.h ever becomes ready, no alarm rings, and each party may
// have one poller.

#include "xrt/cosched/internal/busy_poll.h"
#include "xrt/platform/internal/notifier.h"
#include "xrt/platform/internal/poller.h"
#include "xrt/verify/explorer/shim.h"

struct xrt_poller {
  xrt_heap heap;
  int descriptor;
  _Atomic uint32_t notifications;
};

xrt_poller* xrt_poller_create(xrt_heap heap) {
  xrt_poller* poller = heap.resize(NULL, sizeof *poller);
  if (poller) *poller = (xrt_poller){.heap = heap, .descriptor = xrt_verify_descriptor()};
  return poller;
}

void xrt_poller_destroy(xrt_poller* poller) { poller->heap.release(poller); }

int xrt_poller_wait(xrt_poller* poller, xrt_poll_event events[XRT_MAX_POLL_EVENTS],
                    int64_t deadline) {
  bool is_notified = xrt_verify_poll(deadline);
  events->ready = xrt_verify_take_event(&events->key);
  if (is_notified) xrt_poller_clear(poller);
  return events->ready != 0;
}

void xrt_poller_notify(xrt_poller* poller) {
  notifier_send(&poller->notifications, poller->descriptor, xrt_verify_write);
}

bool xrt_poller_is_notified(const xrt_poller* poller) {
  return notifier_is_pending(&poller->notifications);
}

void xrt_poller_clear(xrt_poller* poller) {
  notifier_clear(&poller->notifications, poller->descriptor, xrt_verify_read);
}

int xrt_poller_share(xrt_poller* poller, xrt_handle* shared) {
  *shared = poller->descriptor;
  return 0;
}

int xrt_poller_arm(xrt_poller* poller, xrt_handle handle, unsigned interests, uintptr_t key) {
  (void)poller;
  return xrt_verify_arm(handle, interests, key);
}

bool xrt_poller_disarm(xrt_poller* poller, xrt_handle handle) {
  (void)poller;
  xrt_verify_disarm(handle);
  return true;
}

// The rest have nothing to do.

// The loop has just polled, and further polls would find nothing that this one cannot.
bool xrt_busy_poll_spin(xrt_busy_poll* self, xcosched* sched, xdeadline deadline) {
  (void)self, (void)sched, (void)deadline;
  return true;
}

bool xrt_poller_reserve(xrt_poller* poller, xrt_handle handle) {
  (void)poller, (void)handle;
  return true;
}

int xrt_poller_open(xrt_poller* poller) {
  (void)poller;
  return 0;
}

bool xrt_poller_knows(xrt_poller* poller, xrt_handle handle, uintptr_t key) {
  (void)key;
  (void)poller, (void)handle;
  return true;
}

void xrt_poller_set_alarm(xrt_poller* poller, int64_t deadline) { (void)poller, (void)deadline; }
