// The atomic updates of the fast paths, where they are most of the cost. Each is sequentially
// consistent. While the process has only one thread nothing can come between a load and a store, so
// they are made of those. No user code runs under a lock, and so no thread begins in the middle.

#ifndef XRT_WAIT_INTERNAL_UPDATE_H_
#define XRT_WAIT_INTERNAL_UPDATE_H_

#include "xrt/wait/internal/base.h"

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define is_only_thread() (__libc_single_threaded != 0)
#else
#define is_only_thread() false
#endif

#define store_fenced(object, value) \
  (is_only_thread() ? store_relaxed(object, value) : (void)atomic_exchange(object, value))

// Returns whether the word was as expected.
XRT_INLINE bool swap_if(_Atomic uint32_t* word, uint32_t expected, uint32_t desired) {
  if (!is_only_thread()) return atomic_compare_exchange_strong(word, &expected, desired);
  if (load_relaxed(word) != expected) return false;
  store_relaxed(word, desired);
  return true;
}

// Returns whether the bit was clear.
XRT_INLINE bool set_bit(_Atomic uint32_t* word, uint32_t bit) {
  if (!is_only_thread()) return !(atomic_fetch_or(word, bit) & bit);
  uint32_t before = load_relaxed(word);
  store_relaxed(word, before | bit);
  return !(before & bit);
}

#endif  // XRT_WAIT_INTERNAL_UPDATE_H_
