#include "xrt/bench/bench.h"
#include "xrt/event/event.h"

namespace xrt_bench {
namespace {

void PingPong(benchmark::State& state) {
  xevent *there = xrtEventCreate(false, false), *back = xrtEventCreate(false, false);
  std::thread peer([&, rounds = state.max_iterations]() mutable {
    while (rounds-- && xrtEventWait(there) == XWAIT_OK) xrtEventSet(back);
  });
  while (state.KeepRunning()) {
    xrtEventSet(there);
    xrtEventWait(back);
  }
  peer.join();
  xrtEventDestroy(there);
  xrtEventDestroy(back);
}
BENCHMARK(PingPong)->UseRealTime();

}  // namespace
}  // namespace xrt_bench
