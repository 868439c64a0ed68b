// Checking the address of a lock or a counter. Each check sets the last error when it fails.

#ifndef XRT_SYNC_INTERNAL_CHECK_H_
#define XRT_SYNC_INTERNAL_CHECK_H_

#include "xrt/wait/internal/error.h"

XRT_INLINE bool check_address(const void* storage, const char* cause) {
  return likely(storage && (uintptr_t)storage % _Alignof(uint64_t) == 0) ||
         fail(XERR_ARGUMENT, cause);
}

XRT_INLINE bool check_mutex(const void* storage) {
  return check_address(storage, "the mutex is null or misaligned");
}

XRT_INLINE bool check_semaphore(const void* storage) {
  return check_address(storage, "the semaphore is null or misaligned");
}

#endif  // XRT_SYNC_INTERNAL_CHECK_H_
