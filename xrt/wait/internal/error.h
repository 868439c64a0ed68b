// Setting the last error. Nothing here allocates: `cause` is a string literal.

#ifndef XRT_WAIT_INTERNAL_ERROR_H_
#define XRT_WAIT_INTERNAL_ERROR_H_

#include <errno.h>

#include "xrt/platform/internal/base.h"
#include "xrt/wait/wait.h"

enum { XRT_ERROR_TEXT_SIZE = 96 };

struct xerror {
  xerrkind kind;
  int code;  // An errno value, or 0.
  const char* cause;
  char text[XRT_ERROR_TEXT_SIZE];  // Where xrtErrorMessage() joins `cause` and `code`.
};

void xrt_set_error(xerrkind kind, int code, const char* cause);

// Sets the last error and returns false.
XRT_INLINE bool fail(xerrkind kind, const char* cause) {
  xrt_set_error(kind, 0, cause);
  return false;
}

// Sets XERR_IO with the errno value `error`, leaves that in errno too, and returns false.
XRT_INLINE bool fail_io(int error, const char* call) {
  xrt_set_error(XERR_IO, error, call);
  errno = error;
  return false;
}

// Sets the last error and returns XWAIT_ERROR.
XRT_INLINE xwaitresult fail_wait(xerrkind kind, const char* cause) {
  xrt_set_error(kind, 0, cause);
  return XWAIT_ERROR;
}

#endif  // XRT_WAIT_INTERNAL_ERROR_H_
