// Channels beside a plain queue: speed on a quiet, a crowded and a one-core machine, and CPU time
// and latency when messages are rare.

#include "xrt/bench/baseline.h"
#include "xrt/channel/batch.h"

namespace xrt_bench {
namespace {

// Nanoseconds for each message. No senders means ping-pong.
template <typename Queue>
double Flow(int64_t senders, int64_t receivers, size_t capacity) {
  int64_t count = capacity < 16 ? 9600 : capacity < 1024 ? 96000 : 640000;
  Queue queue(capacity), back(capacity);
  std::vector<std::function<void()>> parties(senders, [&] {
    for (int64_t i = 0; i < count / senders; i++) queue.Send(i);
  });
  parties.resize(senders + receivers, [&] {
    for (int64_t i = 0; i < count / receivers; i++)
      senders ? void(queue.Recv()) : back.Send(queue.Recv());
  });
  if (senders == 0) {
    parties.emplace_back([&] {
      for (int64_t i = 0; i < count; i++) queue.Send(i), back.Recv();
    });
  }
  return Nanoseconds([&] { Together(parties); }) / static_cast<double>(count);
}

void Throughput(benchmark::State& state) {
  Machine machine(state.range(0));
  auto with = [&](auto flow) {
    return [&, flow] { return flow(state.range(1), state.range(2), state.range(3)); };
  };
  Compare(state, "xrt_ns", with(Flow<Channel>), "mutex_ns", with(Flow<MutexQueue>));
}
BENCHMARK(Throughput)
    ->ArgNames({"setting", "senders", "receivers", "capacity"})
    ->Iterations(1)
    ->Apply([](auto* rows) {
      const int64_t workloads[][3] = {{0, 1, 0},  {1, 1, 0},    {1, 1, 1},
                                      {1, 1, 16}, {1, 1, 1024}, {4, 1, 1024},
                                      {4, 4, 0},  {4, 4, 1024}, {32, 32, 1024}};
      for (Setting setting : {kQuiet, kCrowded, kOneCore}) {
        for (const int64_t* each : workloads) rows->Args({setting, each[0], each[1], each[2]});
      }
    });

BENCHMARK_TEMPLATE(Latency, Channel)->Apply(kLatencyRows);

// The CPU time of waiting a second for nothing.
void Blocked(benchmark::State& state) {
  Channel channel(0);
  for (void* out; state.KeepRunning();) xrtChannelRecvFor(channel.get(), &out, 1000);
}
BENCHMARK(Blocked)->Iterations(1);

double Batches() {
  constexpr size_t kBatch = 64, kCount = 100000 * kBatch;
  Channel channel(1024);
  return Nanoseconds([&] {
           Together({[&] {
                       void* items[kBatch] = {};
                       for (size_t i = 0, done; i < kCount; i += done)
                         xrtChannelSendMany(channel.get(), items, kBatch, &done, XRT_DEADLINE_NEVER,
                                            nullptr);
                     },
                     [&] {
                       void* items[kBatch];
                       for (size_t i = 0, done; i < kCount; i += done)
                         xrtChannelRecvMany(channel.get(), items, kBatch, &done, XRT_DEADLINE_NEVER,
                                            nullptr);
                     }});
         }) /
         kCount;
}

void BatchesOf64(benchmark::State& state) {
  Compare(
      state, "single_ns", [] { return Flow<Channel>(1, 1, 1024); }, "batched_ns", Batches, 21);
}
BENCHMARK(BatchesOf64)->Iterations(1);

}  // namespace
}  // namespace xrt_bench
