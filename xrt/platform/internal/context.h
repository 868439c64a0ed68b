// The bare context switch. A suspended context is a pointer into its own stack, where it keeps the
// callee-saved registers and the floating-point control state.

#ifndef XRT_PLATFORM_INTERNAL_CONTEXT_H_
#define XRT_PLATFORM_INTERNAL_CONTEXT_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The floating-point control state, such as the rounding mode, in the back end's own form.
typedef uint64_t xrt_float_controls;

// What a back end gives that cannot keep that state apart from a context. Its new contexts take
// their maker's.
#define XRT_NO_FLOAT_CONTROLS UINT64_MAX

xrt_float_controls xrt_float_controls_get(void);
void xrt_float_controls_set(xrt_float_controls controls);

// A context that will call `entry`, which never returns. `base + size` is a multiple of 16.
void* xrt_context_make(char* base, size_t size, void (*entry)(void), xrt_float_controls controls);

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
