#undef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L

#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/thread_start.h"

#ifdef XRT_USE_POSIX

#include <errno.h>
#include <pthread.h>
#include <signal.h>

#ifdef XRT_ON_LINUX

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "xrt/platform/internal/atomics.h"

// Linux doubles a process's table of descriptors as it fills. Once threads share the table, each
// doubling holds up the accept that needs it for 10 to 20 ms, and so all the tasks of its thread.
// Until then it takes microseconds, and 8 bytes of the kernel's memory for each descriptor.
static void enlarge_descriptor_table(void) {
  enum { ROOM = 16384 };
  struct rlimit limit;
  if (!is_only_thread() || getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  int low = eventfd(0, EFD_CLOEXEC);
  if (low < 0) return;
  int high = fcntl(low, F_DUPFD_CLOEXEC, (int)(limit.rlim_cur < ROOM ? limit.rlim_cur : ROOM) - 1);
  int cancellation = xrt_thread_defer_cancellation();
  if (high >= 0) close(high);
  close(low);
  xrt_thread_restore_cancellation(cancellation);
}

#else

static void enlarge_descriptor_table(void) {}

#endif

int xrt_thread_start(void* (*body)(void* data), void* data, xrt_thread_handle* handle) {
  int saved = errno;
  enlarge_descriptor_table();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (!handle) pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread;
  int error = pthread_create(&thread, &attributes, body, data);
  pthread_attr_destroy(&attributes);
  if (handle && !error) *handle = (xrt_thread_handle)thread;
  errno = saved;
  return error;
}

int xrt_thread_start_without_signals(void* (*body)(void* data)) {
  sigset_t blocked, usual;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGBUS);
  sigdelset(&blocked, SIGFPE);
  sigdelset(&blocked, SIGILL);
  sigdelset(&blocked, SIGSEGV);
  pthread_sigmask(SIG_BLOCK, &blocked, &usual);
  int error = xrt_thread_start(body, NULL, NULL);
  pthread_sigmask(SIG_SETMASK, &usual, NULL);
  return error;
}

void xrt_thread_join(xrt_thread_handle handle) {
  int cancellation = xrt_thread_defer_cancellation();
  pthread_join((pthread_t)handle, NULL);
  xrt_thread_restore_cancellation(cancellation);
}

int xrt_thread_defer_cancellation(void) {
  int state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
  return state;
}

void xrt_thread_restore_cancellation(int state) { pthread_setcancelstate(state, &state); }

#ifdef __GLIBC__

// glibc's pthread_atfork() is a wrapper around this, in an object that is linked into the program
// and may cost that its IBT or BTI.
// NOLINTBEGIN(bugprone-reserved-identifier): the Linux Standard Base's.
int __register_atfork(void (*before)(void), void (*parent)(void), void (*child)(void),
                      void* object);
extern void* __dso_handle __attribute__((weak, visibility("hidden")));  // From the start files.
// NOLINTEND(bugprone-reserved-identifier)

int xrt_call_after_fork(void (*reset)(void)) {
  return __register_atfork(NULL, NULL, reset, &__dso_handle ? __dso_handle : NULL);
}

#else

int xrt_call_after_fork(void (*reset)(void)) { return pthread_atfork(NULL, NULL, reset); }

#endif  // __GLIBC__

#endif  // XRT_USE_POSIX
