// What waiting needs from the operating system. Back ends: os_linux.c and os_portable.c, with
// os_clock.c for both. None of these changes errno.

#ifndef XRT_WAIT_INTERNAL_OS_H_
#define XRT_WAIT_INTERNAL_OS_H_

#include "xrt/wait/internal/base.h"
#include "xrt/wait/wait.h"

// The real monotonic clock.
xdeadline xrt_os_now(void);

// How many processors the calling thread and its peers may run on.
int xrt_os_processors(void);

// Sleeps while `*word == expected`, and returns false once `deadline` has passed. May return true
// for no reason.
bool xrt_futex_wait(_Atomic uint32_t* word, uint32_t expected, xdeadline deadline);

// Exchanges `*word` for `value`, which is below 2,048, and wakes up to `count` of its sleepers and
// as many of `also`'s, unless that is NULL. It is one call because whoever sees the value may free
// both words, and Valgrind objects to a system call that names a freed one.
void xrt_futex_store_and_wake(_Atomic uint32_t* word, uint32_t value, int count,
                              _Atomic uint32_t* also);

#endif  // XRT_WAIT_INTERNAL_OS_H_
