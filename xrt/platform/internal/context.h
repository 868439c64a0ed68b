// The bare context switch. A suspended context is a pointer into its own stack, where it keeps the
// callee-saved registers and the floating-point control state.

#ifndef XRT_PLATFORM_INTERNAL_CONTEXT_H_
#define XRT_PLATFORM_INTERNAL_CONTEXT_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// A context that will call `entry`, which never returns, with the caller's floating-point control
// state. `base + size` is a multiple of 16.
void* xrt_context_make(char* base, size_t size, void (*entry)(void));

// Suspends the caller into `*from` and resumes `to`.
void xrt_context_switch(void** from, void* to);

// Resumes `to` and abandons the caller.
void xrt_context_jump(void* to);

// A client request to Valgrind is its number and five arguments.
enum { XRT_VALGRIND_WORDS = 6 };

// Passes one on, to tell Valgrind about a stack. Returns 0 without Valgrind.
uintptr_t xrt_valgrind_request(const uintptr_t request[XRT_VALGRIND_WORDS]);

#ifdef __cplusplus
}
#endif

#endif  // XRT_PLATFORM_INTERNAL_CONTEXT_H_
