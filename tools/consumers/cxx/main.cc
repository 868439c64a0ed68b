// A task's cancellation reaches a wait in a shared library that hides its symbols.

#include "xrt/cxx/cxx.h"

xrt::Status AwaitWord();

int main() {  // NOLINT(bugprone-exception-escape)
  xrt::Pool pool(1);
  xrt::Group group(pool);
  group.go(AwaitWord);
  group.cancel();
  return group.wait() == xrt::Status::cancelled ? 0 : 1;
}
