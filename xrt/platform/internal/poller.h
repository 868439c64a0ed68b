// Sleeping until one of many handles is ready, or another thread notifies.
//
// The interface asks only for what epoll, kqueue and Windows' socket polling on a completion port
// all have: a one-shot request for each handle, with a key that comes back in its event. Edges and
// sharing are extras that a back end may refuse. A poller belongs to one thread, except for
// xrt_poller_notify(). Results of type int are 0 or an errno value, unless they say otherwise.

#ifndef XRT_PLATFORM_INTERNAL_POLLER_H_
#define XRT_PLATFORM_INTERNAL_POLLER_H_

#include <stdbool.h>
#include <stddef.h>

#include "xrt/platform/internal/io.h"

// Sets of interests.
enum {
  XRT_READABLE = 1 << XRT_READ,
  XRT_WRITABLE = 1 << XRT_WRITE,
  XRT_EDGE_TRIGGERED = 4,  // See xrt_poller_arm().
  // With edges only: a socket's input has an end, or a mark for urgent data. A read stops short at
  // either, and no further edge follows for what it has left. kqueue says so of all input.
  XRT_INPUT_BOUNDARY = 8,
};

typedef struct xrt_poller xrt_poller;

// A handle that has become ready. An error or a hang-up readies it for everything.
typedef struct {
  uintptr_t key;
  unsigned ready;
} xrt_poll_event;

enum { XRT_MAX_POLL_EVENTS = 256 };

// Where a poller gets its memory: two functions like realloc and free.
typedef struct {
  void* (*resize)(void* block, size_t size);
  void (*release)(void* block);
} xrt_heap;

// A poller that has no handles of its own yet, or NULL if the heap fails.
xrt_poller* xrt_poller_create(xrt_heap heap);
void xrt_poller_destroy(xrt_poller* poller);

// Makes room for `handle`, before it is armed for the first time. Fails only if the heap does.
bool xrt_poller_reserve(xrt_poller* poller, xrt_handle handle);

// Opens the poller's own handles. The calls below need an open poller.
int xrt_poller_open(xrt_poller* poller);

// Asks for one event when `handle` is ready for any of `interests`, in place of what was asked
// before. With XRT_EDGE_TRIGGERED, further events follow whenever something new happens to it, or
// the result is ENOTSUP, as it is for a kind of file that cannot be watched. `key` is a small
// number or a pointer.
int xrt_poller_arm(xrt_poller* poller, xrt_handle handle, unsigned interests, uintptr_t key);

// Whether `handle`, which has been armed with `key` and not disarmed, is still the file that it
// was then. Only for POSIX descriptors.
bool xrt_poller_knows(xrt_poller* poller, xrt_handle handle, uintptr_t key);

// Takes the request back. False means that `handle` has been closed since, and that events may
// still come for it.
bool xrt_poller_disarm(xrt_poller* poller, xrt_handle handle);

// Sleeps until there is an event, a notification, which it clears, a signal, or the deadline.
// Returns how many events, or -1 with the reason in errno.
int xrt_poller_wait(xrt_poller* poller, xrt_poll_event events[XRT_MAX_POLL_EVENTS],
                    int64_t deadline);

// Any thread: ends the present or the next wait. Does I/O, so hold no lock, but does not act on a
// pthread_cancel(): the caller may have more waiters to wake.
void xrt_poller_notify(xrt_poller* poller);

// Whether a notification has begun that has not been cleared. Another thread's may not be seen yet.
bool xrt_poller_is_notified(const xrt_poller* poller);

// Clears the notifications without waiting. One that cannot be seen yet may be left.
void xrt_poller_clear(xrt_poller* poller);

// For somebody else's event loop: gives a handle that is readable while there is an event or a
// notification, or the alarm has passed. May give ENOTSUP.
int xrt_poller_share(xrt_poller* poller, xrt_handle* shared);

// Sets the alarm of a poller that is shared.
void xrt_poller_set_alarm(xrt_poller* poller, int64_t deadline);

#endif  // XRT_PLATFORM_INTERNAL_POLLER_H_
