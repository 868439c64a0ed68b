// Looks for cliffs. Each row's ratio is what a message costs at that size, over its cost at half
// the size.

#include <atomic>

#include "xrt/bench/bench.h"
#include "xrt/xrt.h"

namespace xrt_bench {
namespace {

using Body = std::function<void()>;

void* Call(void* body) {
  (*static_cast<Body*>(body))();
  return nullptr;
}

// Runs each body in a coroutine of one scheduler, to the end.
void AsCoroutines(std::vector<Body> bodies) {
  xcosched* sched = xrtCoSchedCreate();
  for (Body& body : bodies) xrtCoGo(sched, Call, &body, nullptr);
  xrtCoSchedRun(sched);
  xrtCoSchedDestroy(sched);
}

void Step(benchmark::State& state, const std::function<double(size_t)>& measure) {
  size_t size = state.range(0);
  Compare(
      state, "ns", [&] { return measure(size); }, "half_ns", [&] { return measure(size / 2); });
}

template <int64_t kFirst, int64_t kLast>
constexpr auto kDoubling =
    [](auto* rows) { rows->RangeMultiplier(2)->Range(kFirst, kLast)->Iterations(1); };

// ---- Flows.

enum Parties { kThreads, kMixed, kCoroutines };  // Mixed means threads to coroutines.

struct Flow {
  Parties parties = kThreads;
  size_t senders = 1, receivers = 1, capacity = 1024;
  size_t item_size = 0;  // 0 is for the calls that take a pointer.

  xwaitresult Send(xchannel* channel, char* item) const {
    bool awaits = parties == kCoroutines;
    if (!item_size) return (awaits ? xrtChannelSendAwait : xrtChannelSend)(channel, item);
    return awaits ? xrtChannelSendValueAwait(channel, item, XRT_DEADLINE_NEVER)
                  : xrtChannelSendValue(channel, item, XRT_DEADLINE_NEVER, nullptr);
  }

  xwaitresult Recv(xchannel* channel, char* item) const {
    bool awaits = parties != kThreads;
    void* out;
    if (!item_size) return (awaits ? xrtChannelRecvAwait : xrtChannelRecv)(channel, &out);
    return awaits ? xrtChannelRecvValueAwait(channel, item, XRT_DEADLINE_NEVER)
                  : xrtChannelRecvValue(channel, item, XRT_DEADLINE_NEVER, nullptr);
  }

