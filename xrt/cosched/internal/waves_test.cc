// What a scheduler keeps and gives back. The build routes its clock and its pages through here, and
// the clock stands still unless a case moves it.

#include <optional>
#include <set>

#include "xrt/cosched/cosched.h"
#include "xrt/platform/internal/clock.h"
#include "xrt/platform/internal/context.h"
#include "xrt/testing/coroutine.h"

namespace {
std::atomic<int64_t> stopped_at;  // Or 0 for the real clock.
std::atomic<size_t> mapped, guards, discards;
}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" {
int64_t __real_xrt_clock_now();
char* __real_xrt_pages_map(size_t size);
bool __real_xrt_pages_unmap(char* pages, size_t size);
bool __real_xrt_pages_guard(char* pages, size_t size);
void __real_xrt_pages_discard(char* pages, size_t size);

// It must move a little, or a back-off that goes by it would never end.
int64_t __wrap_xrt_clock_now() { return stopped_at ? ++stopped_at : __real_xrt_clock_now(); }

char* __wrap_xrt_pages_map(size_t size) {
  mapped += size;
  return __real_xrt_pages_map(size);
}

bool __wrap_xrt_pages_unmap(char* pages, size_t size) {
  mapped -= size;
  return __real_xrt_pages_unmap(pages, size);
}

bool __wrap_xrt_pages_guard(char* pages, size_t size) {
  guards++;
  return __real_xrt_pages_guard(pages, size);
}

void __wrap_xrt_pages_discard(char* pages, size_t size) {
  discards++;
  __real_xrt_pages_discard(pages, size);
}
}
// NOLINTEND(bugprone-reserved-identifier)

namespace xrt_testing {
namespace {

constexpr size_t kMiB = 1 << 20;

// A wave of large stacks outgrows the cache with few coroutines, which the sanitizers need.
constexpr size_t kStack = 8 * kMiB, kWave = 80, kCache = 128 * kMiB;

class Waves : public testing::Test {
 protected:
  Waves() { stopped_at = XRT_SECOND; }
  ~Waves() override { stopped_at = 0; }

  static void* YieldOnce(void* data) {
    xrtCoYield();
    return data;
  }

  void Spawn(size_t count, size_t stack, xcoroproc proc = YieldOnce) {
    xcoroargs args = WithStack(stack);
    for (size_t i = 0; i < count; i++) ASSERT_TRUE(xrtCoGo(sched_, proc, nullptr, &args));
  }

  // In a coroutine, to its end. Returns how many calls of the system and the allocator it took.
  size_t Wave(size_t count = kWave, size_t stack = kStack, xcoroproc proc = YieldOnce) {
    Allocations allocations;
    size_t before = guards + discards;
    Spawn(count, stack, proc);
    while (xrtCoSchedAlive(sched_) > 1) xrtCoYield();
    return guards + discards - before + allocations.count();
  }

  static void Pass(int64_t milliseconds) {
    stopped_at += milliseconds * XRT_MILLISECOND;
    for (int i = 0; i < 20; i++) xrtCoYield();
  }

  // Slabs go only as a whole, so some more than the cache may stay.
  static bool IsBackToTheCache() { return mapped < 2 * kCache; }

  void Run(const std::function<void()>& body) {
    sched_.Spawn(body);
    sched_.Run();
  }

  Scheduler sched_;
};

TEST_F(Waves, ShortCoroutinesShareOneStack) {
  if (xrt_float_controls_get() == XRT_NO_FLOAT_CONTROLS) GTEST_SKIP() << "they start at the spawn";
  static std::set<void*> frames;
  frames.clear();
  Run([&] {
    Wave(kWave, 0, [](void* data) {
      frames.insert(__builtin_frame_address(0));
      return data;
    });
  });
  EXPECT_EQ(frames.size(), 1U);
}

TEST_F(Waves, ASpikeGoesBackAtOnceHoweverOftenItComes) {
  Run([&] {
    for (xcoroproc proc : {YieldOnce, Return, YieldOnce, YieldOnce, Return}) {
      Wave(kWave, kStack, proc);
      EXPECT_TRUE(IsBackToTheCache());
      Pass(200);
    }
  });
}

TEST_F(Waves, CostNothingOnceTheyRepeat) {
  for (auto [count, stack] : {std::pair{kWave, kStack}, {1, 1024 * kMiB}, {1100, 0}}) {
    Run([&, count = count, stack = stack] {
      EXPECT_GT(Wave(count, stack), 0U);
      for (int i = 0; i < 2; i++) Wave(count, stack);
      for (int i = 0; i < 5; i++) {
        EXPECT_EQ(Wave(count, stack), 0U);
        Pass(60);
      }
      for (int i = 0; i < 2; i++) Pass(100);
    });
  }
}

TEST_F(Waves, OfOneStackSizeAreNotKeptOutByAnother) {
  Run([&] {
    Wave();
    for (int i = 0; i < 3; i++) Wave(1, 0);
    EXPECT_EQ(Wave(1, 0), 0U);
  });
}

TEST_F(Waves, GoBackOnceTheyStopOrShrink) {
  Run([&] {
    for (size_t later : {0, 4}) {
      for (int i = 0; i < 3; i++) Wave();
      EXPECT_FALSE(IsBackToTheCache());
      for (int i = 0; i < 3; i++) {
        Wave(later);
        Pass(100);
      }
      EXPECT_TRUE(IsBackToTheCache());
    }
  });
}

TEST_F(Waves, GoBackWhileTheSchedulerSleeps) {
  std::optional<Thread> watcher;
  Run([&] {
    for (int i = 0; i < 3; i++) Wave();
    EXPECT_FALSE(IsBackToTheCache());
    stopped_at = 0;
    watcher.emplace([sleeper = xrtCoCurrent()] {
      WaitUntil(IsBackToTheCache);
      xrtCoWake(sleeper);
    });
    EXPECT_EQ(xrtCoPark(), XWAIT_OK);
  });
}

TEST_F(Waves, FromOutsideAreKeptOnlyAfterManyAndUntilTheyStop) {
  auto wave = [&] {
    Spawn(200, 0);
    sched_.Run();
  };
  auto gives_back = [](const std::function<void()>& action) {
    size_t before = discards;
    action();
    return discards > before;
  };
  std::function<void()> drive_it_empty = [&] {
    for (int i = 0; i < 2; i++) {
      stopped_at += 100 * XRT_MILLISECOND;
      xrtCoSchedStep(sched_);
    }
  };
  std::function<void()> run_one_coroutine = [&] {
    Run([] {
      for (int i = 0; i < 2; i++) Pass(100);
    });
  };
  std::function<void()> spike_much_later = [&] {
    stopped_at += XRT_SECOND;
    wave();
  };
  for (const auto& ending : {drive_it_empty, run_one_coroutine, spike_much_later}) {
    for (int i = 0; i < 5; i++) EXPECT_TRUE(gives_back(wave));
    for (int i = 0; i < 2; i++) wave();
    EXPECT_FALSE(gives_back(wave));
    EXPECT_TRUE(gives_back(ending));
    stopped_at += XRT_SECOND;
  }
}

}  // namespace
}  // namespace xrt_testing
