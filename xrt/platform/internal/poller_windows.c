// Each armed socket has one poll request under way, which ends on a completion port. So a wait
// costs nothing for the sockets that are idle. There are no edges.
//
// The kernel has a request's memory until its end has been taken from the port, even after it has
// been cancelled. So a socket that is armed anew gets another request, and the end of one that is
// no longer its socket's is passed over.

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/poller.h"

#ifdef XRT_ON_WINDOWS

#include <string.h>

#include "xrt/platform/internal/afd_windows.h"
#include "xrt/platform/internal/atomics.h"
#include "xrt/platform/internal/timeouts.h"

// To cancel a request, the kernel searches all those that were sent through the same handle.
enum { REQUESTS_PER_HANDLE = 32 };

typedef struct request {
  IO_STATUS_BLOCK status;
  afd_header header;
  afd_entry entry;
  xrt_handle socket;
  uintptr_t key;
  struct batch* batch;   // Constant.
  struct request* next;  // While it is free.
} request;

typedef struct batch {
  struct batch* next;
  HANDLE afd;  // NULL until one of the requests is first needed.
  request requests[REQUESTS_PER_HANDLE];
} batch;

struct xrt_poller {
  xrt_heap heap;
  HANDLE port;       // NULL until the poller is open.
  request** armed;   // By index_of_handle().
  size_t capacity;   // Of that.
  size_t under_way;  // Requests, the cancelled ones too.
  request* free;
  batch* batches;
  _Atomic uint32_t notifications;  // Those whose packets have not been taken from the port.
};

xrt_poller* xrt_poller_create(xrt_heap heap) {
  xrt_poller* poller = heap.resize(NULL, sizeof *poller);
  if (poller) *poller = (xrt_poller){.heap = heap};
  return poller;
}

void xrt_poller_destroy(xrt_poller* poller) {
  for (size_t i = 0; i < poller->capacity; i++) {
    if (poller->armed[i]) xrt_poller_disarm(poller, poller->armed[i]->socket);
  }
  for (xrt_poll_event none[XRT_MAX_POLL_EVENTS]; poller->under_way;) {
    if (xrt_poller_wait(poller, none, XRT_NEVER) < 0) return;  // The kernel may still write to it.
  }
  for (batch *each = poller->batches, *next; each; each = next) {
    next = each->next;
    if (each->afd) CloseHandle(each->afd);
    poller->heap.release(each);
  }
  if (poller->port) CloseHandle(poller->port);
  poller->heap.release(poller->armed);
  poller->heap.release(poller);
}

static void make_free(xrt_poller* poller, request* ended) {
  ended->next = poller->free;
  poller->free = ended;
}

static bool add_batch(xrt_poller* poller) {
  batch* added = poller->heap.resize(NULL, sizeof *added);
  if (!added) return false;
  *added = (batch){.next = poller->batches};
  poller->batches = added;
  for (size_t i = 0; i < REQUESTS_PER_HANDLE; i++) {
    added->requests[i].batch = added;
    make_free(poller, &added->requests[i]);
  }
  return true;
}

bool xrt_poller_reserve(xrt_poller* poller, xrt_handle handle) {
  if (!poller->free && !add_batch(poller)) return false;
  if (index_of_handle(handle) < poller->capacity) return true;
  size_t capacity = 2 * index_of_handle(handle) + 1;
  request** armed = poller->heap.resize(poller->armed, capacity * sizeof(request*));
  if (!armed) return false;
  memset(armed + poller->capacity, 0, (capacity - poller->capacity) * sizeof(request*));
  poller->armed = armed;
  poller->capacity = capacity;
  return true;
}

int xrt_poller_open(xrt_poller* poller) {
  poller->port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 1);
  return poller->port ? 0 : ENOMEM;
}

static bool open_batch(const xrt_poller* poller, batch* unopened) {
  HANDLE afd = xrt_afd_open();
  if (afd && CreateIoCompletionPort(afd, poller->port, 0, 0)) {
    unopened->afd = afd;
  } else if (afd) {
    CloseHandle(afd);
  }
  return unopened->afd;
}

