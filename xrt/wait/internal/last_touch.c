#include "xrt/wait/internal/last_touch.h"

#include "xrt/platform/internal/atomics.h"
#include "xrt/wait/internal/backoff.h"

XRT_COLD void xrt_wait_for_last_touch(xrt_futex* word, uint32_t value) {
  for (xrt_backoff backoff = {0}; load_relaxed(word) == value;) {
    if (!xrt_backoff_step(&backoff, &XRT_BACKOFF_FOR_HOLDER)) xrt_futex_wait_briefly(word, value);
  }
}
