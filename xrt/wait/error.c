#include "xrt/wait/internal/error.h"

#include <stdio.h>

#include "xrt/platform/internal/errors.h"
#include "xrt/wait/internal/self.h"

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
  enum { LONGEST_CAUSE = 40 };  // Leaves room for the rest.
  size_t used = (size_t)snprintf(text, sizeof error->text, "%.*s: ", LONGEST_CAUSE, error->cause);
  xrt_describe_errno(error->code, text + used, sizeof error->text - used);
  return text;
}

void xrtClearError(void) { xrt_set_error(XERR_NONE, 0, ""); }
