// The notifications of a poller or a wake-up call, for back ends that carry them through a
// descriptor.
//
// They are counted, so that clearing makes no system call when there are none. A notifier counts
// before it writes, and only what has been read is subtracted. So the count is never 0 while the
// descriptor is readable, which would leave it readable for good.

#ifndef XRT_PLATFORM_INTERNAL_NOTIFIER_H_
#define XRT_PLATFORM_INTERNAL_NOTIFIER_H_

#include <pthread.h>

#include "xrt/platform/internal/atomics.h"

// `write_one` makes `fd` readable.
XRT_INLINE void notifier_send(_Atomic uint32_t* pending, int fd, void (*write_one)(int fd)) {
  int cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  atomic_fetch_add_explicit(pending, 1, memory_order_release);
  write_one(fd);
  pthread_setcancelstate(cancel_state, &cancel_state);
}

// For the thread that is notified. A yes is right, since only that thread subtracts. A stale no
// costs it one more notification, or one more wait that ends at once.
XRT_INLINE bool notifier_is_pending(const _Atomic uint32_t* pending) {
  return load_relaxed(pending) != 0;
}

// `read_all` returns how many writes it has taken. The subtraction acquires the additions, so what
// a notifier did beforehand is seen by whoever has cleared its notification.
XRT_INLINE void notifier_clear(_Atomic uint32_t* pending, int fd, uint32_t (*read_all)(int fd)) {
  if (!notifier_is_pending(pending)) return;
  int cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  atomic_fetch_sub_explicit(pending, read_all(fd), memory_order_acquire);
  pthread_setcancelstate(cancel_state, &cancel_state);
}

#endif  // XRT_PLATFORM_INTERNAL_NOTIFIER_H_
