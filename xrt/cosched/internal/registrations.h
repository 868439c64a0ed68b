// The sockets that one reactor knows, by handle. It is a hash table and no array, because in a pool
// each reactor has only a small share of the process's handles.

#ifndef XRT_COSCHED_INTERNAL_REGISTRATIONS_H_
#define XRT_COSCHED_INTERNAL_REGISTRATIONS_H_

#include "xrt/cosched/internal/shared_socket.h"

// All zeroes is empty.
typedef struct xrt_registrations {
  xrt_registration** buckets;
  size_t bucket_count;  // 0 or a power of two.
  size_t count;
} xrt_registrations;

XRT_INLINE bool registration_has_waits(const xrt_registration* registration) {
  return registration->waits[XRT_READ] || registration->waits[XRT_WRITE];
}

// Or NULL. Its socket may be an earlier one with that handle, which has been closed.
xrt_registration* xrt_registrations_find(const xrt_registrations* table, xrt_handle handle);

// Or NULL.
XRT_INLINE xrt_registration* registrations_of(const xrt_registrations* table,
                                              xrt_shared_socket* socket) {
  if (likely(load_relaxed(&socket->first_table) == table)) return &socket->first_registration;
  xrt_registration* found = xrt_registrations_find(table, socket->handle);
  return found && found->socket == socket ? found : NULL;
}

// Adds one for a socket that is pinned and has none, in place of any other for its handle. Returns
// NULL with XERR_MEMORY.
xrt_registration* xrt_registrations_add(xrt_registrations* table, xrt_shared_socket* socket);

void xrt_registrations_remove(xrt_registrations* table, xrt_registration* registration);

void xrt_registrations_clear(xrt_registrations* table);

#endif  // XRT_COSCHED_INTERNAL_REGISTRATIONS_H_
