// The bare context switch. Back ends: context_x86_64.S, context_aarch64.S and context_portable.c.
//
// A suspended context is a pointer into its own stack, where it keeps the callee-saved registers
// and the floating-point control state.

#ifndef XRT_COSCHED_INTERNAL_CONTEXT_H_
#define XRT_COSCHED_INTERNAL_CONTEXT_H_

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

// Passes a client request (its number and five arguments) to Valgrind. Returns 0 without it.
uintptr_t xrt_valgrind_request(const uintptr_t request[6]);

#ifdef __cplusplus
}
#endif

#endif  // XRT_COSCHED_INTERNAL_CONTEXT_H_
