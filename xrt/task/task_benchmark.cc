// What tasks cost, in the shapes that tools/compare does not have. Each Growth row does one job of
// the given size, so that callgrind can compare their instructions too.

#include <malloc.h>
#include <unistd.h>

#include "xrt/bench/bench.h"
#include "xrt/xrt.h"

namespace xrt_bench {
namespace {

void* Nothing(void* /*data*/) { return nullptr; }

// Runs `body` as a task of a new pool, and returns the time that it took.
double InPool(size_t threads, const std::function<void()>& body) {
  double time = 0;
  std::function<void()> timed = [&] { time = Nanoseconds(body); };
  xpool* pool = xrtPoolCreate(threads);
  xcoroproc call = [](void* data) -> void* {
    return (*static_cast<std::function<void()>*>(data))(), nullptr;
  };
  xrtPoolGo(pool, call, &timed, nullptr);
  xrtPoolDestroy(pool);
  return time;
}

void Together(size_t count, xcoroproc proc, void* data = nullptr, xgroupargs args = {}) {
  xgroup* group = xrtGroupCreate(&args);
  for (size_t i = 0; i < count; i++) xrtGroupGo(group, proc, data, nullptr);
  xrtGroupWait(group, nullptr);
  xrtGroupDestroy(group);
}

template <typename Job>
void Growth(benchmark::State& state, Job job) {
  size_t size = state.range(0);
  while (state.KeepRunning())
    state.counters["ns_each"] = InPool(1, [&] { job(size); }) / double(size);
}

void GrowthOfTasks(benchmark::State& state) {
  Growth(state, [](size_t size) { Together(size, Nothing); });
}

// All of them exist at once, with a task each.
void GrowthOfGroups(benchmark::State& state) {
  Growth(state, [](size_t size) {
    std::vector<xgroup*> groups(size);
    for (xgroup*& group : groups)
      xrtGroupGo(group = xrtGroupCreate(nullptr), Nothing, nullptr, nullptr);
    for (xgroup* group : groups) xrtGroupWait(group, nullptr), xrtGroupDestroy(group);
  });
}

// All of them exist at once, and are released oldest first, as a server's would be.
void GrowthOfDeadlines(benchmark::State& state) {
  Growth(state, [](size_t size) {
    std::vector<xcancel*> tokens(size);
    for (xcancel*& token : tokens) token = xrtCancelChildUntil(nullptr, xrtDeadlineAfter(600000));
    std::for_each(tokens.begin(), tokens.end(), xrtCancelDestroy);
  });
}

BENCHMARK(GrowthOfTasks)->Arg(10000)->Arg(100000)->Iterations(1);
BENCHMARK(GrowthOfGroups)->Arg(10000)->Arg(100000)->Iterations(1);
BENCHMARK(GrowthOfDeadlines)->Arg(10000)->Arg(100000)->Iterations(1);

void MemoryOfWaitingTasks(benchmark::State& state) {
  constexpr size_t kTasks = 1000000;
  while (state.KeepRunning()) {
    InPool(1, [&] {
      size_t before = mallinfo2().uordblks;
      for (size_t i = 0; i < kTasks; i++) xrtPoolGo(xrtPoolCurrent(), Nothing, nullptr, nullptr);
      state.counters["bytes_each"] = double(mallinfo2().uordblks - before) / kTasks;
    });
  }
}
BENCHMARK(MemoryOfWaitingTasks)->Iterations(1);

// The process's CPU time while it sleeps for a second, beside the same with no pool.
void IdlePool(benchmark::State& state) {
  auto sleep = [] {
    usleep(300000);
    double before = CpuNanoseconds();
    usleep(1000000);
    return CpuNanoseconds() - before;
  };
  auto with_pool = [&] {
    xpool* pool = xrtPoolCreate(64);
    Together(10000, Nothing, nullptr, {nullptr, pool, 0, nullptr, nullptr, {}});
    double used = sleep();
    xrtPoolDestroy(pool);
    return used;
  };
  Compare(state, "cpu_ns", with_pool, "without_pool", sleep, 1);
}
BENCHMARK(IdlePool)->Iterations(1);

// Each of these compares a pool of so many threads with a pool of one.
void AgainstOneThread(benchmark::State& state, size_t count,
                      const std::function<double(size_t)>& measure) {
  Compare(
      state, "ns", [&] { return measure(state.range(0)) / double(count); }, "one_thread",
      [&] { return measure(1) / double(count); });
}

void* Compute(void* rounds) {
  size_t x = 1;
  for (size_t i = reinterpret_cast<uintptr_t>(rounds); i > 0; i--)
    benchmark::DoNotOptimize(x = x * 31 + i);
  return nullptr;
}

void* Branch(void* leaves) {
  uintptr_t count = reinterpret_cast<uintptr_t>(leaves);
  if (count > 1) Together(10, Branch, reinterpret_cast<void*>(count / 10));
  return nullptr;
}

void Tree(benchmark::State& state) {
  AgainstOneThread(state, 1000000, [](size_t threads) {
    return InPool(threads, [] { Branch(reinterpret_cast<void*>(1000000)); });
  });
}
BENCHMARK(Tree)->ArgName("threads")->Arg(2)->Arg(8)->Arg(64)->Iterations(1);

void OneGroupOfEmptyTasks(benchmark::State& state) {
  AgainstOneThread(state, 200000, [](size_t threads) {
    return InPool(threads, [] { Together(200000, Nothing); });
  });
}
BENCHMARK(OneGroupOfEmptyTasks)->ArgName("threads")->Arg(2)->Arg(8)->Arg(64)->Iterations(1);

void EmptyTasksFromOutside(benchmark::State& state) {
  AgainstOneThread(state, 200000, [](size_t threads) {
    xpool* pool = xrtPoolCreate(threads);
    return Nanoseconds([=] {
      for (size_t i = 0; i < 200000; i++) xrtPoolGo(pool, Nothing, nullptr, nullptr);
      xrtPoolDestroy(pool);
    });
  });
}
BENCHMARK(EmptyTasksFromOutside)->ArgName("threads")->Arg(2)->Arg(8)->Arg(64)->Iterations(1);

// Rounds of eight tasks of some 10 microseconds, as in an engine's frame.
void ForkAndJoin(benchmark::State& state) {
  AgainstOneThread(state, 1000, [](size_t threads) {
    return InPool(threads, [] {
      for (int round = 0; round < 1000; round++)
        Together(8, Compute, reinterpret_cast<void*>(10000));
    });
  });
}
BENCHMARK(ForkAndJoin)->ArgName("threads")->Arg(2)->Arg(8)->Arg(64)->Iterations(1);

// As many long-lived tasks as threads, which wait for jobs of some 10 microseconds on one channel.
void WorkersOnAChannel(benchmark::State& state) {
  AgainstOneThread(state, 10000, [](size_t threads) {
    return InPool(threads, [=] {
      xchannel* jobs = xrtChannelCreate(64);
      xcoroproc work = [](void* channel) -> void* {
        for (void* job; xrtChannelRecv(static_cast<xchannel*>(channel), &job) == XWAIT_OK;)
          Compute(job);
        return nullptr;
      };
      xgroup* workers = xrtGroupCreate(nullptr);
      for (size_t i = 0; i < threads; i++) xrtGroupGo(workers, work, jobs, nullptr);
      xrtCoSleep(1);
      for (int i = 0; i < 10000; i++) xrtChannelSend(jobs, reinterpret_cast<void*>(10000));
      xrtChannelClose(jobs);
      xrtGroupDestroy(workers);
      xrtChannelDestroy(jobs);
    });
  });
}
BENCHMARK(WorkersOnAChannel)->ArgName("threads")->Arg(2)->Arg(8)->Arg(64)->Iterations(1);

// A task's offload of nothing, beside starting and joining a thread.
void Offload(benchmark::State& state) {
  constexpr int kCalls = 2000;
  auto offload = [] {
    for (int i = 0; i < kCalls; i++)
      benchmark::DoNotOptimize(
          xrtOffload(Nothing, nullptr, nullptr, nullptr, XRT_DEADLINE_NEVER, nullptr));
  };
  auto start_threads = [] {
    for (int i = 0; i < kCalls; i++) std::thread([] {}).join();
  };
  Compare(
      state, "ns", [&] { return InPool(1, offload) / kCalls; }, "new_thread",
      [&] { return Nanoseconds(start_threads) / kCalls; });
}
BENCHMARK(Offload)->Iterations(1);

}  // namespace
}  // namespace xrt_bench
