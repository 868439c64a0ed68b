// Tasks that are waited for together, and cancelled together when one fails. xrt/task/group.h has
// the rules.

#ifndef XRT_CXX_GROUP_H_
#define XRT_CXX_GROUP_H_

#include <atomic>
#include <cstddef>
#include <exception>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#include "xrt/cxx/case.h"
#include "xrt/cxx/handle.h"
#include "xrt/cxx/pool.h"
#include "xrt/cxx/status.h"
#include "xrt/cxx/token.h"
#include "xrt/task/case.h"
#include "xrt/task/group.h"

namespace xrt {
namespace detail {

// The first value that any thread has offered.
template <typename T>
class First {
 public:
  // Does nothing if there is one already.
  void offer(T value) noexcept {
    if (!enter(empty)) return;
    value_ = std::move(value);
    phase_.store(full, std::memory_order_release);
  }

  // Removes it, or gives T() if there is none.
  T take() noexcept {
    if (!enter(full)) return T();
    T value = std::exchange(value_, T());
    phase_.store(empty, std::memory_order_release);
    return value;
  }

 private:
  enum Phase { empty, busy, full };

  // Whoever makes it busy owns the value. The acquire pairs with the two releases above, so that
  // each owner comes after the last.
  bool enter(Phase from) noexcept {
    return phase_.compare_exchange_strong(from, busy, std::memory_order_acquire);
  }

  std::atomic<Phase> phase_{empty};
  T value_;
};

// A group's failures. They are kept here, and not passed through the C group, so that failing
// allocates nothing, and the failure of a task that C code has added is not mistaken for one.
//
// An exception outranks an earlier status, which it may well have caused: unwinding closes a
// channel, say, and another task returns `closed` before the exception has left its own.
struct Failures {
  First<std::exception_ptr> exception;
  First<Status> status;

  // Removes both, and rethrows or returns one; ok if there is none.
  Status take() {
    const Status first_status = status.take();
    if (const std::exception_ptr thrown = exception.take()) std::rethrow_exception(thrown);
    return first_status;
  }
};

template <typename Function>
class GroupTask {
  using Returns = std::decay_t<std::invoke_result_t<Function&>>;
  static_assert(std::is_void_v<Returns> || std::is_same_v<Returns, bool> || is_status<Returns>,
                "a group's task must return void, bool or xrt::Status");

 public:
  template <typename Source>
  GroupTask(Failures* failure, Source&& function)
      : failure_(failure), function_(std::forward<Source>(function)) {}

  // The failure is recorded before the captures are destroyed, which may make other tasks fail.
  void* operator()() noexcept {
    Status status = Status::error;
    std::exception_ptr exception = catch_all([&] { status = call(); });
    if (status) return nullptr;
    if (exception) {
      failure_->exception.offer(std::move(exception));
    } else {
      failure_->status.offer(status);
    }
    return failure_;
  }

 private:
  Status call() {
    if constexpr (std::is_void_v<Returns>) {
      function_();
      return Status::ok;
    } else if constexpr (std::is_same_v<Returns, bool>) {
      return function_() ? Status::ok : Status::error;
    } else {
      return function_();
    }
  }

  Failures* failure_;
  Function function_;
};

// A Pool, or a pool that C code owns.
struct PoolArgument {
  PoolArgument(const Pool& pool) noexcept : native(pool.native_handle()) {}
  PoolArgument(const Pool&&) = delete;
  PoolArgument(xpool* pool) noexcept : native(pool) {}
  xpool* native;
};

}  // namespace detail

// The one owner of a group. Any thread or task may make its const calls.
//
// A task *fails* by throwing, or by returning false or a Status that is not ok. The first failure
// cancels the group, and so its other tasks. Only the first exception and the first status are
// kept.
class Group {
 public:
  // A group on `pool`, which is a Pool or an xpool*, and must outlive it. Without one, the caller
  // has to be a task, and its pool is used. The group is cancelled with `parent`; by default, with
  // the calling task. At most `limit` of its tasks are under way at once; 0 is any number.
  Group() : Group(std::size_t{0}) {}
  explicit Group(std::size_t limit) { create(nullptr, nullptr, limit); }
  explicit Group(const Token& parent, std::size_t limit = 0) {
    create(nullptr, parent.native_handle(), limit);
  }
  explicit Group(detail::PoolArgument pool, std::size_t limit = 0) {
    create(pool.native, nullptr, limit);
  }
  Group(detail::PoolArgument pool, const Token& parent, std::size_t limit = 0) {
    create(pool.native, parent.native_handle(), limit);
  }

