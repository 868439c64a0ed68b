// Windows has no signals, but two things like them. The C runtime keeps handlers for raise(). The
// console calls a process's control handlers on a new thread, newest first, until one accepts.

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/signal_handlers.h"

#ifdef XRT_ON_WINDOWS

#include <signal.h>

#include "xrt/platform/internal/signals.h"
#include "xrt/platform/internal/windows_api.h"

static void (*earlier[NSIG])(int number);

bool xrt_signal_is_catchable(int number) {
  return number == SIGINT || number == SIGTERM || number == SIGBREAK;
}

static int signal_of(DWORD event) {
  switch (event) {
    case CTRL_C_EVENT:
      return SIGINT;
    case CTRL_BREAK_EVENT:
      return SIGBREAK;
    case CTRL_CLOSE_EVENT:
    case CTRL_SHUTDOWN_EVENT:
      return SIGTERM;
    default:
      return 0;  // A logoff reaches only services, which are to go on.
  }
}

static BOOL WINAPI on_console_event(DWORD event) {
  int number = signal_of(event);
  if (!xrt_signal_is_being_caught(number)) return FALSE;
  xrt_signal_arrive(number);
  // After these events the process is ended when its handler returns, or else in a few seconds.
  if (number == SIGTERM) Sleep(INFINITE);
  return TRUE;
}

// NOLINTBEGIN(bugprone-signal-handler): here a handler is an ordinary call, on some thread.

// No call only reads a handler. If ours runs this early, it just counts the arrival.
void xrt_handler_save(int number) { earlier[number] = signal(number, xrt_signal_arrive); }

void xrt_handler_put_back(int number) { signal(number, earlier[number]); }

// The runtime adds a control handler of its own at the first signal(), so ours is added after each
// signal's first. It stays, since removing it would wait for a handler that sleeps for good.
void xrt_handler_install(int number) {
  static bool has_added[NSIG];
  signal(number, xrt_signal_arrive);
  if (!has_added[number]) has_added[number] = SetConsoleCtrlHandler(on_console_event, TRUE);
}

// NOLINTEND(bugprone-signal-handler)

#endif  // XRT_ON_WINDOWS
