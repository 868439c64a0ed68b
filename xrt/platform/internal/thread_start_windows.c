// Windows has no signal masks, no cancellation of threads and no fork.

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/thread_start.h"

#ifdef XRT_ON_WINDOWS

#include <errno.h>
#include <process.h>

#include "xrt/platform/internal/windows_api.h"

// The library's threads may outlast a FreeLibrary() of the DLL that they run in.
static void keep_own_module_loaded(void) {
  static const WCHAR inside_it = 0;
  HMODULE module;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     &inside_it, &module);
}

int xrt_thread_start(void* (*body)(void* data), void* data, xrt_thread_handle* handle) {
  int saved = errno;
  keep_own_module_loaded();
  // The two types differ only in the width of a result that nobody reads.
  unsigned (*entry)(void*) = (unsigned (*)(void*))(void (*)(void))body;
  uintptr_t thread = _beginthreadex(NULL, 0, entry, data, 0, NULL);
  errno = saved;
  if (!thread) return EAGAIN;
  if (handle) {
    *handle = thread;
  } else {
    CloseHandle((HANDLE)thread);
  }
  return 0;
}

int xrt_thread_start_without_signals(void* (*body)(void* data)) {
  return xrt_thread_start(body, NULL, NULL);
}

void xrt_thread_join(xrt_thread_handle handle) {
  WaitForSingleObject((HANDLE)handle, INFINITE);
  CloseHandle((HANDLE)handle);
}

int xrt_thread_defer_cancellation(void) { return 0; }

void xrt_thread_restore_cancellation(int state) { (void)state; }

int xrt_call_after_fork(void (*reset)(void)) {
  (void)reset;
  return 0;
}

#endif  // XRT_ON_WINDOWS
