// The cost of one delivery, by the number of subscribers. Each run makes the same number of them,
// so that callgrind can compare their instructions too.

#include "xrt/bench/bench.h"
#include "xrt/cosched/channel.h"
#include "xrt/topic/topic.h"

namespace xrt_bench {
namespace {

constexpr size_t kDeliveries = 2000000, kCapacity = 64;

// Nanoseconds for each delivery and its receiving: a coroutine for each subscriber runs after every
// `burst` values. With 0 nobody receives: the channels are full, and each delivery evicts.
double Deliver(size_t subscribers, size_t burst) {
  struct Job {
    xtopic* topic;
    size_t values, burst;
    double time;
  } job = {xrtTopicCreate(sizeof(void*), false), kDeliveries / subscribers, burst, 0};
  auto listen = [](void* channel) -> void* {
    for (void* item; xrtChannelRecvAwait(static_cast<xchannel*>(channel), &item) == XWAIT_OK;) {
    }
    return nullptr;
  };
  auto publish = [](void* data) -> void* {
    Job* self = static_cast<Job*>(data);
    self->time = Nanoseconds([=] {
      for (size_t value = 1; value <= self->values; value++) {
        xrtTopicPublish(self->topic, &value);
        if (self->burst && value % self->burst == 0) xrtCoYield();
      }
    });
    xrtTopicDestroy(self->topic);
    return nullptr;
  };
  xcosched* sched = xrtCoSchedCreate();
  std::vector<xchannel*> channels(subscribers);
  for (xchannel*& channel : channels) {
    channel = xrtTopicSubscribe(job.topic, kCapacity, XTOPIC_EVICT);
    if (burst) xrtCoGo(sched, listen, channel, nullptr);
    for (size_t i = 0; !burst && i < kCapacity; i++) xrtChannelSend(channel, nullptr);
  }
  xrtCoGo(sched, publish, &job, nullptr);
  xrtCoSchedRun(sched);
  xrtCoSchedDestroy(sched);
  for (xchannel* channel : channels) xrtChannelDestroy(channel);
  return job.time / kDeliveries;
}

void Delivery(benchmark::State& state) {
  std::thread([] {}).join();  // A process with one thread would skip its atomic updates.
  while (state.KeepRunning()) state.counters["ns"] = Deliver(state.range(0), state.range(1));
}
BENCHMARK(Delivery)
    ->ArgNames({"subscribers", "burst"})
    ->ArgsProduct({{100, 1000, 10000}, {1, 20, 0}})
    ->Iterations(1);

}  // namespace
}  // namespace xrt_bench
