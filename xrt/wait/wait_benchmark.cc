// The limits that nothing can beat, and the clock.

#include <atomic>

#include "xrt/bench/bench.h"

namespace xrt_bench {
namespace {

void UncontendedAtomic(benchmark::State& state) {
  std::atomic<int> word = 0;
  while (state.KeepRunning()) benchmark::DoNotOptimize(word.exchange(1));
}
BENCHMARK(UncontendedAtomic);

// Needs two cores.
void CacheLineRoundTrip(benchmark::State& state) {
  enum { kOurs, kTheirs, kDone };
  alignas(128) std::atomic<int> turn = kOurs;
  std::thread peer([&] {
    for (int seen; (seen = turn) != kDone;) {
      if (seen == kTheirs) turn = kOurs;
    }
  });
  while (state.KeepRunning()) {
    for (turn = kTheirs; turn != kOurs;) {
    }
  }
  turn = kDone;
  peer.join();
}
BENCHMARK(CacheLineRoundTrip)->UseRealTime();

void MonotonicNow(benchmark::State& state) {
  while (state.KeepRunning()) benchmark::DoNotOptimize(xrtMonotonicNow());
}
BENCHMARK(MonotonicNow);

}  // namespace
}  // namespace xrt_bench
