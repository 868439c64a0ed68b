#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/thread.h"

#ifdef XRT_USE_THREAD_PORTABLE

#include <errno.h>
#include <sched.h>
#include <unistd.h>

#include "xrt/platform/internal/atomics.h"

void xrt_thread_yield(void) { sched_yield(); }

// Relaxed: it is only a hint, and nothing else is published with it.
static atomic_int processors = 1;

// Counted when the library is loaded, since libc may read a file for it.
__attribute__((constructor)) static void count_processors(void) {
  int saved = errno;
  store_relaxed(&processors, (int)sysconf(_SC_NPROCESSORS_ONLN));
  errno = saved;
}

int xrt_thread_processors(void) { return load_relaxed(&processors); }

#endif  // XRT_USE_THREAD_PORTABLE
