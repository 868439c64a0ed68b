#ifndef XRT_TESTING_OVERFLOW_H_
#define XRT_TESTING_OVERFLOW_H_

#include <alloca.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "xrt/testing/coroutine.h"

namespace xrt_testing {

// How far a coroutine with this StackSize can grow its stack before it faults, up to 255 KiB. A
// child process finds out, with a neighbour's stack right below, which only a guard keeps it out
// of.
inline size_t RoomAboveGuard(size_t stack_size) {
  static volatile uintptr_t top, reached;
  static constexpr auto kReport = [](int) { _exit(static_cast<int>((top - reached) / 1024)); };
  pid_t child = fork();
  if (child == 0) {
    static char handler_stack[1 << 18];
    stack_t alternate = {handler_stack, 0, sizeof handler_stack};
    struct sigaction action = {};
    action.sa_handler = kReport;
    action.sa_flags = SA_ONSTACK;
    sigaltstack(&alternate, nullptr);
    sigaction(SIGSEGV, &action, nullptr);
    auto overflow = [](void* data) {
      reached = top = Number(__builtin_frame_address(0));
      while (top - reached < 254 * size_t{1024}) {
        auto* frame = static_cast<volatile char*>(alloca(256));
        *frame = 1;
        reached = reinterpret_cast<uintptr_t>(frame);
      }
      kReport(0);
      return data;
    };
    xcosched* sched = xrtCoSchedCreate();
    xcoroargs args = WithStack(stack_size);
    xrtCoGo(sched, Return, nullptr, &args);
    xrtCoGo(sched, overflow, nullptr, &args);
    xrtCoSchedRun(sched);
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) * size_t{1024} : 0;
}

}  // namespace xrt_testing

#endif  // XRT_TESTING_OVERFLOW_H_
