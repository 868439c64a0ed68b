// What every layer may need to know about the calling thread. Like all the library's thread-locals,
// it starts as zeroes and has no destructor, so it is usable from static initializers and from
// other thread-locals' destructors.

#ifndef XRT_WAIT_INTERNAL_SELF_H_
#define XRT_WAIT_INTERNAL_SELF_H_

#include "xrt/platform/internal/base.h"
#include "xrt/wait/internal/error.h"
#include "xrt/wait/internal/limit.h"
#include "xrt/wait/internal/waiter.h"

// What a coroutine has in place of its thread's.
typedef struct xrt_coroutine_base {
  xrt_waiter waiter;    // Serves all its waits that answer to its token.
  bool is_in_callback;  // In that of a token's watch: see any_caller().
  xerror error;
} xrt_coroutine_base;

// A simulation's clock.
typedef struct xrt_virtual_clock {
  xdeadline now;
  // Moves it on to `until`, unless that is never, and returns false. But if a token's deadline
  // comes first, it stops there, cancels that token and returns true.
  bool (*advance)(struct xrt_virtual_clock* clock, xdeadline until);
  struct xrt_deadlines* deadlines;  // Those tokens.
} xrt_virtual_clock;

typedef struct {
  xrt_coroutine_base* coroutine;  // The one that is running, or NULL.
  // Set while the thread runs a cooperative scheduler. A call that could wait makes this call
  // first. It yields if that is due, and returns whether the call may suspend.
  bool (*cooperate)(xrt_limit limit);
  uint32_t calls_until_yield;
  xrt_virtual_clock* virtual_clock;  // Stands in for the monotonic clock, or NULL.
  uint64_t random;                   // 0 until it is seeded.
  uint64_t id;                       // 0 until xrt_thread_id() is called.
  xerror error;
} xrt_thread;

extern _Thread_local xrt_thread xrt_self XRT_TLS_MODEL;

// A number that no other thread has had or will have. Never 0.
uint64_t xrt_thread_id(void);

// The last error of the running coroutine, or else of the thread.
XRT_INLINE xerror* own_error(void) {
  return xrt_self.coroutine ? &xrt_self.coroutine->error : &xrt_self.error;
}

enum { XRT_HALF_OF_64_BITS = 32 };

// A number below `bound` that depends on all of `bits`: they are folded and multiplied.
XRT_INLINE uint32_t hash_below(uint64_t bits, uint32_t bound) {
  const uint64_t odd_mixer = 0xd6e8feb86659fd93;
  bits = (bits ^ (bits >> XRT_HALF_OF_64_BITS)) * odd_mixer;
  return (uint32_t)((bits >> XRT_HALF_OF_64_BITS) * bound >> XRT_HALF_OF_64_BITS);
}

// A pseudo-random number below `bound`: the hash of a counter.
XRT_INLINE uint32_t random_below(uint32_t bound) {
  const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  if (unlikely(xrt_self.random == 0)) xrt_self.random = xrt_thread_id() << XRT_HALF_OF_64_BITS;
  return hash_below(xrt_self.random += golden_ratio, bound);
}

#endif  // XRT_WAIT_INTERNAL_SELF_H_
