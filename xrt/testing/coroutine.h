#ifndef XRT_TESTING_COROUTINE_H_
#define XRT_TESTING_COROUTINE_H_

#include "xrt/cosched/cosched.h"
#include "xrt/testing/testing.h"
#include "xrt/testing/token.h"

namespace xrt_testing {

inline void* Return(void* data) { return data; }

// Owns a scheduler, and spawns lambdas on it.
class Scheduler {
 public:
  explicit Scheduler(xcosched* sched = xrtCoSchedCreate()) : sched_(sched) {}
  Scheduler(const Scheduler&) = delete;
  ~Scheduler() { EXPECT_TRUE(xrtCoSchedDestroy(sched_)); }
  operator xcosched*() const { return sched_; }

  xcoro* Spawn(std::function<void()> body, xcoroargs args = {}) {
    auto* copy = new std::function<void()>(std::move(body));
    xcoro* coroutine = xrtCoSpawn(sched_, Call, copy, &args);
    EXPECT_NE(coroutine, nullptr) << xrtErrorMessage(xrtGetError());
    return coroutine;
  }

  bool Post(std::function<void()> body) {
    auto* copy = new std::function<void()>(std::move(body));
    bool posted = xrtCoSchedPost(
        sched_, [](xcosched*, void* data) { Call(data); }, copy);
    if (!posted) delete copy;
    return posted;
  }

  void Run() { EXPECT_TRUE(xrtCoSchedRun(sched_)) << xrtErrorMessage(xrtGetError()); }

  // Runs until nothing is ready.
  void Settle() {
    while (xrtCoSchedStep(sched_) == XWAIT_OK) {
    }
  }

 private:
  static void* Call(void* data) {
    (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()>*>(data)))();
    return nullptr;
  }

  xcosched* sched_;
};

inline xcoroargs ChildOf(xcancel* token) { return {0, token, nullptr, {}}; }
inline xcoroargs WithStack(size_t size) { return {size, nullptr, nullptr, {}}; }
inline xcoroargs Named(const char* name) { return {0, nullptr, name, {}}; }

// A coroutine with a scheduler to itself.
class CoroutineContext : public TokenContext {
 public:
  void Run(const std::function<void()>& body) override {
    Scheduler sched;
    sched.Spawn(body, ChildOf(token()));
    sched.Run();
  }
};

// The parameter of a SpellingTest of calls that have one spelling for threads and coroutines.
struct Where {
  const char* name;
  std::unique_ptr<Context> (*make_context)();
};

inline void PrintTo(const Where& where, std::ostream* out) { *out << where.name; }

inline const Where kBothPlaces[] = {{"Thread", Make<Context>},
                                    {"Coroutine", Make<CoroutineContext>}};

}  // namespace xrt_testing

#endif  // XRT_TESTING_COROUTINE_H_
