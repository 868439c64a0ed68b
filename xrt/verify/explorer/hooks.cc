// What the instrumented library calls, in place of ThreadSanitizer's runtime.

#include <cstring>
#include <functional>

#include "xrt/verify/explorer/atomics.h"
#include "xrt/verify/explorer/memory.h"
#include "xrt/verify/explorer/parties.h"

namespace xrt_verify {
namespace {

void Trace(const Operation& operation, const Outcome& outcome) {
  const char* kinds[] = {"load", "store", "update", "compare-and-swap"};
  const char* orders[] = {"relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"};
  bool fails = operation.kind == Operation::kCompareAndSwap && outcome.before != operation.expected;
  char text[128];
  snprintf(text, sizeof text, "%s %s%s %p: %#jx -> %#jx%s",
           orders[fails ? operation.failure_order : operation.order], fails ? "failed " : "",
           kinds[operation.kind], operation.address, uintmax_t{outcome.before},
           uintmax_t{outcome.after}, outcome.is_stale ? ", STALE" : "");
  RecordStep({running, text, operation.caller});
}

// Returns the value that was read.
uint64_t Run(Operation operation, const void* caller) {
  operation.caller = caller;
  // A build without assertions lacks their loads, so those must not order anything.
  if (IsInAssertion()) return Newest(operation.address, operation.size);
  MaybePreempt();
  Outcome outcome = Perform(operation);
  if (IsTracing()) Trace(operation, outcome);
  return outcome.before;
}

template <typename Function>
uint64_t Combine(uint64_t old, uint64_t operand) {
  return Function()(old, operand);
}

}  // namespace

#define CALLER __builtin_return_address(0)

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the compilers' names.
extern "C" {

// The build renames the library's uses of libc to these.

char xrt_verify_single_threaded = 0;  // The parties stand for threads.

void* xrt_verify_memmove(void* to, const void* from, size_t size) {
  CheckPlainAccess(from, size, false, CALLER);
  CheckPlainAccess(to, size, true, CALLER);
  return memmove(to, from, size);
}

void* xrt_verify_memset(void* to, int byte, size_t size) {
  CheckPlainAccess(to, size, true, CALLER);
  return memset(to, byte, size);
}

void* __tsan_memcpy(void* to, const void* from, size_t size) {
  return xrt_verify_memmove(to, from, size);
}
void* __tsan_memmove(void* to, const void* from, size_t size) {
  return xrt_verify_memmove(to, from, size);
}
void* __tsan_memset(void* to, int byte, size_t size) { return xrt_verify_memset(to, byte, size); }
void __tsan_read_range(void* address, size_t size) {
  CheckPlainAccess(address, size, false, CALLER);
}
void __tsan_write_range(void* address, size_t size) {
  CheckPlainAccess(address, size, true, CALLER);
}

#define PLAIN_HOOKS(size)                                                                   \
  void __tsan_read##size(void* address) { CheckPlainAccess(address, size, false, CALLER); } \
  void __tsan_write##size(void* address) { CheckPlainAccess(address, size, true, CALLER); } \
  void __tsan_unaligned_read##size(void* address) {                                         \
    CheckPlainAccess(address, size, false, CALLER);                                         \
  }                                                                                         \
  void __tsan_unaligned_write##size(void* address) {                                        \
    CheckPlainAccess(address, size, true, CALLER);                                          \
  }

PLAIN_HOOKS(1)
PLAIN_HOOKS(2)
PLAIN_HOOKS(4)
PLAIN_HOOKS(8)
PLAIN_HOOKS(16)

#define RUN(T, kind, ...) T(Run({Operation::kind, object, sizeof(T), __VA_ARGS__}, CALLER))

#define UPDATE_HOOK(bits, T, name, kind, combine)                            \
  T __tsan_atomic##bits##_##name(volatile T* object, T operand, int order) { \
    return RUN(T, kind, order, operand, combine);                            \
  }

#define SWAP_HOOK(bits, T, name)                                                          \
  int __tsan_atomic##bits##_##name(volatile T* object, T* expected, T desired, int order, \
                                   int failure_order) {                                   \
    T wanted = *expected;                                                                 \
    *expected = RUN(T, kCompareAndSwap, order, desired, nullptr, wanted, failure_order);  \
    return *expected == wanted;                                                           \
  }

#define ATOMIC_HOOKS(bits, T)                                                                  \
  T __tsan_atomic##bits##_load(volatile T* object, int order) { return RUN(T, kLoad, order); } \
  T __tsan_atomic##bits##_compare_exchange_val(volatile T* object, T expected, T desired,      \
                                               int order, int failure_order) {                 \
    return RUN(T, kCompareAndSwap, order, desired, nullptr, expected, failure_order);          \
  }                                                                                            \
  UPDATE_HOOK(bits, T, store, kStore, nullptr)                                                 \
  UPDATE_HOOK(bits, T, exchange, kUpdate, nullptr)                                             \
  UPDATE_HOOK(bits, T, fetch_add, kUpdate, Combine<std::plus<>>)                               \
  UPDATE_HOOK(bits, T, fetch_sub, kUpdate, Combine<std::minus<>>)                              \
  UPDATE_HOOK(bits, T, fetch_and, kUpdate, Combine<std::bit_and<>>)                            \
  UPDATE_HOOK(bits, T, fetch_or, kUpdate, Combine<std::bit_or<>>)                              \
  UPDATE_HOOK(bits, T, fetch_xor, kUpdate, Combine<std::bit_xor<>>)                            \
  SWAP_HOOK(bits, T, compare_exchange_strong)                                                  \
  SWAP_HOOK(bits, T, compare_exchange_weak)

ATOMIC_HOOKS(8, uint8_t)
ATOMIC_HOOKS(16, uint16_t)
ATOMIC_HOOKS(32, uint32_t)
ATOMIC_HOOKS(64, uint64_t)

// No switch of parties is needed here: nobody can see a fence before the next atomic operation.
void __tsan_atomic_thread_fence(int order) { Fence(order); }

// A party's coroutines are all that party, and calls are of no interest.
void __tsan_init() {}
void __tsan_func_entry(void* /*caller*/) {}
void __tsan_func_exit() {}
void* __tsan_get_current_fiber() { return nullptr; }
void* __tsan_create_fiber(unsigned /*flags*/) { return nullptr; }
void __tsan_destroy_fiber(void* /*fiber*/) {}
void __tsan_switch_to_fiber(void* /*fiber*/, unsigned /*flags*/) {}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

}  // namespace xrt_verify
