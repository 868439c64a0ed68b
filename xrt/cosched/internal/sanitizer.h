// Tells ThreadSanitizer about stack switches, if xrt is compiled with it. AddressSanitizer needs no
// such build: see fiber.h.

#ifndef XRT_COSCHED_INTERNAL_SANITIZER_H_
#define XRT_COSCHED_INTERNAL_SANITIZER_H_

#include "xrt/platform/internal/atomics.h"

// sanitizer_adopt() describes the thread's own stack and sanitizer_create() a new one.
// sanitizer_leave() comes right before a switch.

#if defined(__SANITIZE_THREAD__) || XRT_HAS_FEATURE(thread_sanitizer)

#include <sanitizer/tsan_interface.h>

typedef struct {
  void* fiber;
} xrt_sanitizer_state;

XRT_INLINE void sanitizer_adopt(xrt_sanitizer_state* self) {
  self->fiber = __tsan_get_current_fiber();
}

XRT_INLINE void sanitizer_create(xrt_sanitizer_state* self) {
  self->fiber = __tsan_create_fiber(0);
}

XRT_INLINE void sanitizer_leave(xrt_sanitizer_state* from, xrt_sanitizer_state* to, bool for_good) {
  void* left = from->fiber;
  __tsan_switch_to_fiber(to->fiber, 0);
  if (for_good) __tsan_destroy_fiber(left);
}

#else

typedef struct {
  char unused;
} xrt_sanitizer_state;

#define sanitizer_adopt(self) ((void)0)
#define sanitizer_create(self) ((void)0)
#define sanitizer_leave(from, to, for_good) ((void)(for_good))

#endif

#endif  // XRT_COSCHED_INTERNAL_SANITIZER_H_
