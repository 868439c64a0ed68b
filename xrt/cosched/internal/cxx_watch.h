// When a scheduler searches for a C++ runtime: see xrt/platform/internal/cxx_runtime.h. Where the
// loader has to be asked, it asks now and then, and whenever a new function is spawned.

#ifndef XRT_COSCHED_INTERNAL_CXX_WATCH_H_
#define XRT_COSCHED_INTERNAL_CXX_WATCH_H_

#include "xrt/platform/internal/base.h"
#include "xrt/platform/internal/cxx_runtime.h"

enum { XRT_KNOWN_FUNCTIONS = 8, XRT_BUDGETS_PER_SEARCH = 64 };

typedef struct {
  xrt_cxx_runtime runtime;
  uint32_t budgets_left;                           // Of turns, until the loader is asked.
  uintptr_t known_functions[XRT_KNOWN_FUNCTIONS];  // Recently spawned, by a hash.
} xrt_cxx_watch;

XRT_INLINE void cxx_watch_search(xrt_cxx_watch* watch) {
  watch->runtime = xrt_cxx_runtime_find();
  watch->budgets_left = XRT_BUDGETS_PER_SEARCH;
}

// Counts a budget of turns, and says whether it is time to search.
XRT_INLINE bool cxx_watch_count_budget(xrt_cxx_watch* watch) {
  return unlikely(watch->runtime.must_ask) &&
         (watch->budgets_left == 0 || --watch->budgets_left == 0);
}

// The same for a spawn: a function that is new may come from a new library.
XRT_INLINE bool cxx_watch_count_spawn(xrt_cxx_watch* watch, uintptr_t function) {
  enum { FUNCTION_ALIGNMENT = 16 };
  if (likely(!watch->runtime.must_ask)) return false;
  uintptr_t bits = function / FUNCTION_ALIGNMENT;
  uintptr_t* known =
      &watch->known_functions[(bits ^ bits / XRT_KNOWN_FUNCTIONS) % XRT_KNOWN_FUNCTIONS];
  if (*known == function) return false;
  *known = function;
  watch->budgets_left = 0;
  return true;
}

XRT_INLINE bool cxx_watch_saw_library(const xrt_cxx_watch* watch) {
  return *watch->runtime.next_library != NULL;
}

#endif  // XRT_COSCHED_INTERNAL_CXX_WATCH_H_
