// A program that uses //xrt/sync and nothing else.

#include "xrt/sync/sync.h"

int main(void) {
  static xmutex mutex;
  static xcond cond;
  return !xrtMutexLock(&mutex) || xrtCondWait(&cond, &mutex, 0, NULL) != XWAIT_TIMEOUT;
}
