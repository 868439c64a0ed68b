#include "xrt/wait/internal/self.h"

_Thread_local xrt_thread xrt_self XRT_TLS_MODEL;

uint64_t xrt_thread_id(void) {
  static _Atomic uint64_t last;
  if (xrt_self.id == 0) xrt_self.id = atomic_fetch_add_explicit(&last, 1, memory_order_relaxed) + 1;
  return xrt_self.id;
}
