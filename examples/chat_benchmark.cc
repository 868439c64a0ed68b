#include <sys/resource.h>

#include "absl/strings/str_cat.h"
#include "examples/chat_server.h"
#include "xrt/bench/bench.h"

namespace xrt_bench {
namespace {

// Clients take turns to say ten lines, and every client has to hear them all.
void Broadcast(benchmark::State& state) {
  rlimit files;
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  xrt_testing::ChatServer server;
  std::vector<int> clients(state.range(0));
  for (int& client : clients) client = server.Join();
  int64_t turn = 0, heard = 0;
  while (state.KeepRunning()) {
    std::string text;
    for (int line = 0; line < 10; line++)
      absl::StrAppend(&text, "turn ", turn, ", line ", line, "\n");
    xrt_testing::Say(clients[turn++ * 97 % clients.size()], text);
    for (int client : clients) heard += xrt_testing::Hear(client, text.size()) == text ? 10 : 0;
  }
  int64_t lost = turn * 10 * state.range(0) - heard;
  if (server.Stop().status != 0 || lost)
    state.SkipWithError("lines were lost, or the server failed");
  std::for_each(clients.begin(), clients.end(), close);
  state.counters["lost"] = static_cast<double>(lost);
  state.SetItemsProcessed(heard);
}
BENCHMARK(Broadcast)->Arg(5000)->Iterations(20)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace xrt_bench
