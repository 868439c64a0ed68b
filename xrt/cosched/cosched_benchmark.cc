
#include "xrt/bench/bench.h"
#include "xrt/cosched/channel.h"
#include "xrt/platform/internal/context.h"

namespace xrt_bench {
namespace {

// The limit that no scheduler can beat. One iteration is two switches.
void BareContextSwitch(benchmark::State& state) {
  alignas(16) static char stack[1 << 16];
  static void *ours, *theirs;
  theirs = xrt_context_make(
      stack, sizeof stack,
      [] {
        for (;;) xrt_context_switch(&theirs, ours);
      },
      xrt_float_controls_get());
  while (state.KeepRunning()) xrt_context_switch(&ours, theirs);
}
BENCHMARK(BareContextSwitch);

// One iteration is two switches.
void Yield(benchmark::State& state) {
  xcosched* sched = xrtCoSchedCreate();
  auto measure = [](void* data) -> void* {
    while (static_cast<benchmark::State*>(data)->KeepRunning()) xrtCoYield();
    xrtCoSchedClose(xrtCoSchedCurrent());
    return nullptr;
  };
  auto answer = [](void* data) {
    while (xrtCoYield() == XWAIT_OK) {
    }
    return data;
  };
  xrtCoGo(sched, measure, &state, nullptr);
  xrtCoGo(sched, answer, nullptr, nullptr);
  xrtCoSchedRun(sched);
  xrtCoSchedDestroy(sched);
}
BENCHMARK(Yield);

// The CPU time of a second with nothing to do.
void Idle(benchmark::State& state) {
  xcosched* sched = xrtCoSchedCreate();
  while (state.KeepRunning()) xrtCoSchedPollFor(sched, 1000);
  xrtCoSchedDestroy(sched);
}
BENCHMARK(Idle)->Iterations(1);

// Coroutines that each make one wait and then park, so that their own end is not measured.
class Crowd {
 public:
  Crowd(size_t size, std::function<void()> wait) : wait_(std::move(wait)) {
    auto body = [](void* data) -> void* {
      xrtCoYield();
      static_cast<Crowd*>(data)->wait_();
      xrtCoShield(true);
      xrtCoPark();
      return nullptr;
    };
    xcoroargs args = {0, token, nullptr, {}};
    while (size--) members_.push_back(xrtCoSpawn(sched_, body, this, &args));
    for (size_t i = 0; i < members_.size(); i++) xrtCoSchedStep(sched_);
  }
  ~Crowd() {
    std::for_each(members_.begin(), members_.end(), xrtCoWake);
    xrtCoSchedRun(sched_);
    xrtCoSchedDestroy(sched_);
    xrtCancelDestroy(token);
  }
  void Settle() {
    while (xrtCoSchedStep(sched_) == XWAIT_OK) {
    }
  }

  xcancel* const token = xrtCancelCreate();

 private:
  std::function<void()> wait_;
  xcosched* sched_ = xrtCoSchedCreate();
  std::vector<xcoro*> members_;
};

// Releasing the receivers of one channel and letting them all run, with or without a sender that
// keeps trying while their lost nodes are still queued.
void GrowthOfWaiters(benchmark::State& state) {
  Growth(state, [&](size_t size) {
    xchannel* channel = xrtChannelCreate(0);
    Crowd crowd(size, [&] {
      for (void* out; xrtChannelRecvAwait(channel, &out) == XWAIT_OK && !xrtCoStopping();) {
      }
    });
    crowd.Settle();
    double time = Nanoseconds([&] {
      state.range(0) ? void(xrtCancelRequest(crowd.token)) : xrtChannelClose(channel);
      for (size_t i = 0; state.range(1) && i < size; i++) xrtChannelTrySend(channel, nullptr);
      crowd.Settle();
    });
    xrtChannelDestroy(channel);
    return time;
  });
}
BENCHMARK(GrowthOfWaiters)
    ->ArgNames({"cancel", "sending"})
    ->Args({0, 0})
    ->Args({1, 0})
    ->Args({1, 1})
    ->Iterations(1);

// Each coroutine joins the one before it, and is being joined already, so it has to look for a
// cycle.
void GrowthOfAJoinChain(benchmark::State& state) {
  Growth(state, [](size_t size) {
    xcosched* sched = xrtCoSchedCreate();
    auto join = [](void* target) -> void* {
      xrtCoYield();
      *static_cast<xcoro**>(target) ? xrtCoJoin(*static_cast<xcoro**>(target)) : xrtCoPark();
      return nullptr;
    };
    std::vector<xcoro*> chain(size + 1);
    for (size_t i = 1; i <= size; i++) {
      xrtCoGo(sched, join, &chain[i], nullptr);
      chain[i] = xrtCoSpawn(sched, join, &chain[i - 1], nullptr);
    }
    for (size_t i = 0; i < 2 * size; i++) xrtCoSchedStep(sched);
    double time = Nanoseconds([&] {
      while (xrtCoSchedStep(sched) == XWAIT_OK) {
      }
    });
    xrtCoWake(chain[1]);
    xrtCoSchedRun(sched);
    xrtCoSchedDestroy(sched);
    return time;
  });
}
BENCHMARK(GrowthOfAJoinChain)->Iterations(1);

// Starting timers in no order, and stopping them.
void GrowthOfSleepers(benchmark::State& state) {
  Growth(state, [](size_t size) {
    int64_t next = 0;
    Crowd crowd(size, [&] { xrtCoSleep(3600000 + (next += 7919) % 10007); });
    return Nanoseconds([&] {
      crowd.Settle();
      xrtCancelRequest(crowd.token);
      crowd.Settle();
    });
  });
}
BENCHMARK(GrowthOfSleepers)->Iterations(1);

}  // namespace
}  // namespace xrt_bench
