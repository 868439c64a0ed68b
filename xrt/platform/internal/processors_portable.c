#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/processors.h"

#ifdef XRT_USE_PROCESSORS_PORTABLE

#include "xrt/platform/internal/thread.h"

size_t xrt_usable_processors(const char* root) {
  (void)root;
  int count = xrt_thread_processors();
  return count > 1 ? (size_t)count : 1;
}

#endif  // XRT_USE_PROCESSORS_PORTABLE
