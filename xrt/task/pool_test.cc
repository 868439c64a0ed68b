#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <map>
#include <mutex>

#include "xrt/testing/channel.h"
#include "xrt/testing/dump.h"
#include "xrt/testing/task.h"
#include "xrt/xrt.h"

namespace xrt_testing {
namespace {

static_assert(XRT_FEATURE_TASK && XRT_FEATURE_TASK_POOL && XRT_FEATURE_TASK_DUMP);

// Its parameter is the number of threads.
class AnyPool : public testing::TestWithParam<size_t> {
 protected:
  Pool pool = Pool(GetParam());
};

INSTANTIATE_TEST_SUITE_P(Threads, AnyPool, testing::Values(1, 2, 8, 64),
                         testing::PrintToStringParamName());

TEST_P(AnyPool, RunsEachTaskOnceFromAnyThreadAndFromTasks) {
  EXPECT_EQ(xrtPoolThreads(pool), GetParam());
  std::vector<int> runs(3000);
  auto submit = [&](size_t first) {
    for (size_t i = first; i < first + 1000; i += 2) {
      EXPECT_TRUE(pool.Go([&, i] {
        EXPECT_EQ(xrtPoolCurrent(), pool);
        runs[i]++;
        EXPECT_TRUE(pool.Go([&, i] { runs[i + 1]++; }));
      }));
    }
  };
  {
    Thread other([&] { submit(0); });
    pool.Go([&] { submit(1000); });
    submit(2000);
  }
  pool.Finish();
  EXPECT_EQ(runs, std::vector<int>(3000, 1));
  EXPECT_EQ(xrtPoolCurrent(), nullptr);
}

size_t CountLeaves(size_t size) {
  if (size == 1) return 1;
  size_t leaves[4] = {};
  Group group;
  for (size_t& each : leaves) group.Go([&each, size] { each = CountLeaves(size / 4); });
  EXPECT_EQ(group.Wait(), XWAIT_OK);
  return leaves[0] + leaves[1] + leaves[2] + leaves[3];
}

TEST_P(AnyPool, RunsATreeOfGroups) {
  pool.Go([] { EXPECT_EQ(CountLeaves(4096), 4096U); });
}

TEST_P(AnyPool, IdleThreadsTakeTasksUntilAllAreBusy) {
  Gate gate;
  pool.Go([&] {
    for (size_t i = 1; i < GetParam(); i++) pool.Go([&] { gate.Wait(); });
    gate.Wait();
  });
  gate.AwaitWaiters(GetParam());
  gate.Open();
  pool.Finish();
}

TEST_P(AnyPool, AStartedTaskNeverChangesThread) {
  Channel channel;
  for (int i = 0; i < 100; i++) {
    pool.Go([&, i] {
      int thread = ThreadId();
      for (void* item = nullptr; Number(item) < 10; item = Item(Number(item) + 1)) {
        EXPECT_EQ(i % 2 ? xrtChannelSend(channel, item)
                        : xrtChannelRecvValue(channel, nullptr, -1, nullptr),
                  XWAIT_OK);
        xrtCoYield();
        ASSERT_EQ(ThreadId(), thread);
      }
    });
  }
  pool.Finish();
}

TEST_P(AnyPool, ClosingCancelsEveryTaskAndRefusesNewOnes) {
  std::atomic<int> started = 0, ended = 0;
  for (int i = 0; i < 200; i++) {
    pool.Go([&] {
      started++;
      ParkUntilCancelled();
      EXPECT_FAILS(pool.Go([] {}), false, XERR_CLOSED);
      ended++;
    });
  }
  WaitUntil([&] { return started > 0; });
  EXPECT_TRUE(xrtPoolClose(pool) && xrtPoolClose(pool));
  EXPECT_FAILS(pool.Go([] {}), false, XERR_CLOSED);
  pool.Finish();
  EXPECT_EQ(ended, 200);
}

// How many tasks each thread has.
class Census {
 public:
  void Add() {
    std::lock_guard<std::mutex> hold(mutex_);
    counts_[ThreadId()]++;
    total_++;
  }
  size_t total() const { return total_; }
  size_t most() const {
    auto by_count = [](auto a, auto b) { return a.second < b.second; };
    return std::max_element(counts_.begin(), counts_.end(), by_count)->second;
  }

