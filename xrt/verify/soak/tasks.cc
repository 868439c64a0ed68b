// A soak of pools and groups. Each round grows a random tree of tasks, some of which fail, sleep,
// offload, or run under a deadline or a limit, while another thread adds more and may close the
// pool. Most waits have no deadline, so a task or a wake-up that is lost hangs the round.

#include <unistd.h>

#include <random>

#include "xrt/testing/channel.h"
#include "xrt/testing/task.h"
#include "xrt/verify/soak/soak.h"
#include "xrt/xrt.h"

namespace xrt_testing {
namespace {

constexpr size_t kDepth = 4;

// Relaxed, so that they hide no race from ThreadSanitizer.
struct Counts {
  std::atomic<size_t> accepted, ran, failed, failures_seen, offloads, offloads_ended;
};

void Bump(std::atomic<size_t>& count) { count.fetch_add(1, std::memory_order_relaxed); }

xdeadline Soon(std::minstd_rand& random) {
  return xrtMonotonicNow() + int64_t(random() % 300) * 1000;
}

void Offload(Counts& counts, std::minstd_rand& random) {
  xabandonproc abandon = [](void* data, void*, bool) {
    static_cast<Counts*>(data)->offloads_ended++;
  };
  Bump(counts.offloads);
  if (xrtOffload(Return, &counts, nullptr, abandon, Soon(random), nullptr) == XWAIT_OK)
    Bump(counts.offloads_ended);
}

// With a helper that nothing cancels, so the exchange has to go through.
void Converse(Counts& counts) {
  Channel channel;
  Group helpers;
  if (!helpers.Go([&] { Bump(counts.ran), xrtChannelSend(channel, &counts); })) return;
  Bump(counts.accepted);
  void* item = nullptr;
  EXPECT_TRUE(xrtChannelRecv(channel, &item) == XWAIT_OK && item == &counts);
}

void* Grow(Counts& counts, uint32_t seed, size_t depth);

// The children write to this frame, which the group's end has to make safe.
void Branch(Counts& counts, std::minstd_rand& random, size_t depth) {
  Token own(xrtCoCancelToken(xrtCoCurrent()));
  Token timed(random() % 8 ? nullptr : xrtCancelChildUntil(own, Soon(random)));
  auto drop = [](void* error, void*) { Bump(static_cast<Counts*>(error)->failures_seen); };
  size_t limit = random() % 3 ? 0 : 1 + random() % 2;
  std::atomic<size_t> running = 0;
  std::vector<int> runs(random() % 6), accepted(runs.size());
  {
    Group group({timed, nullptr, limit, drop, nullptr, {}});
    for (size_t i = 0; i < runs.size(); i++) {
      accepted[i] = group.Go([&, i, seed = uint32_t(random())] {
        EXPECT_LT(running.fetch_add(1, std::memory_order_relaxed), limit ? limit : SIZE_MAX);
        runs[i]++;
        void* failure = Grow(counts, seed, depth - 1);
        running.fetch_sub(1, std::memory_order_relaxed);
        return failure;
      });
      if (accepted[i]) Bump(counts.accepted);
    }
    xchannelcase done = xrtGroupCaseDone(group);
    if (random() % 4 == 0) xrtChannelSelectAwaitUntil(&done, 1, Soon(random));
    void* error = nullptr;
    if (random() % 8) group.Wait(random() % 2 ? &error : nullptr);
    if (error) drop(error, nullptr);
  }
  EXPECT_EQ(runs, accepted);
}

void* Grow(Counts& counts, uint32_t seed, size_t depth) {
  std::minstd_rand random(seed ^ seed >> 9);
  Bump(counts.ran);
  size_t kind = random() % 32;
  if (kind == 0) Offload(counts, random);
  if (kind == 1) xrtCoSleepUntil(Soon(random));
  if (kind == 2 || kind == 3) Converse(counts);
  if (kind > 28) xrtCoYield();
  if (depth > 0) Branch(counts, random, depth);
  if (depth == kDepth || random() % 32) return nullptr;
  Bump(counts.failed);
  return &counts;
}

size_t PlayRound(uint64_t seed) {
  constexpr size_t kThreads[] = {1, 2, 8, 2, 3, 8, 2, 64};
  int64_t blocks = LiveBlocks();
  Counts counts = {};
  Pool pool(kThreads[seed % std::size(kThreads)]);
  auto plant = [&](uint32_t first_seed, bool closes) {
    std::minstd_rand random(first_seed);
    for (int i = 0; i < 6; i++) {
      if (pool.Go([&, own = uint32_t(random())] { Grow(counts, own, kDepth); }))
        Bump(counts.accepted);
      if (random() % 2) usleep(random() % 200);
    }
    if (closes) xrtPoolClose(pool);
  };
  Thread other([&] { plant(2 * seed + 1, seed % 3 == 0); });
  plant(2 * seed + 2, false);
  if (seed % 5 == 0) {
    std::unique_ptr<FILE, int (*)(FILE*)> nowhere(fopen("/dev/null", "w"), fclose);
    EXPECT_TRUE(xrtPoolDump(pool, nowhere.get()));
  }
  other.Join();
  pool.Finish();
  WaitUntil([&] { return counts.offloads_ended >= counts.offloads && LiveBlocks() == blocks; });
  EXPECT_EQ(counts.ran, counts.accepted) << "in round " << seed;
  EXPECT_EQ(counts.failures_seen, counts.failed) << "in round " << seed;
  EXPECT_EQ(counts.offloads_ended, counts.offloads) << "in round " << seed;
  return counts.ran;
}

TEST(Tasks, EachRunsOnceAndEachFailureIsSeenOnce) { Soak(PlayRound); }

}  // namespace
}  // namespace xrt_testing
