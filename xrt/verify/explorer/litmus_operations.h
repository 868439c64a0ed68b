// Atomic operations with a choice of order, for the explorer's tests of itself. They are compiled
// as the library is, and so reach the explorer by the same way. An order is __ATOMIC_RELAXED or the
// like.

#ifndef XRT_VERIFY_EXPLORER_LITMUS_OPERATIONS_H_
#define XRT_VERIFY_EXPLORER_LITMUS_OPERATIONS_H_

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

uint32_t litmus_load(const uint32_t* object, int order);
void litmus_store(uint32_t* object, uint32_t value, int order);
// Returns the value before.
uint32_t litmus_add(uint32_t* object, uint32_t amount, int order);
// Returns the value before. If it fails, it is a relaxed load.
uint32_t litmus_swap(uint32_t* object, uint32_t expected, uint32_t desired, int order);
void litmus_fence(int order);

#ifdef __cplusplus
}
#endif

#endif  // XRT_VERIFY_EXPLORER_LITMUS_OPERATIONS_H_
