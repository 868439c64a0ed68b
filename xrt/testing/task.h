#ifndef XRT_TESTING_TASK_H_
#define XRT_TESTING_TASK_H_

#include "xrt/task/task.h"
#include "xrt/testing/coroutine.h"

namespace xrt_testing {

// Makes a lambda into a task's function and data. It may return a failure, or nothing.
template <typename Go, typename Place, typename Body>
bool GoWith(Go go, Place* place, Body body, const xcoroargs& args) {
  auto call = [](void* data) -> void* {
    std::unique_ptr<Body> own(static_cast<Body*>(data));
    if constexpr (std::is_void_v<std::invoke_result_t<Body>>) {
      (*own)();
      return nullptr;
    } else {
      return (*own)();
    }
  };
  auto* copy = new Body(std::move(body));
  bool is_accepted = go(place, call, copy, &args);
  if (!is_accepted) delete copy;
  return is_accepted;
}

// Owns a pool.
class Pool {
 public:
  explicit Pool(size_t threads) : pool_(xrtPoolCreate(threads)) { EXPECT_NE(pool_, nullptr); }
  Pool(const Pool&) = delete;
  ~Pool() { Finish(); }
  operator xpool*() const { return pool_; }

  template <typename Body>
  bool Go(Body body, xcoroargs args = {}) {
    return GoWith(xrtPoolGo, pool_, std::move(body), args);
  }

  // Waits for all its tasks.
  void Finish() {
    EXPECT_TRUE(xrtPoolDestroy(pool_)) << xrtErrorMessage(xrtGetError());
    pool_ = nullptr;
  }

 private:
  xpool* pool_;
};

inline xgroupargs In(xpool* pool, size_t limit = 0, xcancel* parent = nullptr) {
  return {parent, pool, limit, nullptr, nullptr, {}};
}

// Owns a group.
class Group {
 public:
  explicit Group(xgroupargs args = {}) : group_(xrtGroupCreate(&args)) {
    EXPECT_NE(group_, nullptr);
  }
  Group(const Group&) = delete;
  ~Group() { EXPECT_TRUE(xrtGroupDestroy(group_)); }
  operator xgroup*() const { return group_; }
  xcancel* token() const { return xrtGroupToken(group_); }

  template <typename Body>
  bool Go(Body body, xcoroargs args = {}) {
    return GoWith(xrtGroupGo, group_, std::move(body), args);
  }

  xwaitresult Wait(void** error = nullptr) { return xrtGroupWait(group_, error); }

 private:
  xgroup* group_;
};

// Holds up the thread of whoever waits, as a long computation would, until it is opened.
class Gate {
 public:
  void Wait() {
    waiters_++;
    WaitUntil([this] { return is_open_.load(); });
  }
  void AwaitWaiters(int count) const {
    WaitUntil([=] { return waiters_ >= count; });
  }
  int waiters() const { return waiters_; }
  void Open() { is_open_ = true; }

 private:
  std::atomic<bool> is_open_ = false;
  std::atomic<int> waiters_ = 0;
};

// Ends only by the coroutine's cancellation.
inline void ParkUntilCancelled() { EXPECT_EQ(xrtCoPark(), XWAIT_CANCELLED); }

}  // namespace xrt_testing

#endif  // XRT_TESTING_TASK_H_