 private:
  std::mutex mutex_;
  std::map<int, size_t> counts_;
  std::atomic<size_t> total_ = 0;
};

TEST(Pool, LongLivedTasksAreSpreadHoweverTheyAreStarted) {
  enum { kAtOnce, kOneAtATime, kEachByTheLast, kFromOutside };
  for (size_t threads : {2, 8}) {
    for (int how : {kAtOnce, kOneAtATime, kEachByTheLast, kFromOutside}) {
      Pool pool(threads);
      Census census;
      size_t count = 50 * threads;
      xsemaphore started = {};
      std::function<void()> task = [&] {
        census.Add();
        xrtSemaphoreRelease(&started, 1);
        if (how == kEachByTheLast && census.total() < count) pool.Go(task);
        ParkUntilCancelled();
      };
      auto start_all = [&] {
        for (size_t i = 0; i < (how == kEachByTheLast ? 1 : count); i++) {
          pool.Go(task);
          if (how != kAtOnce) std::ignore = xrtSemaphoreAcquire(&started, 1, -1, nullptr);
        }
      };
      how == kFromOutside ? start_all() : (void)pool.Go(start_all);
      WaitUntil([&] { return census.total() == count; });
      xrtPoolClose(pool);
      pool.Finish();
      EXPECT_LE(census.most(), 75U) << threads << " threads, way " << how;
    }
  }
}

TEST(Pool, TasksAreNotKeptForAThreadThatNeverComesBack) {
  for (bool is_other_busy : {false, true}) {
    Pool pool(2);
    Gate gate;
    std::atomic<int> started = 0;
    pool.Go([&] { gate.Wait(); });
    gate.AwaitWaiters(1);
    pool.Go([&] {
      for (int i = 0; i < 100; i++) pool.Go([&] { started++, ParkUntilCancelled(); });
      while (is_other_busy && started < 100) xrtCoYield();
    });
    WaitUntil([&] { return started == 100; });
    gate.Open();
    EXPECT_TRUE(xrtPoolClose(pool));
    pool.Finish();
  }
}

TEST(Pool, ATaskStartsAlthoughEveryThreadIsBusyWithPlainCoroutines) {
  Pool pool(2);
  Gate one_on_each;
  std::atomic<int> busy = 0;
  xcoroproc spin = [](void* data) {
    while (xrtCoYield() == XWAIT_OK) {
    }
    return data;
  };
  for (int i = 0; i < 2; i++) {
    pool.Go([&] {
      one_on_each.Wait();
      for (int helper = 0; helper < 5; helper++)
        xrtCoGo(xrtCoSchedCurrent(), spin, nullptr, nullptr);
      busy++;
      spin(nullptr);
    });
  }
  one_on_each.AwaitWaiters(2);
  one_on_each.Open();
  WaitUntil([&] { return busy == 2; });
  EXPECT_TRUE(pool.Go([&] { xrtPoolClose(xrtPoolCurrent()); }));
  pool.Finish();
}

TEST(Pool, NeitherAnOldTaskNorAReadyCoroutineStarves) {
  Pool pool(1);
  int old_tasks = 0, yields = 0;
  std::function<void()> renew = [&] {
    if (old_tasks < 100 || yields < 100) pool.Go(renew);
  };
  pool.Go([&] {
    for (int i = 0; i < 100; i++) pool.Go([&] { old_tasks++, xrtCoSleep(1); });
    pool.Go(renew);
    for (; yields < 100 || old_tasks < 100; yields++) xrtCoYield();
  });
  pool.Finish();
  EXPECT_EQ(old_tasks, 100);
}

TEST(Pool, ATreeNeedsFewStacksAndAWaitingTaskLittleMemory) {
  Pool pool(1);
  size_t most_alive = 0;
  std::function<void(size_t)> branch = [&](size_t depth) {
    most_alive = std::max(most_alive, xrtCoSchedAlive(xrtCoSchedCurrent()));
    if (depth == 0) return;
    Group group;
    for (int i = 0; i < 8; i++) group.Go([&, depth] { branch(depth - 1); });
    group.Wait();
  };
  pool.Go([&] {
    branch(5);
    Allocations made;
    for (int i = 0; i < 10000; i++) xrtPoolGo(pool, Return, nullptr, nullptr);
    EXPECT_LE(made.bytes(), 10000U * (128 - 32)) << "with room for the allocator's own";
    EXPECT_EQ(xrtCoSchedAlive(xrtCoSchedCurrent()), 1U);
  });
  pool.Finish();
  EXPECT_LT(most_alive, 200U) << "of 4,681 that wait for others";
}

TEST(Pool, ATaskHasItsArgumentsAndRunsEvenIfCancelled) {
  Pool pool(1);
  Gate gate;
  pool.Go([&] {
    fesetround(FE_UPWARD);
    gate.Wait();
  });
  gate.AwaitWaiters(1);
  bool has_run = false;
  {
    Token parent;
    pool.Go(
        [&] {
          volatile char frame[600 << 10];
          frame[0] = 1;
          has_run = frame[0];
          EXPECT_EQ(xrtCancelCause(Token(xrtCoCancelToken(xrtCoCurrent()))), Item(1));
          EXPECT_EQ(fegetround(), FE_TONEAREST);
        },
        {1 << 20, parent, nullptr, {}});
    pool.Go([] { EXPECT_TRUE(!xrtCoStopping() && fegetround() == FE_TONEAREST); });
    xrtCancelRequestCause(parent, Item(1));
  }
  gate.Open();
  pool.Finish();
  EXPECT_TRUE(has_run);
}

TEST(Pool, ADeadlineCancelsATokenWhileEveryThreadIsBusy) {
  int64_t before = LiveBlocks();
  {
    Pool pool(1);
    pool.Go([] {
      Token token(xrtCancelChildUntil(nullptr, xrtDeadlineAfter(2)));
      WaitUntil([&] { return xrtCancelRequested(token); });
      EXPECT_EQ(xrtCancelCause(token), XRT_CAUSE_DEADLINE);
    });
  }
  WaitUntil([&] { return LiveBlocks() == before; });
}

TEST(Pool, DestroyWaitsForCoroutinesWithoutCancellingOrBlockingItsCaller) {
  Scheduler sched;
  Channel channel;
  xpool* pool = xrtPoolCreate(2);
  xcoroproc receive = [](void* from) {
    void* item;
    EXPECT_EQ(xrtChannelRecvAwait(static_cast<xchannel*>(from), &item), XWAIT_OK);
    return item;
  };
  GoWith(xrtPoolGo, pool, [&] { xrtCoGo(xrtCoSchedCurrent(), receive, channel, nullptr); }, {});
  xrtCoCancel(sched.Spawn([&] { EXPECT_TRUE(xrtPoolDestroy(pool)); }));
  sched.Spawn([&] { EXPECT_EQ(xrtChannelSendAwait(channel, nullptr), XWAIT_OK); });
  sched.Run();
}

TEST(Pool, RefusesWhatCouldNotWork) {
  EXPECT_FAILS(xrtPoolCreate(4097), nullptr, XERR_RANGE);
  EXPECT_FAILS(xrtPoolGo(nullptr, Return, nullptr, nullptr), false, XERR_ARGUMENT);
  EXPECT_FAILS(xrtPoolClose(nullptr), false, XERR_ARGUMENT);
  EXPECT_FAILS(xrtPoolThreads(nullptr), 0U, XERR_ARGUMENT);
  EXPECT_FAILS(xrtPoolDump(nullptr, stdout), false, XERR_ARGUMENT);
  EXPECT_TRUE(xrtPoolDestroy(nullptr));
  Pool pool(1);
  EXPECT_FAILS(xrtPoolGo(pool, nullptr, nullptr, nullptr), false, XERR_ARGUMENT);
  EXPECT_FAILS(pool.Go([] {}, {0, nullptr, nullptr, {Item(1)}}), false, XERR_ARGUMENT);
  EXPECT_FAILS(pool.Go([] {}, WithStack(SIZE_MAX)), false, XERR_RANGE);
  pool.Go([&] {
    xcosched* sched = xrtCoSchedCurrent();
    EXPECT_FAILS(xrtPoolDestroy(pool), false, XERR_STATE);
    EXPECT_FAILS(xrtCoSchedClose(sched), false, XERR_STATE);
    EXPECT_FAILS(xrtCoSchedDestroy(sched), false, XERR_STATE);
    EXPECT_FAILS(xrtCoSchedSetCooperative(sched, false), false, XERR_STATE);
    EXPECT_TRUE(xrtCoSchedSetCooperative(sched, true));
  });
}

#ifndef _WIN32
TEST(Pool, ByDefaultItFollowsItsCreatorsAffinityAndSignalMask) {
  EXPECT_LE(xrtPoolThreads(Pool(0)), std::thread::hardware_concurrency());
  Thread([] {
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR1);
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    Pool(1).Go([&] {
      pthread_sigmask(SIG_BLOCK, nullptr, &mask);
      EXPECT_TRUE(sigismember(&mask, SIGUSR1) && !sigismember(&mask, SIGINT));
    });
#ifndef XRT_PORTABLE
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(xrtPoolThreads(Pool(0)), 1U);
#endif
  });
}
#endif

// The kernel counts each time that a thread goes to sleep, so one that polls would never settle.
TEST(Pool, AnIdleOneLetsItsThreadsSleepOn) {
  Pool pool(2);
  std::atomic<int> threads[2] = {};
  Gate gate;
  for (auto& thread : threads)
    pool.Go([&] { thread = ThreadId(), gate.Wait(), ParkUntilCancelled(); });
  gate.AwaitWaiters(2);
  gate.Open();
  for (int thread : threads) {
    auto status = [&] {
      std::string text = ThreadFile(thread, "status");
      return text.substr(text.find("voluntary_ctxt_switches"));
    };
    WaitUntil([&] {
      std::string before = status();
      usleep(150000);
      return ThreadSleeps(thread) && status() == before;
    });
  }
  EXPECT_TRUE(xrtPoolClose(pool));
  pool.Finish();
}

#ifndef _WIN32
TEST(Pool, TasksWaitForDescriptorsWhileOthersComeAndGo) {
  Pool pool(2);
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  std::atomic<int> waiting = 0, done = 0;
  for (int i = 0; i < 4; i++) {
    pool.Go([&] {
      xchannelcase readable = xrtChannelCaseReadable(ends[0]);
      waiting++;
      EXPECT_EQ(xrtChannelSelect(&readable, 1).Wait, XWAIT_OK);
    });
  }
  WaitUntil([&] { return waiting == 4; });
  for (int i = 1; i <= 20; i++) {
    pool.Go([&] { done++; });
    WaitUntil([&] { return done == i; });
  }
  close(ends[1]);
  pool.Finish();
  close(ends[0]);
}
#endif

std::string DumpOf(xpool* pool) {
  return Written([=](FILE* out) { return xrtPoolDump(pool, out); });
}

// Dumps until one has all of `parts`: a thread that is slow to answer gives less.
void ExpectInDump(xpool* pool, const std::vector<std::string>& parts) {
  WaitUntil([&] {
    std::string dump = DumpOf(pool);
    return std::all_of(parts.begin(), parts.end(),
                       [&](auto& part) { return Contains(dump, part); });
  });
}

TEST(PoolDump, ShowsEachTaskItsGroupAndItsWaitFromAnyThread) {
  Pool pool(2);
  Channel jobs(4);
  xrtChannelSetName(jobs, "jobs");
  Group group(In(pool, 1));
  std::string in_group = "; in group " + Address(group) + "\n";
  void* item;
  group.Go([&] { xrtChannelRecvAwait(jobs, &item); }, Named("wörker\n"));
  group.Go([] {}, Named("next"));
  pool.Go([&] { group.Wait(); }, Named("boss"));
  std::vector<std::string> parts = {
      "thread 1: ", "thread 2: ",
      "\"wörker\\x0a\": receive on channel \"jobs\" (0/4); no deadline" + in_group,
      "task \"next\": not started, as its group is at its limit" + in_group,
      "\"boss\": wait for group " + Address(group) + " (2 tasks left); no deadline\n"};
  ExpectInDump(pool, parts);
  parts.emplace_back("\"dumper\": running; in group");
  Group dumper(In(pool));
  dumper.Go([&] { ExpectInDump(pool, parts); }, Named("dumper"));
  EXPECT_EQ(dumper.Wait(), XWAIT_OK);
  xrtChannelClose(jobs);
  ExpectInDump(pool, {"thread 1: 0 coroutines\nthread 2: 0 coroutines\n"});
}

TEST(PoolDump, StillListsTheTasksOfAThreadThatIsStuck) {
  Pool pool(1);
  Gate gate;
  pool.Go([&] {
    pool.Go([&] { gate.Wait(); }, Named("hog"));
    ParkUntilCancelled();
  });
  gate.AwaitWaiters(1);
  for (int i = 0; i < 200; i++) pool.Go([] {});
  std::string expected =
      "thread 1: busy, so only its tasks are known\n#1: waiting\n"
      "#2 \"hog\": running or ready\n";
  for (int i = 0; i < 200; i++) expected += "task: not started\n";
  EXPECT_EQ(DumpOf(pool), expected);
  {
    FailAllocation failure;
    EXPECT_FAILS(xrtPoolDump(pool, stdout), false, XERR_MEMORY);
  }
  gate.Open();
  xrtPoolClose(pool);
  pool.Finish();
}

}  // namespace
}  // namespace xrt_testing
