// This finds the runtimes of gcc and clang. Microsoft's keeps its exceptions in another form.

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/cxx_runtime.h"

#ifdef XRT_ON_WINDOWS

#include "xrt/platform/internal/windows_api.h"

typedef xrt_exceptions* (*getter)(void);

// Found if the runtime is linked statically, into the same program or DLL.
// NOLINTNEXTLINE(bugprone-reserved-identifier): the ABI's name.
extern xrt_exceptions* __cxa_get_globals(void) __attribute__((weak));
static const volatile getter linked = __cxa_get_globals;  // In code, gcc forgets that it is weak.

// A DLL that is found is kept loaded for good.
static getter getter_in(const WCHAR* name) {
  HMODULE runtime;
  if (!GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, name, &runtime)) return NULL;
  return (getter)(void (*)(void))GetProcAddress(runtime, "__cxa_get_globals");
}

xrt_cxx_runtime xrt_cxx_runtime_find(void) {
  static void* const never = NULL;
  DWORD saved = GetLastError();
  getter get = linked;
  if (!get) get = getter_in(L"libstdc++-6.dll");
  if (!get) get = getter_in(L"libc++.dll");
  SetLastError(saved);
  return (xrt_cxx_runtime){
      .exceptions = get ? get() : NULL, .next_library = &never, .must_ask = !get};
}

#endif  // XRT_ON_WINDOWS
