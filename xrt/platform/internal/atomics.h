// The library's spellings of atomic operations. One that is written without an order, such as
// atomic_load(), is sequentially consistent.
//
// tools/mutants/weaken.py weakens the orders one by one, and
// expects the explorer to object. Where it cannot, a comment that begins "Unchecked order:" says
// why.

#ifndef XRT_PLATFORM_INTERNAL_ATOMICS_H_
#define XRT_PLATFORM_INTERNAL_ATOMICS_H_

#include <stdatomic.h>

#include "xrt/platform/internal/base.h"

#define load_relaxed(object) atomic_load_explicit(object, memory_order_relaxed)
#define load_acquire(object) atomic_load_explicit(object, memory_order_acquire)
#define store_relaxed(object, value) atomic_store_explicit(object, value, memory_order_relaxed)
#define store_release(object, value) atomic_store_explicit(object, value, memory_order_release)
#define add_relaxed(object, value) atomic_fetch_add_explicit(object, value, memory_order_relaxed)

// Whether the process has never had a second thread, where libc can tell.
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define is_only_thread() (__libc_single_threaded != 0)
#else
#define is_only_thread() false
#endif

// The three operations below are most of the cost of a fast path. While the process has one thread
// they are made of a plain load and a plain store. No other thread can come between those two: only
// this one could start it, and starting it orders both before it.

// An exchange, because on x86 that is cheaper than the store and fence that some compilers emit.
#define store_seq_cst(object, value) \
  (is_only_thread() ? store_relaxed(object, value) : (void)atomic_exchange(object, value))

// Returns whether the word was as expected. If it was not, this is a relaxed load.
XRT_INLINE bool compare_and_swap(_Atomic uint32_t* word, uint32_t expected, uint32_t desired,
                                 memory_order order) {
  if (!is_only_thread()) {
    return atomic_compare_exchange_strong_explicit(word, &expected, desired, order,
                                                   memory_order_relaxed);
  }
  if (load_relaxed(word) != expected) return false;
  store_relaxed(word, desired);
  return true;
}

// Returns whether the bit was clear.
XRT_INLINE bool try_set_bit(_Atomic uint32_t* word, uint32_t bit, memory_order order) {
  if (!is_only_thread()) return !(atomic_fetch_or_explicit(word, bit, order) & bit);
  uint32_t before = load_relaxed(word);
  if (unlikely(before & bit)) return false;
  store_relaxed(word, before | bit);
  return true;
}

#endif  // XRT_PLATFORM_INTERNAL_ATOMICS_H_