int xrt_poller_arm(xrt_poller* poller, xrt_handle handle, unsigned interests, uintptr_t key) {
  if (interests & XRT_EDGE_TRIGGERED) return ENOTSUP;
  request* fresh = poller->free;
  if (!fresh || (!fresh->batch->afd && !open_batch(poller, fresh->batch))) return ENOMEM;
  ULONG events =
      (interests & XRT_READABLE ? AFD_READABLE : 0) | (interests & XRT_WRITABLE ? AFD_WRITABLE : 0);
  fresh->header = (afd_header){.timeout = INT64_MAX, .count = 1};
  fresh->entry = xrt_afd_entry(handle, events);
  fresh->socket = handle;
  fresh->key = key;
  int error = xrt_afd_start(fresh->batch->afd, &fresh->header, &fresh->status, NULL);
  if (error) return error;
  poller->free = fresh->next;
  poller->under_way++;
  xrt_poller_disarm(poller, handle);
  poller->armed[index_of_handle(handle)] = fresh;
  return 0;
}

bool xrt_poller_disarm(xrt_poller* poller, xrt_handle handle) {
  request** armed = &poller->armed[index_of_handle(handle)];
  if (*armed) xrt_afd_cancel((*armed)->batch->afd, &(*armed)->status);
  *armed = NULL;
  return true;
}

// A request that has failed counts as ready, so that the call that follows finds out the truth.
static unsigned readiness_of(const request* ended) {
  bool has_answer = NT_SUCCESS(ended->status.Status) && ended->header.count > 0;
  ULONG events = has_answer ? ended->entry.events : AFD_FAILURES;
  if (events & AFD_INPUT_ENDED) return XRT_READABLE | XRT_WRITABLE;
  return (events & AFD_READABLE ? XRT_READABLE : 0) | (events & AFD_WRITABLE ? XRT_WRITABLE : 0);
}

int xrt_poller_wait(xrt_poller* poller, xrt_poll_event events[XRT_MAX_POLL_EVENTS],
                    int64_t deadline) {
  OVERLAPPED_ENTRY packets[XRT_MAX_POLL_EVENTS];
  ULONG total;
  if (!GetQueuedCompletionStatusEx(poller->port, packets, XRT_MAX_POLL_EVENTS, &total,
                                   (DWORD)milliseconds_until(deadline), FALSE)) {
    if (GetLastError() == WAIT_TIMEOUT) return 0;
    errno = EBADF;
    return -1;
  }
  int count = 0;
  for (ULONG i = 0; i < total; i++) {
    if (!packets[i].lpOverlapped) {
      add_relaxed(&poller->notifications, UINT32_MAX);
      continue;
    }
    request* ended = container_of(packets[i].lpOverlapped, request, status);
    request** armed = &poller->armed[index_of_handle(ended->socket)];
    if (*armed == ended) {
      *armed = NULL;
      events[count++] = (xrt_poll_event){ended->key, readiness_of(ended)};
    }
    make_free(poller, ended);
    poller->under_way--;
  }
  return count;
}

// The count is relaxed: it is the port that shows the woken thread what was done beforehand.
void xrt_poller_notify(xrt_poller* poller) {
  add_relaxed(&poller->notifications, 1);
  PostQueuedCompletionStatus(poller->port, 0, 0, NULL);
}

bool xrt_poller_is_notified(const xrt_poller* poller) {
  return load_relaxed(&poller->notifications) != 0;
}

// No other event loop can watch a completion port, and only such a loop needs the rest.

int xrt_poller_share(xrt_poller* poller, xrt_handle* shared) {
  (void)poller, (void)shared;
  return ENOTSUP;
}

void xrt_poller_clear(xrt_poller* poller) { (void)poller; }

void xrt_poller_set_alarm(xrt_poller* poller, int64_t deadline) { (void)poller, (void)deadline; }

#endif  // XRT_ON_WINDOWS
