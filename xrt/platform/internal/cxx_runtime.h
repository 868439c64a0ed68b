// The C++ runtime keeps the exceptions in flight for each thread, so a context switch has to swap
// them. This finds them, without making a C program depend on that runtime.
//
// In a C++ program the linker does it. A C program may get the runtime at any time, with a library
// that it opens, and may then suspend in a catch block straight away. Asking the loader at every
// switch would cost more than the switch. But as long as no other library has been opened, the
// loader's list of objects ends in one that stays, and a switch need only look at its `next` field.

#ifndef XRT_PLATFORM_INTERNAL_CXX_RUNTIME_H_
#define XRT_PLATFORM_INTERNAL_CXX_RUNTIME_H_

#include <stdbool.h>

// A thread's C++ exceptions in flight, as the Itanium C++ ABI lays them out.
typedef struct {
  void* caught;
  unsigned uncaught;
} xrt_exceptions;

typedef struct {
  xrt_exceptions* exceptions;  // The calling thread's, or NULL while there is no runtime.
  // Never NULL itself. When what it points to is not NULL, it is time to search again.
  void* const volatile* next_library;
  bool must_ask;  // There is no runtime, and `next_library` will not tell when one comes.
} xrt_cxx_runtime;

// Searches for the runtime. It may ask the loader, and needs a few KiB of stack.
xrt_cxx_runtime xrt_cxx_runtime_find(void);

#endif  // XRT_PLATFORM_INTERNAL_CXX_RUNTIME_H_
