#include "xrt/wait/internal/self.h"

_Thread_local xrt_thread xrt_self XRT_TLS_MODEL;

void xrt_set_error(xerrkind kind, int code, const char* cause) {
  xerror* error = own_error();
  error->kind = kind;
  error->code = code;
  error->cause = cause;
}

uint64_t xrt_thread_id(void) {
  static _Atomic uint64_t last;  // Relaxed: the numbers only have to differ.
  if (xrt_self.id == 0) xrt_self.id = add_relaxed(&last, 1) + 1;
  return xrt_self.id;
}