  // An empty handle.
  template <typename Null, detail::IfNull<Null> = 0>
  Group(Null /*null*/) noexcept {}

  // Moving leaves `other` empty, also for tasks that refer to it. Assigning destroys the old group.
  Group(Group&& other) noexcept
      : failure_(std::move(other.failure_)), group_(std::exchange(other.group_, nullptr)) {}
  Group& operator=(Group&& other) noexcept {
    if (this != &other) {
      detail::require(xrtGroupDestroy(group_));
      failure_ = std::move(other.failure_);
      group_ = std::exchange(other.group_, nullptr);
    }
    return *this;
  }

  // Cancels the tasks that are left, waits for them, and drops a failure that no wait() has taken.
  // So tasks may refer to whatever was declared before the group. It ends the program if one of
  // those tasks calls it.
  ~Group() { detail::require(xrtGroupDestroy(group_)); }

  // As Pool::go(), for a task of the group, which returns void, bool or Status. A task that has
  // been accepted runs even if the group is cancelled. Tasks may add tasks.
  template <typename Function>
  Status go(Function&& function, TaskOptions options = {}) const {
    static_assert(std::is_invocable_v<std::decay_t<Function>&>, "a task takes no arguments");
    return detail::start_task<detail::GroupTask<std::decay_t<Function>>>(
        xrtGroupGo, group_, options, failure_.get(), std::forward<Function>(function));
  }

  // Waits until every task has returned and its captures are destroyed, and never ends sooner. If
  // the calling task is cancelled meanwhile, so is the group.
  //
  // It rethrows the first exception. Without one, it returns the first task's Status that is not
  // ok, or Status::error for false. With no failure, it gives cancelled if the group is, and
  // otherwise ok. In one of the group's own tasks it is an error, and does not wait.
  Status wait() const {
    detail::Failures* const failure = failure_.get();
    void* any_failure = nullptr;
    const Status status(xrtGroupWait(group_, &any_failure));
    if (status == Status::error) return status;
    if (const Status failed = failure->take(); !failed) return failed;
    return any_failure && any_failure != failure ? Status::error : status;
  }

  // Cancels the group's tasks, present and later. It never waits.
  void cancel() const noexcept { token().cancel(); }

  // The group's token, which may outlive it. It says why the group was cancelled.
  Token token() const noexcept { return Token::adopt(xrtCancelRef(xrtGroupToken(group_))); }

  // Whether the handle has a group.
  explicit operator bool() const noexcept { return group_ != nullptr; }

  // Lends the C handle. The failure of a task that is added through it counts as false.
  xgroup* native_handle() const noexcept { return group_; }

 private:
  void create(xpool* pool, xcancel* parent, std::size_t limit) {
    failure_.reset(new (std::nothrow) detail::Failures);
    if (!failure_) {
      detail::throw_if_error(detail::own_error(XERR_MEMORY));
      return;
    }
    xgroupargs args = {};
    args.Pool = pool;
    args.Cancel = parent;
    args.Limit = limit;
    group_ = detail::created(xrtGroupCreate(&args));
  }

  std::unique_ptr<detail::Failures> failure_;
  xgroup* group_ = nullptr;
};

// A case of a select that is ready while `group` has no task. Group::wait() then gives the result.
template <typename Handler>
[[nodiscard]] auto on_done(const Group& group, Handler handler) {
  return xrt::on_native(group ? xrtGroupCaseDone(group.native_handle()) : detail::no_case,
                        std::move(handler));
}

}  // namespace xrt

#endif  // XRT_CXX_GROUP_H_
