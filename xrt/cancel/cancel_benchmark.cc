#include "xrt/bench/bench.h"
#include "xrt/cancel/cancel.h"

namespace xrt_bench {
namespace {

// Makes, cancels and frees the children of one token, or a chain of descendants.
void GrowthOfATree(benchmark::State& state) {
  Growth(state, [deep = state.range(0)](size_t size) {
    std::vector<xcancel*> tokens(size + 1);
    return Nanoseconds([&] {
      tokens[0] = xrtCancelCreate();
      for (size_t i = 1; i <= size; i++) tokens[i] = xrtCancelChild(tokens[deep ? i - 1 : 0]);
      xrtCancelRequest(tokens[0]);
      std::for_each(tokens.begin(), tokens.end(), xrtCancelDestroy);
    });
  });
}
BENCHMARK(GrowthOfATree)->ArgName("deep")->DenseRange(0, 1)->Iterations(1);

}  // namespace
}  // namespace xrt_bench
