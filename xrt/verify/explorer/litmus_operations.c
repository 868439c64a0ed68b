#include "xrt/verify/explorer/litmus_operations.h"

// gcc warns that ThreadSanitizer ignores fences. The explorer does not.
#if __GNUC__ >= 11 && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wtsan"
#endif

uint32_t litmus_load(const uint32_t* object, int order) { return __atomic_load_n(object, order); }

void litmus_store(uint32_t* object, uint32_t value, int order) {
  __atomic_store_n(object, value, order);
}

uint32_t litmus_add(uint32_t* object, uint32_t amount, int order) {
  return __atomic_fetch_add(object, amount, order);
}

uint32_t litmus_swap(uint32_t* object, uint32_t expected, uint32_t desired, int order) {
  __atomic_compare_exchange_n(object, &expected, desired, false, order, __ATOMIC_RELAXED);
  return expected;
}

void litmus_fence(int order) { __atomic_thread_fence(order); }
