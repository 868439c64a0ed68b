#undef _GNU_SOURCE
#define _GNU_SOURCE

#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "xrt/wait/internal/limit.h"
#include "xrt/wait/internal/os.h"

// The futex call's numbers, from futex(2). A musl toolchain need not have the kernel's headers.
enum { WAKE_OP = 5, WAIT_BITSET = 9, PRIVATE = 128, OP_ADD = 1, IF_EQUAL = 0, IF_NOT_EQUAL = 1 };
#define ANY_BITSET UINT32_MAX

// The call takes the kernel's timespec, which is not libc's where that has a 64-bit time_t on a
// 32-bit processor. There the original call has 32-bit fields: enough for 68 years of uptime.
#if !defined(SYS_futex)  // The newest 32-bit processors have the 64-bit call only.
#define SYS_futex SYS_futex_time64
typedef int64_t kernel_time;
#elif defined(__x86_64__)  // Also with 32-bit pointers.
typedef int64_t kernel_time;
#else
typedef long kernel_time;
#endif

// Returns the error number, or 0. What the last three arguments mean depends on the operation.
static int futex(_Atomic uint32_t* word, int operation, uint32_t value, uintptr_t limit,
                 _Atomic uint32_t* other, uint32_t bits) {
  int saved = errno;
  int error =
      syscall(SYS_futex, word, operation | PRIVATE, value, limit, other, bits) < 0 ? errno : 0;
  errno = saved;
  return error;
}

bool xrt_futex_wait(_Atomic uint32_t* word, uint32_t expected, xdeadline deadline) {
  // The bitset form takes an absolute monotonic time, so a signal cannot restart the timeout.
  kernel_time until[2] = {(kernel_time)seconds_of(deadline, sizeof(kernel_time)),
                          (kernel_time)(deadline % XRT_SECOND)};
  return futex(word, WAIT_BITSET, expected, deadline == XRT_DEADLINE_NEVER ? 0 : (uintptr_t)until,
               NULL, ANY_BITSET) != ETIMEDOUT;
}

void xrt_futex_add_and_wake(_Atomic uint32_t* word, int amount, int count, _Atomic uint32_t* also) {
  atomic_fetch_or(word, 0);  // Shows ThreadSanitizer the ordering of the kernel's update.
  // The kernel wakes at the first address, and at the second if its old value passes the test.
  uint32_t test = also ? IF_NOT_EQUAL : IF_EQUAL;
  // From the top: the operation, the test, and twelve bits each for the operand and for the 0.
  uint32_t update = (uint32_t)OP_ADD << 28 | test << 24 | ((uint32_t)amount & 0xfff) << 12;
  futex(also ? also : word, WAKE_OP, (uint32_t)count, (uintptr_t)count, word, update);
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
