#include <random>

#include "xrt/bench/baseline.h"
#include "xrt/cancel/case.h"
#include "xrt/select/select.h"

namespace xrt_bench {
namespace {

// Cases that are all idle, in no order of address.
class IdleCases {
 public:
  explicit IdleCases(size_t count) : channels_(count) {
    for (xchannel& channel : channels_) {
      xrtChannelInit(&channel, 0);
      cases.push_back(xrtChannelCaseRecv(&channel, &out_));
    }
    std::shuffle(cases.begin(), cases.end(), std::mt19937(1));
  }
  ~IdleCases() {
    for (xchannel& channel : channels_) xrtChannelUnit(&channel);
  }

  std::vector<xchannelcase> cases;

 private:
  std::vector<xchannel> channels_;
  void* out_ = nullptr;
};

void OneReadyCase(benchmark::State& state) {
  IdleCases set(state.range(0));
  xrtChannelClose(set.cases[0].Channel);
  while (state.KeepRunning()) xrtChannelSelect(set.cases.data(), set.cases.size());
}
BENCHMARK(OneReadyCase)->Arg(2)->Arg(8)->Arg(64);

// The usual loop: a channel that is ready, beside a tick and a shutdown that are not.
void BesideATickAndAShutdown(benchmark::State& state) {
  IdleCases set(1);
  xrtChannelClose(set.cases[0].Channel);
  xcancel* stop = xrtCancelCreate();
  xchannelcase cases[] = {set.cases[0], xrtChannelCaseCancel(stop),
                          xrtChannelCaseDeadline(xrtDeadlineAfter(3600000))};
  while (state.KeepRunning()) xrtChannelSelect(cases, state.range(0));
  xrtCancelDestroy(stop);
}
BENCHMARK(BesideATickAndAShutdown)->ArgName("cases")->DenseRange(1, 3);

// A channel whose receiver selects between it and an idle one.
class SelectedChannel : public Channel {
 public:
  using Channel::Channel;
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the workloads are templates.
  int64_t Recv() {
    void* item = nullptr;
    xchannelcase cases[] = {xrtChannelCaseRecv(get(), &item),
                            xrtChannelCaseRecv(idle_.get(), &item)};
    xrtChannelSelect(cases, std::size(cases));
    return reinterpret_cast<int64_t>(item);
  }

 private:
  Channel idle_{1};
};
BENCHMARK_TEMPLATE(Latency, SelectedChannel)->Apply(kLatencyRows);

void GrowthOfATry(benchmark::State& state) {
  Growth(state, [](size_t size) {
    IdleCases set(size);
    return Nanoseconds([&] { xrtChannelSelectTry(set.cases.data(), size); });
  });
}
BENCHMARK(GrowthOfATry)->Iterations(1);

// The CPU time of registering on every channel, sleeping and timing out.
void GrowthOfBlocking(benchmark::State& state) {
  Growth(state, [](size_t size) {
    IdleCases set(size);
    double before = CpuNanoseconds();
    xrtChannelSelectFor(set.cases.data(), size, 10);
    return CpuNanoseconds() - before;
  });
}
BENCHMARK(GrowthOfBlocking)->Iterations(1);

}  // namespace
}  // namespace xrt_bench
