// Short names for the compiler features that the library uses.

#ifndef XRT_PLATFORM_INTERNAL_BASE_H_
#define XRT_PLATFORM_INTERNAL_BASE_H_

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define XRT_CACHE_LINE 64

#define XRT_INLINE static inline __attribute__((always_inline))
#define XRT_NOINLINE __attribute__((noinline))
// For code that runs seldom, or whose job is to let time pass. It is compiled to be small, not
// fast.
#define XRT_COLD __attribute__((cold))

// For the few functions that a hand-over between coroutines consists of. Each starts a cache line,
// so that its speed does not depend on what the linker puts before it.
#define XRT_HOT __attribute__((aligned(XRT_CACHE_LINE)))

// For a function whose second argument is a format. To MinGW, "printf" would mean msvcrt's dialect.
#if defined(__MINGW32__) && !defined(__clang__)
#define XRT_PRINTS __attribute__((format(gnu_printf, 2, 3)))
#else
#define XRT_PRINTS __attribute__((format(printf, 2, 3)))
#endif

#ifdef __has_feature
#define XRT_HAS_FEATURE(name) __has_feature(name)
#else
#define XRT_HAS_FEATURE(name) 0
#endif

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

// States what only a bug in the library, or overwritten memory, can make false. A caller's mistake
// gets an error result instead. The explorer brings its own definition.
#if defined(NDEBUG)
#undef XRT_ASSERT
#define XRT_ASSERT(condition) ((void)(0 && (condition)))
#elif !defined(XRT_ASSERT)
#define XRT_ASSERT(condition) assert(condition)
#endif

// The same, where the compiler should rely on it. `condition` has no side effects.
#define XRT_ASSUME(condition) \
  (XRT_ASSERT(condition), (condition) ? (void)0 : __builtin_unreachable())

// Follows the name of a thread-local. The initial-exec model makes each use one load, also in a
// shared library. glibc keeps a small reserve of such storage for libraries that are loaded by
// dlopen, so keep thread-locals small. musl has none, and would refuse the library.
#ifdef __GLIBC__
#define XRT_TLS_MODEL __attribute__((tls_model("initial-exec")))
#else
#define XRT_TLS_MODEL
#endif

// The `type` whose `member` lies at `pointer`.
#define container_of(pointer, type, member) ((type*)((char*)(pointer)-offsetof(type, member)))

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

// The same for each line of a range, which need not be mapped.
XRT_INLINE void prefetch_range(const void* start, size_t size) {
  for (size_t offset = 0; offset < size; offset += XRT_CACHE_LINE) {
    __builtin_prefetch((const void*)((uintptr_t)start + offset));
  }
}

// Tells the core that this is a spin loop.
XRT_INLINE void cpu_relax(void) {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("isb");
#else
  __asm__ volatile("");  // So that a loop of these takes some time.
#endif
}

#endif  // XRT_PLATFORM_INTERNAL_BASE_H_
