// Short names for the compiler features that the algorithms use.

#ifndef XRT_WAIT_INTERNAL_BASE_H_
#define XRT_WAIT_INTERNAL_BASE_H_

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define XRT_CACHE_LINE 64

#define XRT_INLINE static inline __attribute__((always_inline))
#define XRT_NOINLINE __attribute__((noinline))
#define XRT_COLD __attribute__((cold))  // Compiled for size.

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

// The `type` whose `member` lies at `pointer`.
#define container_of(pointer, type, member) ((type*)((char*)(pointer)-offsetof(type, member)))

// Atomic operations not spelled this way are sequentially consistent.
#define load_relaxed(object) atomic_load_explicit(object, memory_order_relaxed)
#define load_acquire(object) atomic_load_explicit(object, memory_order_acquire)
#define store_relaxed(object, value) atomic_store_explicit(object, value, memory_order_relaxed)
#define store_release(object, value) atomic_store_explicit(object, value, memory_order_release)

XRT_INLINE size_t min_size(size_t a, size_t b) { return a < b ? a : b; }

// Whether two byte ranges share a byte.
XRT_INLINE bool ranges_overlap(const void* a, size_t a_size, const void* b, size_t b_size) {
  return ((uintptr_t)a - (uintptr_t)b < b_size && a_size != 0) ||
         ((uintptr_t)b - (uintptr_t)a < a_size && b_size != 0);
}

// Asks for a cache line that is about to be written.
XRT_INLINE void prefetch_for_write(const void* address) {
#if defined(__x86_64__)
  __asm__("prefetchw (%0)" : : "r"(address));  // The builtin needs a flag to give this.
#else
  __builtin_prefetch(address, 1);
#endif
}

// Tells the core that this is a spin loop.
XRT_INLINE void cpu_relax(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("isb");
#endif
}

#endif  // XRT_WAIT_INTERNAL_BASE_H_
