// A program for tools/layering: it includes everything, and must link no coroutines.

#include "xrt/cxx/cxx.h"

int main() {  // NOLINT(bugprone-exception-escape): it is built without exceptions.
  const xrt::Channel<int> numbers(1);
  const xrt::Channel<void*> pointers(1);
  const bool worked = numbers.send(1) && pointers.send(nullptr) && pointers.recv() &&
                      xrt::select(xrt::on_recv(numbers, [] {}));
  return worked ? 0 : 1;
}
