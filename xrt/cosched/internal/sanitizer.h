// Tells AddressSanitizer or ThreadSanitizer about stack switches. Without either, this is empty.

#ifndef XRT_COSCHED_INTERNAL_SANITIZER_H_
#define XRT_COSCHED_INTERNAL_SANITIZER_H_

#include "xrt/platform/internal/atomics.h"

// For each build: sanitizer_adopt() describes the thread's own stack and sanitizer_create() a new
// one; sanitizer_leave() comes right before a switch, and sanitizer_arrive() right after.

#if defined(__SANITIZE_ADDRESS__) || XRT_HAS_FEATURE(address_sanitizer)

#include <sanitizer/asan_interface.h>

typedef struct xrt_sanitizer_state {
  const void* base;
  size_t size;
  void* fake_stack;
  struct xrt_sanitizer_state*
      resumer;  // Learns its bounds when we arrive; a thread has no other way to.
} xrt_sanitizer_state;

XRT_INLINE void sanitizer_adopt(xrt_sanitizer_state* self) { *self = (xrt_sanitizer_state){0}; }

XRT_INLINE void sanitizer_create(xrt_sanitizer_state* self, const char* base, size_t size) {
  *self = (xrt_sanitizer_state){.base = base, .size = size};
}

XRT_INLINE void sanitizer_leave(xrt_sanitizer_state* from, xrt_sanitizer_state* to, bool for_good) {
  to->resumer = from;
  if (for_good) __asan_handle_no_return();  // Leaves no poison for the stack's next user.
  __sanitizer_start_switch_fiber(for_good ? NULL : &from->fake_stack, to->base, to->size);
}

XRT_INLINE void sanitizer_arrive(xrt_sanitizer_state* self) {
  __sanitizer_finish_switch_fiber(self->fake_stack, &self->resumer->base, &self->resumer->size);
}

#elif defined(__SANITIZE_THREAD__) || XRT_HAS_FEATURE(thread_sanitizer)

#include <sanitizer/tsan_interface.h>

typedef struct {
  void* fiber;
} xrt_sanitizer_state;

XRT_INLINE void sanitizer_adopt(xrt_sanitizer_state* self) {
  self->fiber = __tsan_get_current_fiber();
}

XRT_INLINE void sanitizer_create(xrt_sanitizer_state* self, const char* base, size_t size) {
  (void)base, (void)size;
  self->fiber = __tsan_create_fiber(0);
}

XRT_INLINE void sanitizer_leave(xrt_sanitizer_state* from, xrt_sanitizer_state* to, bool for_good) {
  void* left = from->fiber;
  __tsan_switch_to_fiber(to->fiber, 0);
  if (for_good) __tsan_destroy_fiber(left);
}

XRT_INLINE void sanitizer_arrive(xrt_sanitizer_state* self) { (void)self; }

#else

typedef struct {
  char unused;
} xrt_sanitizer_state;

#define sanitizer_adopt(self) ((void)0)
#define sanitizer_create(self, base, size) ((void)0)
#define sanitizer_leave(from, to, for_good) ((void)(for_good))
#define sanitizer_arrive(self) ((void)0)

#endif

#endif  // XRT_COSCHED_INTERNAL_SANITIZER_H_
