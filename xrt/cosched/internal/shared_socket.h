// A socket that many threads and schedulers use, and that any of them may close.
//
// What must not happen is that a system call meant for it reaches the next file with its number. So
// each is made under a *pin*. Once the socket is marked closed it gives no more pins, and its
// handle is closed only after the last has gone. A pin is never held across a suspension.

#ifndef XRT_COSCHED_INTERNAL_SHARED_SOCKET_H_
#define XRT_COSCHED_INTERNAL_SHARED_SOCKET_H_

#include "xrt/platform/internal/atomics.h"
#include "xrt/platform/internal/clock.h"
#include "xrt/platform/internal/futex.h"
#include "xrt/platform/internal/io.h"
#include "xrt/wait/internal/alloc.h"
#include "xrt/wait/internal/wait_list.h"

enum { XRT_SOCKET_CLOSED = 1, XRT_SOCKET_PIN = 2 };

// What one scheduler knows about a socket. It belongs to that one's thread: see socket_watch.c.
typedef struct xrt_registration {
  struct xrt_registration* next;     // In its bucket: see registrations.h.
  struct xrt_shared_socket* socket;  // Held.
  xrt_wait_list* lists[2];           // By interest: where its waits are, while there are any.
  uint32_t waits[2];                 // By interest: those of this scheduler's coroutines.
  uint8_t armed;            // What the poller has been asked, and has not answered for good.
  uint8_t unwanted_events;  // Since this scheduler last used the socket.
  bool is_drained;          // It has had nothing to read since the last event.
  bool has_boundary;        // The poller has reported XRT_INPUT_BOUNDARY.
  bool was_read_full, has_enabled_count;  // For xrt/net/internal/stream.c.
} xrt_registration;

// It lies at the start of a block from xrt_alloc(), which its last holder frees.
typedef struct xrt_shared_socket {
  xrt_handle handle;       // Constant.
  xrt_futex state;         // XRT_SOCKET_CLOSED, plus XRT_SOCKET_PIN for each pin.
  _Atomic uint32_t holds;  // One for all its owners, and one for each reactor that has it.
  // Most sockets meet one scheduler only. So a socket has room for one registration, which needs no
  // allocation and no search. `first_table` is the table that is using that room, or NULL.
  _Atomic(const struct xrt_registrations*) first_table;
  xrt_registration first_registration;
} xrt_shared_socket;

// A no may be stale, unless the caller holds a lock that the closer takes after it has marked.
XRT_INLINE bool socket_is_closed(const xrt_shared_socket* socket) {
  return load_relaxed(&socket->state) & XRT_SOCKET_CLOSED;
}

// Returns false if it is closed. This and the marking update one word, so the second sees the
// first.
XRT_INLINE bool socket_pin(xrt_shared_socket* socket) {
  uint32_t state = 0;  // The likely value. A load would cost as much as a swap that fails.
  while (!atomic_compare_exchange_weak_explicit(&socket->state, &state, state + XRT_SOCKET_PIN,
                                                memory_order_relaxed, memory_order_relaxed)) {
    if (state & XRT_SOCKET_CLOSED) return false;
  }
  return true;
}

// Releases what was done under the pin to socket_wait_for_pins(). Leaves errno as it is.
XRT_INLINE void socket_unpin(xrt_shared_socket* socket) {
  uint32_t before = atomic_fetch_sub_explicit(&socket->state, XRT_SOCKET_PIN, memory_order_release);
  if (unlikely(before == XRT_SOCKET_CLOSED + XRT_SOCKET_PIN)) {
    xrt_futex_add_and_wake(&socket->state, 0, 1, NULL);
  }
}

// Returns whether this call was the first.
XRT_INLINE bool socket_mark_closed(xrt_shared_socket* socket) {
  return try_set_bit(&socket->state, XRT_SOCKET_CLOSED, memory_order_relaxed);
}

// For the call that has marked it.
XRT_INLINE void socket_wait_for_pins(xrt_shared_socket* socket) {
  for (uint32_t state; (state = load_acquire(&socket->state)) != XRT_SOCKET_CLOSED;) {
    xrt_futex_wait(&socket->state, state, XRT_NEVER);
  }
}

XRT_INLINE void socket_hold(xrt_shared_socket* socket) { add_relaxed(&socket->holds, 1); }

// Each holder releases its uses of the memory, and the last acquires them all.
XRT_INLINE void socket_release(xrt_shared_socket* socket) {
  if (atomic_fetch_sub_explicit(&socket->holds, 1, memory_order_acq_rel) == 1) xrt_free(socket);
}

#endif  // XRT_COSCHED_INTERNAL_SHARED_SOCKET_H_
