// The context switch for a program that has AddressSanitizer, whether or not xrt is compiled with
// it.

#ifndef XRT_PLATFORM_INTERNAL_ASAN_SWITCH_H_
#define XRT_PLATFORM_INTERNAL_ASAN_SWITCH_H_

#include "xrt/platform/internal/base.h"

// Whether the program has it. With ELF, a weak reference finds that out as the program is loaded.
#if defined(__SANITIZE_ADDRESS__) || XRT_HAS_FEATURE(address_sanitizer)
#define XRT_USE_ASAN 1
#define XRT_FROM_ASAN
#define asan_is_present() true
#elif defined(__ELF__) && !defined(__SANITIZE_THREAD__) && !XRT_HAS_FEATURE(thread_sanitizer)
#define XRT_USE_ASAN 1
#define XRT_FROM_ASAN __attribute__((weak))
#define asan_is_present() unlikely(__asan_handle_no_return)
#endif

#ifdef XRT_USE_ASAN
XRT_FROM_ASAN void __asan_handle_no_return(void);  // NOLINT(bugprone-reserved-identifier)
#endif

typedef struct {
  const void* base;
  size_t size;
} xrt_stack_bounds;

// The calls below are for when it is present.

// The stack that the caller runs on.
xrt_stack_bounds xrt_asan_current_stack(void);

// As xrt_context_switch(), or with a null `from` as xrt_context_jump(). The caller runs on `here`,
// and `to` lies on `there`.
void xrt_asan_switch(void** from, void* to, const xrt_stack_bounds* here,
                     const xrt_stack_bounds* there);

// The first call in a new context.
void xrt_asan_begin(void);

#endif  // XRT_PLATFORM_INTERNAL_ASAN_SWITCH_H_
