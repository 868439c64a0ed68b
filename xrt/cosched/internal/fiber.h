// A context together with the state that has to be switched with it.

#ifndef XRT_COSCHED_INTERNAL_FIBER_H_
#define XRT_COSCHED_INTERNAL_FIBER_H_

#include "xrt/cosched/internal/sanitizer.h"
#include "xrt/platform/internal/context.h"
#include "xrt/platform/internal/cxx_runtime.h"

typedef struct {
  void* context;
  xrt_exceptions exceptions;
  xrt_sanitizer_state sanitizer;
} xrt_fiber;

// `entry` begins with sanitizer_arrive(), and ends by switching away for good.
XRT_INLINE void fiber_create(xrt_fiber* fiber, char* base, size_t size, void (*entry)(void),
                             xrt_float_controls controls) {
  fiber->context = xrt_context_make(base, size, entry, controls);
  fiber->exceptions = (xrt_exceptions){0};
  sanitizer_create(&fiber->sanitizer, base, size);
}

XRT_INLINE void fiber_switch(xrt_fiber* from, xrt_fiber* to, xrt_exceptions* live, bool for_good) {
  void* target = to->context;
  if (live) {
    from->exceptions = *live;
    *live = to->exceptions;
  }
  sanitizer_leave(&from->sanitizer, &to->sanitizer, for_good);
  if (for_good) {
    xrt_context_jump(target);
  } else {
    xrt_context_switch(&from->context, target);
    sanitizer_arrive(&from->sanitizer);
  }
}

#endif  // XRT_COSCHED_INTERNAL_FIBER_H_
