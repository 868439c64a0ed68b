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

// The same for at most a millisecond, where the word is sure to change but a wake may not come.
void xrt_futex_nap(_Atomic uint32_t* word, uint32_t expected);

// Adds `amount`, less than 2,048 either way, to `*word`, which is not 0, and wakes up to `count` of
// its sleepers and as many of `also`'s, unless that is NULL. It is one call because whoever sees
// the sum may free both words, and Valgrind objects to a system call that names a freed one.
void xrt_futex_add_and_wake(_Atomic uint32_t* word, int amount, int count, _Atomic uint32_t* also);

#endif  // XRT_WAIT_INTERNAL_OS_H_
