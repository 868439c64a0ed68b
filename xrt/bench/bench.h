// What the benchmarks share. Their figures are ratios between two things measured in turn.

#ifndef XRT_BENCH_BENCH_H_
#define XRT_BENCH_BENCH_H_

#include <benchmark/benchmark.h>

#include <algorithm>
#include <functional>
#include <thread>
#include <vector>

#include "absl/time/time.h"
#include "xrt/wait/wait.h"

namespace xrt_bench {

inline double Nanoseconds(const std::function<void()>& work) {
  xdeadline start = xrtMonotonicNow();
  work();
  return static_cast<double>(xrtMonotonicNow() - start);
}

inline double CpuNanoseconds() {
  timespec used;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return absl::ToDoubleNanoseconds(absl::DurationFromTimespec(used));
}

inline double Percentile(std::vector<double> samples, double percent) {
  std::sort(samples.begin(), samples.end());
  return samples[static_cast<size_t>(static_cast<double>(samples.size() - 1) * percent / 100)];
}

// Runs the two in turn, and reports each one's median and the median of their ratios.
inline void Compare(benchmark::State& state, const char* name,
                    const std::function<double()>& measure, const char* other_name,
                    const std::function<double()>& measure_other, int rounds = 5) {
  std::vector<double> ours, theirs, ratios;
  while (state.KeepRunning()) {
    for (int i = 0; i < rounds; i++) {
      ours.push_back(measure());
      theirs.push_back(measure_other());
      ratios.push_back(ours.back() / theirs.back());
    }
  }
  state.counters[name] = Percentile(ours, 50);
  state.counters[other_name] = Percentile(theirs, 50);
  state.counters["ratio"] = Percentile(ratios, 50);
}

// How much longer a job of 10,000 takes than one of 1,000.
inline void Growth(benchmark::State& state, const std::function<double(size_t)>& measure,
                   int rounds = 15) {
  Compare(
      state, "ns_10000", [&] { return measure(10000); }, "ns_1000", [&] { return measure(1000); },
      rounds);
}

// Runs each body on a thread of its own, to the end.
inline void Together(const std::vector<std::function<void()>>& bodies) {
  std::vector<std::thread> threads(bodies.begin(), bodies.end());
  for (std::thread& thread : threads) thread.join();
}

}  // namespace xrt_bench

#endif  // XRT_BENCH_BENCH_H_
