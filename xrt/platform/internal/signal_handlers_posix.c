#undef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/signal_handlers.h"

#ifdef XRT_USE_POSIX

#include <errno.h>
#include <signal.h>
#include <stddef.h>

#include "xrt/platform/internal/signals.h"

static struct sigaction earlier[XRT_SIGNAL_NUMBERS];

bool xrt_signal_is_catchable(int number) {
  int saved = errno;
  struct sigaction present;
  bool is_catchable = number > 0 && number < XRT_SIGNAL_NUMBERS && number != SIGKILL &&
                      number != SIGSTOP && sigaction(number, NULL, &present) == 0;
  errno = saved;
  return is_catchable;
}

void xrt_handler_save(int number) { sigaction(number, NULL, &earlier[number]); }

void xrt_handler_put_back(int number) { sigaction(number, &earlier[number], NULL); }

void xrt_handler_install(int number) {
  struct sigaction ours = {.sa_handler = xrt_signal_arrive, .sa_flags = SA_RESTART | SA_ONSTACK};
  sigfillset(&ours.sa_mask);
  sigaction(number, &ours, NULL);
}

#endif  // XRT_USE_POSIX
