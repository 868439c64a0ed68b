// The C++ runtime keeps the exceptions in flight for each thread, so a switch has to swap them.
// This finds them, without making a C program depend on that runtime.
//
// In a C++ program the linker does it. A C program may get the runtime at any time, with a library
// that it opens, and may then suspend in a catch block in the very same turn. Asking the loader at
// every switch would cost more than the switch. But as long as no other library has been opened,
// the loader's list of objects ends in one that stays, and a switch need only look at its `next`.

#ifndef XRT_COSCHED_INTERNAL_CXX_RUNTIME_H_
#define XRT_COSCHED_INTERNAL_CXX_RUNTIME_H_

#include "xrt/wait/internal/base.h"

// A thread's C++ exceptions in flight, as the Itanium C++ ABI lays them out.
typedef struct {
  void* caught;
  unsigned uncaught;
} xrt_exceptions;

enum { XRT_KNOWN_FUNCTIONS = 8 };

// What one scheduler knows of the runtime.
typedef struct {
  xrt_exceptions* exceptions;  // The thread's, or NULL while there is no runtime.
  void* const volatile* next;  // That field of the loader's, or else one that is always NULL.

  // With no runtime and no such field, the loader is asked now and then.
  bool must_ask;
  uint32_t ask_in;                                 // So many more budgets of turns.
  uintptr_t known_functions[XRT_KNOWN_FUNCTIONS];  // Recently spawned, by a hash.
} xrt_cxx_runtime;

// Brings `*runtime` up to date. It may ask the loader, and needs a few KiB of stack.
void xrt_cxx_runtime_find(xrt_cxx_runtime* runtime);

// Counts a budget of turns, and says whether it is time to ask.
XRT_INLINE bool cxx_runtime_count_budget(xrt_cxx_runtime* runtime) {
  return unlikely(runtime->must_ask) && (runtime->ask_in == 0 || --runtime->ask_in == 0);
}

// The same for a spawn: a function that is new may come from a new library.
XRT_INLINE bool cxx_runtime_count_spawn(xrt_cxx_runtime* runtime, uintptr_t function) {
  if (likely(!runtime->must_ask)) return false;
  uintptr_t* known =
      &runtime->known_functions[(function >> 4 ^ function >> 7) % XRT_KNOWN_FUNCTIONS];
  if (*known == function) return false;
  *known = function;
  runtime->ask_in = 0;
  return true;
}

XRT_INLINE bool cxx_runtime_may_have_come(const xrt_cxx_runtime* runtime) {
  return *runtime->next != NULL;
}

#endif  // XRT_COSCHED_INTERNAL_CXX_RUNTIME_H_
