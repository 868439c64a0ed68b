// For loaders that publish no list of their objects. A runtime that a C program has opened with
// RTLD_LOCAL is not found, except on macOS, where every program has one from the start.

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/cxx_runtime.h"

#ifdef XRT_USE_CXX_RUNTIME_DLSYM

#include <dlfcn.h>
#include <stddef.h>

typedef xrt_exceptions* (*getter)(void);

// A static program's is known only to the linker. macOS has no such programs.
#ifdef __ELF__
// NOLINTNEXTLINE(bugprone-reserved-identifier): the ABI's name.
extern xrt_exceptions* __cxa_get_globals(void) __attribute__((weak));
#define LINKED_GETTER __cxa_get_globals
#else
#define LINKED_GETTER NULL
#endif

xrt_cxx_runtime xrt_cxx_runtime_find(void) {
  static void* const never = NULL;
  getter get = LINKED_GETTER;
  if (!get) get = __extension__(getter) dlsym(RTLD_DEFAULT, "__cxa_get_globals");
  if (!get) dlerror();  // The failure is not the program's.
  return (xrt_cxx_runtime){
      .exceptions = get ? get() : NULL, .next_library = &never, .must_ask = !get};
}

#endif  // XRT_USE_CXX_RUNTIME_DLSYM
