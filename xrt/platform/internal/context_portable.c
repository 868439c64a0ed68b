// The context switch over ucontext. A context is a ucontext_t on its own stack.

#undef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/context.h"

#ifdef XRT_USE_CONTEXT_PORTABLE

#include <stdbool.h>
#include <ucontext.h>

enum { ALIGNMENT = 64 };  // Enough for the vector registers in any ucontext_t.

// Only libm could read them.
xrt_float_controls xrt_float_controls_get(void) { return XRT_NO_FLOAT_CONTROLS; }

void xrt_float_controls_set(xrt_float_controls controls) { (void)controls; }

void* xrt_context_make(char* base, size_t size, void (*entry)(void), xrt_float_controls controls) {
  (void)controls;
  size_t usable = (size - sizeof(ucontext_t)) / ALIGNMENT * ALIGNMENT;
  ucontext_t* volatile context = (ucontext_t*)(base + usable);
  getcontext(context);
  context->uc_stack = (stack_t){.ss_sp = base, .ss_size = (size_t)((char*)context - base)};
  context->uc_link = NULL;
  makecontext(context, entry, 0);
  return context;
}

// Not swapcontext(), which would give each coroutine a signal mask of its own.
void xrt_context_switch(void** from, void* to) {
  ucontext_t here;
  volatile bool resumed = false;
  *from = &here;
  getcontext(&here);
  if (!resumed) {
    resumed = true;
    ((ucontext_t*)to)->uc_sigmask = here.uc_sigmask;
    setcontext(to);
  }
  *from = NULL;
}

void xrt_context_jump(void* to) {
  void* abandoned;
  xrt_context_switch(&abandoned, to);
}

uintptr_t xrt_valgrind_request(const uintptr_t request[XRT_VALGRIND_WORDS]) {
  (void)request;
  return 0;
}

#endif  // XRT_USE_CONTEXT_PORTABLE
