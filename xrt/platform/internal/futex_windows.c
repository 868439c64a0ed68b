#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/futex.h"

#ifdef XRT_ON_WINDOWS

#include "xrt/platform/internal/timeouts.h"
#include "xrt/platform/internal/windows_api.h"

// The timeout counts ticks of another clock, and may end a little before the deadline.
bool xrt_futex_wait(xrt_futex* word, uint32_t expected, int64_t deadline) {
  DWORD timeout = (DWORD)milliseconds_until(deadline);
  return WaitOnAddress((void*)word, &expected, sizeof expected, timeout) ||
         xrt_clock_now() < deadline;
}

void xrt_futex_wake(xrt_futex* word, int count) {
  if (count == 1) {
    WakeByAddressSingle((void*)word);
  } else {
    WakeByAddressAll((void*)word);
  }
}

#endif  // XRT_ON_WINDOWS
