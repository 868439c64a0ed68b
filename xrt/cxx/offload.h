// Running a function that blocks, or computes for long, on another thread, so that the other tasks
// of the caller's thread go on. xrt/task/offload.h has the rules.

#ifndef XRT_CXX_OFFLOAD_H_
#define XRT_CXX_OFFLOAD_H_

#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

#include "xrt/cxx/status.h"
#include "xrt/cxx/storage.h"
#include "xrt/cxx/token.h"
#include "xrt/task/offload.h"

namespace xrt {
namespace detail {

// Function is a reference if the caller always waits.
template <typename Function>
class Offloaded {
  using Value = std::invoke_result_t<Function&>;

 public:
  using Returns = Outcome<Value>;

  template <typename Source>
  Offloaded(std::in_place_t /*tag*/, Source&& function)
      : function_(std::forward<Source>(function)) {}

  static void* run(void* data) noexcept {
    Offloaded& self = *static_cast<Offloaded*>(data);
    self.exception_ = catch_all([&] { self.outcome_.emplace(outcome_of<Value>(self.function_)); });
    return nullptr;
  }

  static void abandon(void* data, void* /*result*/, bool /*ran*/) noexcept {
    delete static_cast<Offloaded*>(data);
  }

  Returns finish(Status status) {
    if (exception_) std::rethrow_exception(exception_);
    if (!outcome_) return status;
    return std::move(*outcome_);
  }

 private:
  Function function_;
  std::optional<Returns> outcome_;
  std::exception_ptr exception_;
};

}  // namespace detail

// Calls `function()` on another thread, and meanwhile blocks a thread or suspends a task. It gives
// a Result with what the function returns, or a Status for void or Status, and rethrows what it
// throws.
//
// `until`, and the task's cancellation, only withdraw a call that has not started. One that has is
// always waited for, so it may refer to the caller's locals.
template <typename Function>
auto offload(Function&& function, Until until = {}) {
  using Call = detail::Offloaded<Function&>;
  Call call(std::in_place, function);
  return call.finish(Status(xrtOffload(Call::run, &call, nullptr, nullptr, until.native_deadline(),
                                       until.native_token())));
}

// As offload(), except that the caller leaves with timeout or cancelled even if the function has
// started. That then runs on, so it has to own all that it uses. It is copied or moved to the heap,
// and destroyed with its result or exception by whichever side finishes last.
template <typename Function>
auto offload_abandonable(Function&& function, Until until = {}) {
  using Call = detail::Offloaded<std::decay_t<Function>>;
  using Returns = typename Call::Returns;
  Call* const call = new (std::nothrow) Call(std::in_place, std::forward<Function>(function));
  if (!call) return Returns(detail::own_error(XERR_MEMORY));
  const Status status(xrtOffload(Call::run, call, nullptr, Call::abandon, until.native_deadline(),
                                 until.native_token()));
  if (status == Status::timeout || status == Status::cancelled) return Returns(status);
  return std::unique_ptr<Call>(call)->finish(status);
}

}  // namespace xrt

#endif  // XRT_CXX_OFFLOAD_H_
