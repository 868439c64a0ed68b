// What a task, or any other coroutine, can ask about itself. All of it also works on a thread.

#ifndef XRT_CXX_THIS_TASK_H_
#define XRT_CXX_THIS_TASK_H_

#include "xrt/cosched/cosched.h"
#include "xrt/cxx/status.h"
#include "xrt/cxx/token.h"

namespace xrt {
namespace this_task {

// The task's token, which may outlive it; on a thread, an empty handle. It never waits.
inline Token token() noexcept {
  const xcoro* self = xrtCoCurrent();
  return Token::adopt(self ? xrtCoCancelToken(self) : nullptr);
}

// Whether the task is cancelled, shielded or not; false on a thread. It never waits.
inline bool cancelled() noexcept { return xrtCoStopping(); }

// Lets the other tasks of its thread run, and gives ok or cancelled. On a thread it does nothing.
inline Status yield() noexcept { return xrtCoCurrent() ? Status(xrtCoYield()) : Status(); }

}  // namespace this_task

// While it lives, the task's waits ignore the task's cancellation, so that it can clean up. They
// still answer to their Until. On a thread it does nothing.
class Shield {
 public:
  Shield() noexcept : must_lower_(xrtCoCurrent() && !xrtCoShield(true)) {}
  Shield(const Shield&) = delete;
  Shield& operator=(const Shield&) = delete;
  ~Shield() {
    if (must_lower_) xrtCoShield(false);
  }

 private:
  bool must_lower_;
};

}  // namespace xrt

#endif  // XRT_CXX_THIS_TASK_H_
