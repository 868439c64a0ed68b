// Sleeping until a 32-bit word changes: Linux's futex, or its like. No call here changes errno or
// acts on a pthread_cancel().

#ifndef XRT_PLATFORM_INTERNAL_FUTEX_H_
#define XRT_PLATFORM_INTERNAL_FUTEX_H_

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus  // For the tests.
extern "C++" {
#include <atomic>
}
typedef std::atomic<uint32_t> xrt_futex;
#else
typedef _Atomic uint32_t xrt_futex;
#endif

// Sleeps while `*word == expected`, and returns false once `deadline` has passed. May return true
// for no reason, and orders no memory: the caller loads the word again.
bool xrt_futex_wait(xrt_futex* word, uint32_t expected, int64_t deadline);

// The same for at most a millisecond, where the word is sure to change but a wake may not come.
void xrt_futex_wait_briefly(xrt_futex* word, uint32_t expected);

// Adds `amount` to `*word`, with release order, and then wakes up to `count` of its
// sleepers, and as many of `also`'s unless that is NULL. `amount` is less than 2,048 either way,
// and the word is not 0 beforehand.
//
// Neither word is touched after the addition, so whoever sees the sum may free both. It is one call
// because Valgrind objects to a system call that so much as names freed memory.
void xrt_futex_add_and_wake(xrt_futex* word, int amount, int count, xrt_futex* also);

// Where a back end has only this, futex.c makes the above of it. It never reads `*word`, and may
// wake more than `count`.
void xrt_futex_wake(xrt_futex* word, int count);

#endif  // XRT_PLATFORM_INTERNAL_FUTEX_H_
