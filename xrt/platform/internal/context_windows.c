// New contexts for Windows. context_windows_x86_64.S has the switch.

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/context.h"

#ifdef XRT_ON_WINDOWS

#include "xrt/platform/internal/pages.h"
#include "xrt/platform/internal/windows_api.h"

enum { SAVED_VECTORS = 10, OTHER_REGISTERS = 6, HOME_WORDS = 4 };

// A suspended context, upwards from its stack pointer.
typedef struct {
  xrt_float_controls controls;

  // The thread's own record of its stack. Exceptions and longjmp() check each frame against it, and
  // a large frame probes the stack down from its limit.
  uintptr_t exception_list;
  char *top, *limit, *guard;
  uintptr_t guarantee;

  M128A vectors[SAVED_VECTORS];
  uintptr_t padding, other_registers[OTHER_REGISTERS];
  void (*rbx)(void);
  uintptr_t rbp;
  const char* return_address;
} suspended;

// A new one returns to xrt_coroutine_entry, which has a frame of its own.
typedef struct {
  suspended context;
  uintptr_t home[HOME_WORDS];  // Room that the callee may use.
  uintptr_t no_caller, padding;
} first_frame;

extern const char xrt_coroutine_first_instruction[];

void* xrt_context_make(char* base, size_t size, void (*entry)(void), xrt_float_controls controls) {
  first_frame* frame = (first_frame*)(base + size) - 1;
  *frame = (first_frame){.context = {.controls = controls,
                                     .exception_list = UINTPTR_MAX,  // Empty. Only Wine uses it.
                                     .top = base + size,
                                     .limit = base,
                                     .guard = base - xrt_guard_size(),
                                     .rbx = entry,
                                     .return_address = xrt_coroutine_first_instruction}};
  return frame;
}

EXCEPTION_DISPOSITION xrt_coroutine_last_handler(EXCEPTION_RECORD* exception, void* frame,
                                                 CONTEXT* context, void* dispatcher);

// The handler of a coroutine's outermost frame does what a thread's does. So an exception that
// nobody catches reaches the program's SetUnhandledExceptionFilter(), or std::terminate().
EXCEPTION_DISPOSITION xrt_coroutine_last_handler(EXCEPTION_RECORD* exception, void* frame,
                                                 CONTEXT* context, void* dispatcher) {
  (void)frame, (void)dispatcher;
  LONG verdict = UnhandledExceptionFilter(&(EXCEPTION_POINTERS){exception, context});
  if (verdict == EXCEPTION_EXECUTE_HANDLER) {
    TerminateProcess(GetCurrentProcess(), exception->ExceptionCode);
  }
  return verdict == EXCEPTION_CONTINUE_EXECUTION ? ExceptionContinueExecution
                                                 : ExceptionContinueSearch;
}

uintptr_t xrt_valgrind_request(const uintptr_t request[XRT_VALGRIND_WORDS]) {
  (void)request;
  return 0;
}

#endif  // XRT_ON_WINDOWS
