#define _GNU_SOURCE

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "xrt/wait/internal/limit.h"
#include "xrt/wait/internal/os.h"

// Returns the error number, or 0. What the last three arguments mean depends on the operation.
static int futex(_Atomic uint32_t* word, int operation, uint32_t value, uintptr_t limit,
                 _Atomic uint32_t* other, uint32_t bits) {
  int saved = errno;
  int error = syscall(SYS_futex, word, operation, value, limit, other, bits) < 0 ? errno : 0;
  errno = saved;
  return error;
}

bool xrt_futex_wait(_Atomic uint32_t* word, uint32_t expected, xdeadline deadline) {
  // The bitset form takes an absolute monotonic time, so a signal cannot restart the timeout.
  struct timespec until = timespec_of(deadline);
  return futex(word, FUTEX_WAIT_BITSET_PRIVATE, expected,
               deadline == XRT_DEADLINE_NEVER ? 0 : (uintptr_t)&until, NULL,
               FUTEX_BITSET_MATCH_ANY) != ETIMEDOUT;
}

void xrt_futex_add_and_wake(_Atomic uint32_t* word, int amount, int count, _Atomic uint32_t* also) {
  atomic_fetch_or(word, 0);  // Shows ThreadSanitizer the ordering of the kernel's update.
  // The kernel wakes at the first address, and at the second if its old value passes the test.
  int test = also ? FUTEX_OP_CMP_NE : FUTEX_OP_CMP_EQ;
  futex(also ? also : word, FUTEX_WAKE_OP_PRIVATE, (uint32_t)count, (uintptr_t)count, word,
        FUTEX_OP(FUTEX_OP_ADD, amount, test, 0));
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
