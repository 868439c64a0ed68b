#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/thread.h"

#ifdef XRT_USE_THREAD_LINUX

#include <errno.h>
#include <sched.h>
#include <unistd.h>

#include "xrt/platform/internal/base.h"

void xrt_thread_yield(void) { sched_yield(); }

XRT_COLD int xrt_thread_processors(void) {
  int saved = errno;
  // The main thread's set counts too: a thread pinned to one core may have peers on the others.
  cpu_set_t own, inherited;
  int count = CPU_SETSIZE;  // The calls fail only where there are even more.
  if (sched_getaffinity(0, sizeof own, &own) == 0 &&
      sched_getaffinity(getpid(), sizeof inherited, &inherited) == 0) {
    CPU_OR(&own, &own, &inherited);
    count = CPU_COUNT(&own);
  }
  errno = saved;
  return count;
}

#endif  // XRT_USE_THREAD_LINUX
