// For freeing an object that another thread is about to touch for the last time.

#ifndef XRT_WAIT_INTERNAL_LAST_TOUCH_H_
#define XRT_WAIT_INTERNAL_LAST_TOUCH_H_

#include "xrt/platform/internal/futex.h"

// Returns once `*word` is no longer `value`, and orders no memory. The thread that changes it wakes
// nobody, so this polls: it backs off, and then looks once a millisecond. Hold no lock that the
// other thread may need.
void xrt_wait_for_last_touch(xrt_futex* word, uint32_t value);

#endif  // XRT_WAIT_INTERNAL_LAST_TOUCH_H_
