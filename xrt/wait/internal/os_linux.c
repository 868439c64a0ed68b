#define _GNU_SOURCE

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "xrt/wait/internal/limit.h"
#include "xrt/wait/internal/os.h"

// Returns the error number, or 0.
static int futex(_Atomic uint32_t* word, int operation, uint32_t value,
                 const struct timespec* deadline) {
  int saved = errno;
  long result = syscall(SYS_futex, word, operation, value, deadline, NULL, FUTEX_BITSET_MATCH_ANY);
  int error = result < 0 ? errno : 0;
  errno = saved;
  return error;
}

bool xrt_futex_wait(_Atomic uint32_t* word, uint32_t expected, xdeadline deadline) {
  // The bitset form takes an absolute monotonic time, so a signal cannot restart the timeout.
  struct timespec until = timespec_of(deadline);
  return futex(word, FUTEX_WAIT_BITSET_PRIVATE, expected,
               deadline == XRT_DEADLINE_NEVER ? NULL : &until) != ETIMEDOUT;
}

void xrt_futex_wake(_Atomic uint32_t* word, int count) {
  futex(word, FUTEX_WAKE_PRIVATE, (uint32_t)count, NULL);
}

int xrt_os_processors(void) {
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
