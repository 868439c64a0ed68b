#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/futex.h"

#ifdef XRT_USE_FUTEX_LINUX

#include <errno.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "xrt/platform/internal/base.h"
#include "xrt/platform/internal/timeouts.h"

// The futex call's numbers, from futex(2). A musl toolchain need not have the kernel's headers.
enum { WAKE_OP = 5, WAIT_BITSET = 9, PRIVATE = 128, OP_ADD = 1, IF_EQUAL = 0, IF_NOT_EQUAL = 1 };
enum { OP_SHIFT = 28, TEST_SHIFT = 24, OPERAND_SHIFT = 12, OPERAND_MASK = 0xfff };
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
static int futex(xrt_futex* word, int operation, uint32_t value, uintptr_t timeout,
                 xrt_futex* other, uint32_t bits) {
  int saved = errno;
  int error =
      syscall(SYS_futex, word, operation | PRIVATE, value, timeout, other, bits) < 0 ? errno : 0;
  errno = saved;
  return error;
}

// ThreadSanitizer puts a signal's handler off until its thread is back from a call that it does not
// know. The kernel restarts a sleep with no time limit, and then a token would never see the
// signal.
#if defined(__SANITIZE_THREAD__) || XRT_HAS_FEATURE(thread_sanitizer)
#define ALWAYS_HAS_LIMIT true
#else
#define ALWAYS_HAS_LIMIT false
#endif

XRT_COLD bool xrt_futex_wait(xrt_futex* word, uint32_t expected, int64_t deadline) {
  // The bitset form takes an absolute monotonic time, so a signal cannot restart the timeout.
  kernel_time until[2] = {(kernel_time)seconds_of(deadline, sizeof(kernel_time)),
                          (kernel_time)(deadline % XRT_SECOND)};
  bool has_limit = deadline != XRT_NEVER || ALWAYS_HAS_LIMIT;
  return futex(word, WAIT_BITSET, expected, has_limit ? (uintptr_t)until : 0, NULL, ANY_BITSET) !=
         ETIMEDOUT;
}

XRT_COLD void xrt_futex_add_and_wake(xrt_futex* word, int amount, int count, xrt_futex* also) {
  // Unchecked order: the explorer has its own futex. This is the release that futex.h promises. The
  // kernel's update continues it, and ThreadSanitizer can see it.
  atomic_fetch_or_explicit(word, 0, memory_order_release);

  // The kernel wakes at the first address, and at the second if its old value passes the test,
  // which compares it with 0. As it is not 0, IF_EQUAL leaves it at the first.
  uint32_t test = also ? IF_NOT_EQUAL : IF_EQUAL;
  uint32_t update = (uint32_t)OP_ADD << OP_SHIFT | test << TEST_SHIFT |
                    ((uint32_t)amount & OPERAND_MASK) << OPERAND_SHIFT;
  futex(also ? also : word, WAKE_OP, (uint32_t)count, (uintptr_t)count, word, update);
}

#endif  // XRT_USE_FUTEX_LINUX
