#define _POSIX_C_SOURCE 200809L

#include "xrt/wait/internal/error.h"

#include <stdio.h>
#include <string.h>

#include "xrt/wait/internal/self.h"

static xerror* own_error(void) { return xrt_self.task ? &xrt_self.task->error : &xrt_self.error; }

void xrt_set_error(xerrkind kind, int code, const char* cause) {
  xerror* error = own_error();
  error->kind = kind;
  error->code = code;
  error->cause = cause;
}

const xerror* xrtGetError(void) {
  const xerror* error = own_error();
  return error->kind == XERR_NONE ? NULL : error;
}

xerrkind xrtErrorKind(const xerror* error) { return error ? error->kind : XERR_NONE; }

int xrtErrorCode(const xerror* error) { return error ? error->code : 0; }

const char* xrtErrorMessage(const xerror* error) {
  if (xrtErrorKind(error) == XERR_NONE) return "";
  if (error->code == 0) return error->cause;
  // Joined here and not when the error is set, because a translated strerror may allocate.
  char* text = ((xerror*)error)->text;
  size_t used = (size_t)snprintf(text, sizeof error->text, "%.40s: ", error->cause);
  (void)strerror_r(error->code, text + used, sizeof error->text - used);
  return text;
}

void xrtClearError(void) { xrt_set_error(XERR_NONE, 0, ""); }