  // For each message.
  double Time() const {
    size_t each = (capacity < 32 ? 128000 : 640000) / senders / (1 + item_size / 256);
    xchannel* channel = xrtChannelCreateSized(item_size ? item_size : sizeof(void*), capacity);
    std::atomic<size_t> sending = senders;
    std::vector<Body> threads, coroutines;
    std::fill_n(std::back_inserter(parties == kCoroutines ? coroutines : threads), senders, [&] {
      std::vector<char> item(item_size);
      for (size_t i = 0; i < each; i++) Send(channel, item.data());
      if (--sending == 0) xrtChannelClose(channel);
    });
    std::fill_n(std::back_inserter(parties == kThreads ? threads : coroutines), receivers, [&] {
      for (std::vector<char> item(item_size); Recv(channel, item.data()) == XWAIT_OK;) {
      }
    });
    threads.emplace_back([&] { AsCoroutines(coroutines); });
    double time = Nanoseconds([&] { Together(threads); });
    xrtChannelDestroy(channel);
    return time / static_cast<double>(each * senders);
  }
};

void Vary(benchmark::State& state, Flow flow, size_t Flow::*which) {
  Step(state, [&](size_t size) {
    flow.*which = size;
    return flow.Time();
  });
}

void Capacity(benchmark::State& state, Parties parties, size_t each_side) {
  Vary(state, {parties, each_side, each_side}, &Flow::capacity);
}
BENCHMARK_CAPTURE(Capacity, threads_1, kThreads, 1)->Apply(kDoubling<1, 4096>);
BENCHMARK_CAPTURE(Capacity, threads_8, kThreads, 8)->Apply(kDoubling<1, 4096>);
BENCHMARK_CAPTURE(Capacity, mixed_8, kMixed, 8)->Apply(kDoubling<1, 4096>);
BENCHMARK_CAPTURE(Capacity, coroutines_8, kCoroutines, 8)->Apply(kDoubling<1, 4096>);

void Senders(benchmark::State& state, Parties parties, size_t capacity) {
  Vary(state, {parties, 1, 2, capacity}, &Flow::senders);
}
BENCHMARK_CAPTURE(Senders, threads_0, kThreads, 0)->Apply(kDoubling<2, 64>);
BENCHMARK_CAPTURE(Senders, threads_16, kThreads, 16)->Apply(kDoubling<2, 64>);
BENCHMARK_CAPTURE(Senders, mixed_16, kMixed, 16)->Apply(kDoubling<2, 64>);
BENCHMARK_CAPTURE(Senders, coroutines_16, kCoroutines, 16)->Apply(kDoubling<2, 64>);

void Receivers(benchmark::State& state, Parties parties, size_t capacity) {
  Vary(state, {parties, 2, 1, capacity}, &Flow::receivers);
}
BENCHMARK_CAPTURE(Receivers, threads_0, kThreads, 0)->Apply(kDoubling<2, 64>);
BENCHMARK_CAPTURE(Receivers, threads_16, kThreads, 16)->Apply(kDoubling<2, 64>);
BENCHMARK_CAPTURE(Receivers, mixed_16, kMixed, 16)->Apply(kDoubling<2, 64>);
BENCHMARK_CAPTURE(Receivers, coroutines_16, kCoroutines, 16)->Apply(kDoubling<2, 64>);

void ItemSize(benchmark::State& state, Parties parties, size_t capacity) {
  Vary(state, {parties, 1, 1, capacity}, &Flow::item_size);
}
BENCHMARK_CAPTURE(ItemSize, threads_0, kThreads, 0)->Apply(kDoubling<2, 65536>);
BENCHMARK_CAPTURE(ItemSize, threads_4, kThreads, 4)->Apply(kDoubling<2, 65536>);
BENCHMARK_CAPTURE(ItemSize, threads_256, kThreads, 256)->Apply(kDoubling<2, 65536>);
BENCHMARK_CAPTURE(ItemSize, coroutines_256, kCoroutines, 256)->Apply(kDoubling<2, 65536>);

// ---- Spawning.

// For each coroutine, the first waves included. Those that suspend are all on their stacks at once.
double Waves(size_t wave, size_t stack_size, bool suspends) {
  constexpr size_t kCount = 1 << 20;
  Body member = [&] {
    if (suspends) xrtCoYield();
  };
  Body spawner = [&] {
    xcosched* sched = xrtCoSchedCurrent();
    xcoroargs args = {stack_size, nullptr, nullptr, {}};
    for (size_t spawned = 0; spawned < kCount; spawned += wave) {
      for (size_t i = 0; i < wave; i++) xrtCoGo(sched, Call, &member, &args);
      while (xrtCoSchedAlive(sched) > 1) xrtCoYield();
    }
  };
  return Nanoseconds([&] { AsCoroutines({spawner}); }) / kCount;
}

void WaveSize(benchmark::State& state, bool suspends) {
  Step(state, [&](size_t size) { return Waves(size, 0, suspends); });
}
BENCHMARK_CAPTURE(WaveSize, returning, false)->Apply(kDoubling<2, 65536>);
BENCHMARK_CAPTURE(WaveSize, suspending, true)->Apply(kDoubling<2, 65536>);

void StackSize(benchmark::State& state) {
  Step(state, [](size_t size) { return Waves(64, size, true); });
}
BENCHMARK(StackSize)->Apply(kDoubling<32 << 10, 1 << 30>);

}  // namespace
}  // namespace xrt_bench
