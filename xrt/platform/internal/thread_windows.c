#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/thread.h"

#ifdef XRT_ON_WINDOWS

#include <stdbool.h>

#include "xrt/platform/internal/windows_api.h"

void xrt_thread_yield(void) { SwitchToThread(); }

// An affinity mask covers one group of up to 64 processors. A process that nobody has restricted
// has all the groups.
int xrt_thread_processors(void) {
  DWORD_PTR allowed, all;
  bool is_restricted =
      GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) && allowed != all;
  return is_restricted ? __builtin_popcountll(allowed)
                       : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

#endif  // XRT_ON_WINDOWS
