#undef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/errors.h"

#ifdef XRT_USE_POSIX

#include <stdio.h>
#include <string.h>

// With _GNU_SOURCE, which the flags of a user's build may define, glibc declares a strerror_r that
// returns the text, and need not have put it in the buffer.
void xrt_describe_errno(int code, char* text, size_t size) {
#if defined(__GLIBC__) && defined(_GNU_SOURCE)
  const char* result = strerror_r(code, text, size);
  if (result != text) snprintf(text, size, "%s", result);
#else
  (void)strerror_r(code, text, size);
#endif
}

#endif  // XRT_USE_POSIX
