// A pool, which runs functions as tasks on several threads. xrt/task/pool.h has the rules.

#ifndef XRT_CXX_POOL_H_
#define XRT_CXX_POOL_H_

#include <cstddef>
#include <exception>
#include <type_traits>
#include <utility>

#include "xrt/cxx/await.h"
#include "xrt/cxx/handle.h"
#include "xrt/cxx/status.h"
#include "xrt/cxx/storage.h"
#include "xrt/task/pool.h"

namespace xrt {

// How to start a task.
struct TaskOptions {
  std::size_t stack_size = 0;  // 0 is the default, 128 KiB.
  const char* name = nullptr;  // For dumps. It must outlive the task.
};

namespace detail {

// An exception ends the program here, and so never unwinds through the C library.
template <typename Body>
void* run_task(void* box) noexcept {  // NOLINT(bugprone-exception-escape)
  const TaskScope scope;
  return adopt_box<Body>(box)->value();
}

// Makes a Body from `parts`, and has `go`, which is xrtPoolGo() or xrtGroupGo(), start it.
template <typename Body, typename Owner, typename... Parts>
Status start_task(bool (*go)(Owner*, xcoroproc, void*, const xcoroargs*), Owner* owner,
                  TaskOptions options, Parts&&... parts) {
  BoxPtr<Body> box = make_box<Body>(std::forward<Parts>(parts)...);
  if (!box) return throw_if_error(own_error(XERR_MEMORY));
  xcoroargs args = {};
  args.StackSize = options.stack_size;
  args.Name = options.name;
  const Status status = status_or_closed(go(owner, run_task<Body>, box.get(), &args));
  if (status) disown(box);
  return throw_if_error(status);
}

template <typename Function>
struct PoolTask {
  explicit PoolTask(const Function& body) : function(body) {}
  explicit PoolTask(Function&& body) : function(std::move(body)) {}

  void* operator()() {
    static_cast<void>(function());
    return nullptr;
  }

  Function function;
};

}  // namespace detail

// The one owner of a pool. Any thread or task may make its const calls.
class Pool {
 public:
  // Starts `threads` threads; by default, one for each core that the process may use.
  Pool() : Pool(std::size_t{0}) {}
  explicit Pool(std::size_t threads) : pool_(detail::created(xrtPoolCreate(threads))) {}

  // An empty handle.
  template <typename Null, detail::IfNull<Null> = 0>
  Pool(Null /*null*/) noexcept {}

  // Moving leaves `other` empty, also for tasks that refer to it. Assigning destroys the old pool.
  Pool(Pool&& other) noexcept : pool_(std::exchange(other.pool_, nullptr)) {}
  Pool& operator=(Pool&& other) noexcept {
    if (this != &other) {
      detail::require(xrtPoolDestroy(pool_));
      pool_ = std::exchange(other.pool_, nullptr);
    }
    return *this;
  }

  // Waits for all the tasks. If an exception is unwinding the stack, it closes the pool first, as
  // they might otherwise never end. It ends the program if one of those tasks calls it, or if one
  // of the pool's groups is left.
  ~Pool() {
    if (std::uncaught_exceptions() > exceptions_at_start_) close();
    detail::require(xrtPoolDestroy(pool_));
  }

  // Has a copy of `function`, or the function itself if that is an rvalue, called once as a task,
  // and then destroyed there. It never waits. The function's result is ignored, and an exception
  // that leaves it ends the program: use a Group to catch it.
  //
  // It gives ok, or closed; an error is thrown if exceptions are on. After any but ok, the function
  // has been destroyed without running.
  template <typename Function>
  Status go(Function&& function, TaskOptions options = {}) const {
    static_assert(std::is_invocable_v<std::decay_t<Function>&>, "a task takes no arguments");
    return detail::start_task<detail::PoolTask<std::decay_t<Function>>>(
        xrtPoolGo, pool_, options, std::forward<Function>(function));
  }

  // Cancels all the pool's tasks and groups, and refuses new tasks. It never waits.
  void close() const noexcept {
    if (pool_) xrtPoolClose(pool_);
  }

  // How many threads it has; 0 for an empty handle.
  std::size_t threads() const noexcept { return xrtPoolThreads(pool_); }

  // Whether the handle has a pool.
  explicit operator bool() const noexcept { return pool_ != nullptr; }

  // Lends the C handle; takes over a C handle.
  xpool* native_handle() const noexcept { return pool_; }
  static Pool adopt(xpool* pool) noexcept {
    Pool owner = nullptr;
    owner.pool_ = pool;
    return owner;
  }

 private:
  xpool* pool_ = nullptr;
  int exceptions_at_start_ = std::uncaught_exceptions();
};

}  // namespace xrt

#endif  // XRT_CXX_POOL_H_
