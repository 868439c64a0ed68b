// A context together with the state that has to be switched with it.

#ifndef XRT_COSCHED_INTERNAL_FIBER_H_
#define XRT_COSCHED_INTERNAL_FIBER_H_

#include "xrt/cosched/internal/sanitizer.h"
#include "xrt/platform/internal/asan_switch.h"
#include "xrt/platform/internal/context.h"
#include "xrt/platform/internal/cxx_runtime.h"

typedef struct {
  void* context;
  xrt_exceptions exceptions;
  xrt_sanitizer_state sanitizer;
} xrt_fiber;

// `entry` begins with fiber_begin(), and ends by switching away for good.
XRT_INLINE void fiber_create(xrt_fiber* fiber, char* base, size_t size, void (*entry)(void),
                             xrt_float_controls controls) {
  fiber->context = xrt_context_make(base, size, entry, controls);
  fiber->exceptions = (xrt_exceptions){0};
  sanitizer_create(&fiber->sanitizer);
}

XRT_INLINE void fiber_begin(void) {
#ifdef XRT_USE_ASAN
  if (asan_is_present()) xrt_asan_begin();
#endif
}

// xrt_asan_switch() to the coroutine that has just been made current, or else to the loop. It finds
// the stacks by itself, so that other programs pay for one branch and no more.
void xrt_fiber_switch_with_asan(void** from, void* to);

XRT_INLINE void fiber_switch(xrt_fiber* from, xrt_fiber* to, xrt_exceptions* live, bool for_good) {
  void* target = to->context;
  if (live) {
    from->exceptions = *live;
    *live = to->exceptions;
  }
#ifdef XRT_USE_ASAN
  if (asan_is_present()) {
    xrt_fiber_switch_with_asan(for_good ? NULL : &from->context, target);
    return;
  }
#endif
  sanitizer_leave(&from->sanitizer, &to->sanitizer, for_good);
  if (for_good) {
    xrt_context_jump(target);
  } else {
    xrt_context_switch(&from->context, target);
  }
}

#endif  // XRT_COSCHED_INTERNAL_FIBER_H_
