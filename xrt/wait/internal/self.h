// The library's only thread-local. It starts as zeroes and has no destructor, so it is usable from
// static initializers and from other thread-locals' destructors. It is small because glibc's
// reserve for libraries loaded by dlopen is.

#ifndef XRT_WAIT_INTERNAL_SELF_H_
#define XRT_WAIT_INTERNAL_SELF_H_

#include "xrt/platform/internal/atomics.h"
#include "xrt/wait/internal/backoff.h"
#include "xrt/wait/internal/error.h"
#include "xrt/wait/internal/waiter.h"

// What this layer knows of a coroutine.
typedef struct xrt_task {
  xrt_waiter waiter;  // Serves all its waits.
  xerror error;
} xrt_task;

typedef struct xrt_thread {
  xrt_task* task;            // The running coroutine, or NULL.
  struct xcosched* sched;    // The scheduler whose loop this thread is in, or NULL.
  xdeadline* virtual_clock;  // Stands in for the monotonic clock, or NULL.
  struct xrt_reactor* reactors;
  uint64_t random;
  uint64_t id;
  xrt_habits habits;
  xerror error;
} xrt_thread;

extern _Thread_local xrt_thread xrt_self XRT_TLS_MODEL;

// A number that no other thread has had or will have. Never 0.
uint64_t xrt_thread_id(void);

// A pseudo-random number below `bound`: a counter, folded and multiplied.
XRT_INLINE uint32_t random_below(uint32_t bound) {
  if (unlikely(xrt_self.random == 0)) xrt_self.random = xrt_thread_id() << 32;
  uint64_t bits = xrt_self.random += UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ (bits >> 32)) * UINT64_C(0xd6e8feb86659fd93);
  return (uint32_t)((bits >> 32) * bound >> 32);
}

#endif  // XRT_WAIT_INTERNAL_SELF_H_
