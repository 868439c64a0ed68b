#!/usr/bin/env bash
# unused_result_test.sh CC: ignoring the result of a wait that may give up draws a warning, with no
# warning flag, in C and in C++. Ignoring that of a wait that cannot give up draws none.
set -euo pipefail
compiler=$1

messages() {
  "$compiler" -x "$language" -I. -S -o /dev/null - 2>&1 <<END
#include "xrt/sync/sync.h"
void use(void) { $1; }
END
}

for language in c c++; do
  for call in xrt{MutexLock,RwLockRead,RwLockWrite,WaitGroupWait}'Until(0, 0, 0)' \
    xrt{CondWait,SemaphoreAcquire}'(0, 0, 0, 0)'; do
    if ! text=$(messages "$call") || ! grep -q 'warning: ignoring return value' <<<"$text"; then
      echo "$language: '$call' should compile with a warning, but gave: $text"
      exit 1
    fi
  done
  if ! text=$(messages 'xrtMutexLock(0); xrtRwLockRead(0); xrtWaitGroupWait(0)') || [[ -n $text ]]; then
    echo "$language: the waits that return bool should compile silently, but gave: $text"
    exit 1
  fi
done
