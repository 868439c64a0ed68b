// What all tests share. Linking it installs a counting allocator, and fails any case that leaks.

#ifndef XRT_TESTING_TESTING_H_
#define XRT_TESTING_TESTING_H_

#include <gtest/gtest.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "xrt/testing/system.h"
#include "xrt/wait/wait.h"

namespace xrt_testing {

constexpr int64_t kMillisecond = 1000000;
// A timeout that no test lives to see.
constexpr int64_t kHour = 3600000;

inline void* Item(uintptr_t number) { return reinterpret_cast<void*>(number); }
inline uintptr_t Number(void* item) { return reinterpret_cast<uintptr_t>(item); }
// What an output holds until it is written.
inline void* const kUntouched = Item(0xdead);

// Whether the last error is of `kind` and has a message. Clears it.
testing::AssertionResult FailedWith(xerrkind kind);

// Expects `call` to give `result` and set an error of `kind`.
#define EXPECT_FAILS(call, result, kind)        \
  do {                                          \
    xrtClearError();                            \
    EXPECT_EQ(call, result);                    \
    EXPECT_TRUE(xrt_testing::FailedWith(kind)); \
  } while (false)

inline bool Contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

// Returns once `condition` holds. If it never does, the test's own timeout reports that.
void WaitUntil(const std::function<bool()>& condition);

// Counts the calling thread's allocations from its construction on.
class Allocations {
 public:
  Allocations();
  size_t count() const;
  size_t bytes() const;

 private:
  size_t count_before_, bytes_before_;
};

// The blocks that all threads together have allocated and not freed.
int64_t LiveBlocks();

// A fixture for cases in which a thread of the library's may be the last to let go of something.
class LeavesNothingInTheEnd : public testing::Test {
 protected:
  void TearDown() override {
    WaitUntil([this] { return HasFailure() || LiveBlocks() == before_; });
  }

 private:
  int64_t before_ = LiveBlocks();
};

// While it lives, the calling thread's allocation number `nth`, counted from 0, fails.
class FailAllocation {
 public:
  explicit FailAllocation(int64_t nth = 0);
  ~FailAllocation();
  bool happened() const;
};

// The same for the allocations of all threads together, and for `count` of them in a row.
class FailAnyAllocation {
 public:
  explicit FailAnyAllocation(int64_t nth, int64_t count = 1);
  ~FailAnyAllocation();
  bool happened() const;
};

// A thread that is joined at the end of its scope.
class Thread {
 public:
  explicit Thread(std::function<void()> body);
  Thread(Thread&&) = default;
  ~Thread() { Join(); }
  void Join();
  pthread_t handle() { return thread_.native_handle(); }
  // Returns once the thread sleeps in the kernel.
  void WaitUntilAsleep() const;

 private:
  std::unique_ptr<std::atomic<int>> id_;
  std::thread thread_;
};

// Which form of a call to make: plain, For or Until.
struct Limit {
  enum { kNone, kFor, kUntil } form = kNone;
  int64_t value = 0;

  xdeadline Deadline() const {
    return form == kUntil ? value : xrtDeadlineAfter(form == kFor ? value : XRT_WAIT_FOREVER);
  }
};
inline Limit For(int64_t milliseconds) { return {Limit::kFor, milliseconds}; }
inline Limit Until(xdeadline deadline) { return {Limit::kUntil, deadline}; }

// Where calls are made: on a plain thread, unless a subclass adds a token or a coroutine.
class Context {
 public:
  virtual ~Context() = default;
  // Runs `body` to its end, on the calling thread. May be called by several threads at once.
  virtual void Run(const std::function<void()>& body) { body(); }
  // Cancels all that runs in this context, now or later.
  virtual void Cancel() { ADD_FAILURE() << "this context has no token"; }
};

template <typename T>
std::unique_ptr<Context> Make() {
  return std::make_unique<T>();
}

// Names a parameterized case after its parameter.
struct ByName {
  template <typename T>
  std::string operator()(const testing::TestParamInfo<T>& info) const {
    return info.param.name;
  }
};

// A fixture whose parameter is a spelling: a `name`, a `make_context`, and the calls.
template <typename Spelling>
class SpellingTest : public testing::TestWithParam<Spelling> {
 protected:
  void Run(const std::function<void()>& body) { context_->Run(body); }
  Thread Start(std::function<void()> body) {
    return Thread([this, body = std::move(body)] { Run(body); });
  }
  void Cancel() { context_->Cancel(); }
  // Starts afresh with a token that is not cancelled.
  void Renew() { context_ = this->GetParam().make_context(); }

 private:
  std::unique_ptr<Context> context_ = this->GetParam().make_context();
};

}  // namespace xrt_testing

#endif  // XRT_TESTING_TESTING_H_
