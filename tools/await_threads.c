// tools/memcheck preloads this, so that a program's exit waits for its other threads.
//
// Valgrind counts the thread-locals of a thread that is still there as lost, and the library's own
// end up to two seconds after their last use. One that outlasts this wait is still reported.

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

enum { PATIENCE_MS = 10000, STEP_MS = 10 };

static bool has_other_threads(void) {
  struct stat threads;  // A folder has two links, and one more for each folder in it.
  return stat("/proc/self/task", &threads) == 0 && threads.st_nlink > 3;
}

__attribute__((destructor)) static void await_threads(void) {
  for (int waited = 0; waited < PATIENCE_MS && has_other_threads(); waited += STEP_MS) {
    poll(NULL, 0, STEP_MS);
  }
}
