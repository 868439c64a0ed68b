// Awkward places to be called from, and what the sanitizers make of coroutines.

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <optional>

#include "xrt/testing/channel.h"
#include "xrt/testing/coroutine.h"
#include "xrt/xrt.h"

namespace xrt_testing {
namespace {

// Blocks, times out, fails, selects and runs coroutines, with no other thread.
bool Exercise() {
  Channel channel;
  Scheduler sched;
  void* out = nullptr;
  xchannelcase only = xrtChannelCaseRecv(channel, &out);
  sched.Spawn([&] { xrtChannelSelectAwait(&only, 1); });
  sched.Spawn([&] { xrtCoSleep(1), xrtChannelSendAwait(channel, Item(7)); });
  sched.Run();
  return out == Item(7) && xrtChannelRecvFor(channel, &out, 1) == XWAIT_TIMEOUT &&
         !xrtCoWake(nullptr) && FailedWith(XERR_ARGUMENT);
}

const bool kWorkedBeforeMain = Exercise();

TEST(Hazard, WorksInAStaticInitializer) { EXPECT_TRUE(kWorkedBeforeMain); }

// Until here the process has had one thread, and the library has made no atomic updates.
TEST(Hazard, TheFirstThreadStartsWhileCoroutinesWait) {
  enum { kEach = 2000 };
  Channel ring(8), rendezvous;
  Scheduler sched;
  std::optional<Thread> first;
  auto produce = [&](auto send) {
    for (int i = 0; i < kEach; i++) send(ring, Item(1)), send(rendezvous, Item(1));
  };
  int received = 0;
  for (xchannel* channel : std::initializer_list<xchannel*>{ring, rendezvous}) {
    sched.Spawn([&, channel] {
      void* out;
      for (int i = 0; i < 3 * kEach; i++) {
        received += xrtChannelRecvAwait(channel, &out) == XWAIT_OK && out == Item(1);
      }
    });
  }
  sched.Spawn([&] {
    produce(xrtChannelSendAwait);
    first.emplace([&] { produce(xrtChannelSend); });
    produce(xrtChannelSendAwait);
  });
  sched.Run();
  EXPECT_EQ(received, 6 * kEach);
}

TEST(Hazard, WorksInThreadLocalDestructors) {
  static std::atomic<int> worked;
  struct Late {
    ~Late() { worked += Exercise(); }
  };
  worked = 0;
  pthread_key_t key;
  ASSERT_EQ(pthread_key_create(&key, [](void*) { worked += Exercise(); }), 0);
  Thread([&] {
    thread_local Late late;
    pthread_setspecific(key, &late);
    worked += Exercise();
  }).Join();
  pthread_key_delete(key);
  EXPECT_EQ(worked, 3);
}

bool HoldsInAChild(const std::function<bool()>& claim) {
  pid_t child = fork();
  if (child == 0) {
    execl(claim() ? "/bin/true" : "/bin/false", "child", nullptr);  // No checker counts our leaks.
    _exit(1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST(Hazard, WorksInTheChildOfAForkWhileAnotherThreadWaits) {
  Channel busy, own(1, {7});
  Thread other([&] { xrtChannelSend(busy, nullptr); });
  busy.AwaitWaiters(1);
  other.WaitUntilAsleep();
  EXPECT_TRUE(HoldsInAChild([&] { return Exercise() && own.Drain() == Numbers{7}; }));
  xrtChannelClose(busy);
}

TEST(Hazard, TheChildOfAForkRunsTheCoroutinesThatItInherits) {
#ifdef XRT_THREAD_SANITIZER
  GTEST_SKIP() << "ThreadSanitizer records no ordering in a child that inherits one of its fibers";
#endif
  Scheduler sched;
  bool ran = false;
  sched.Spawn([&] { ran = xrtCoSleep(1) == XWAIT_OK; });
  EXPECT_TRUE(HoldsInAChild([&] { return xrtCoSchedRun(sched) && ran; }));
  sched.Run();
}

// The urgent thread wakes at odd moments, often while the other holds a lock or a hand-off slot,
// which on one core it can give back only if the urgent thread sleeps.
TEST(Hazard, AnUrgentThreadDoesNotSpinOnAPreemptedOneOnOneCore) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  auto become = [&](int priority) {
    sched_param parameter = {priority};
    return sched_setaffinity(0, sizeof one, &one) == 0 &&
           pthread_setschedparam(pthread_self(), SCHED_FIFO, &parameter) == 0;
  };
  bool permitted = false;
  Thread([&] { permitted = become(2); }).Join();
  if (!permitted || getenv("XRT_RUNNER")) GTEST_SKIP() << "needs real-time priorities";
  for (int capacity : {1, 8}) {
    Channel channel(capacity);
    std::atomic<bool> done = false;
    auto pass = [&] {
      void* out;
      return xrtChannelSend(channel, nullptr) == XWAIT_OK &&
             xrtChannelRecv(channel, &out) == XWAIT_OK;
    };
    Thread([&] {
      become(2);
      Thread humble([&] {
        for (become(1); !done;) pass();
      });
      for (int i = 0; i < 200; i++, usleep(30)) EXPECT_TRUE(pass());
      done = true;
    }).Join();
  }
}

#ifdef XRT_ADDRESS_SANITIZER
TEST(HazardDeathTest, AnOverflowInsideACoroutineIsCaught) {
  auto overflow = [] {
    volatile char buffer[8];
    volatile size_t end = sizeof buffer;
    volatile char* start = buffer;
    xrtCoYield();
    *static_cast<volatile char*>(Item(reinterpret_cast<uintptr_t>(start) + end)) = 1;
  };
  EXPECT_DEATH(CoroutineContext().Run(overflow), "stack-buffer-overflow");
}
#endif

#ifdef XRT_THREAD_SANITIZER
TEST(HazardDeathTest, ARaceInsideACoroutineIsCaught) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto race = [] {
    static volatile int shared;
    static std::atomic<bool> written;
    CoroutineContext().Run([] {
      Thread other([] {
        shared = 1;
        written.store(true, std::memory_order_relaxed);
      });
      while (!written.load(std::memory_order_relaxed)) xrtCoYield();
      shared = shared + 1;
    });
  };
  EXPECT_DEATH(race(), "data race");
}
#endif

}  // namespace
}  // namespace xrt_testing
