// The back-off on a made-up machine: the build routes its clock, its yields and its count of
// processors through here. Each case has a thread of its own, and so starts with no history.

#include "xrt/platform/internal/clock.h"
#include "xrt/testing/testing.h"
#include "xrt/testing/wait_internals.h"

namespace {

struct Machine {
  int processors = 2;
  int64_t yield_takes = XRT_MICROSECOND;
  int64_t now = XRT_SECOND;
  size_t yields = 0;
} machine;

constexpr int64_t kClockReadTakes = 20;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" {
int64_t __wrap_xrt_clock_now() { return machine.now += kClockReadTakes; }

int __wrap_xrt_thread_processors() { return machine.processors; }

void __wrap_xrt_thread_yield() {
  machine.yields++;
  machine.now += machine.yield_takes;
}
}
// NOLINTEND(bugprone-reserved-identifier)

namespace xrt_testing {
namespace {

// What one wait did before it was time to sleep.
struct Wait {
  size_t spins, yields;
  int64_t time;
};

Wait BackOff(test_backoff_style style = TEST_FOR_WAKE) {
  constexpr size_t kEndless = 1000000;
  Machine before = machine;
  size_t steps = test_back_off(style, kEndless);
  EXPECT_LT(steps, kEndless);
  size_t yields = machine.yields - before.yields;
  return {steps - yields, yields, machine.now - before.now};
}

void Sleep(int64_t nanoseconds) {
  int64_t since = machine.now;
  machine.now += nanoseconds;
  test_backoff_report_sleep(since);
}

void OnNewThread(const Machine& start, const std::function<void()>& body) {
  machine = start;
  Thread(body).Join();
}

TEST(Backoff, SpinsThenYieldsThenSleepsWithinMicroseconds) {
  for (test_backoff_style style : {TEST_FOR_WAKE, TEST_FOR_HOLDER}) {
    Wait wait;
    OnNewThread({}, [&] { wait = BackOff(style); });
    EXPECT_GT(wait.spins, 0U);
    EXPECT_GT(wait.yields, 0U);
    EXPECT_LT(wait.time, 50 * XRT_MICROSECOND);
    OnNewThread({}, [&] { EXPECT_EQ(test_back_off(style, wait.spins), wait.spins); });
    EXPECT_EQ(machine.yields, 0U);
  }
}

TEST(Backoff, AWaitThatEndsAtOnceDoesNotReadTheClock) {
  OnNewThread({}, [] { EXPECT_EQ(test_back_off(TEST_FOR_WAKE, 1), 1U); });
  EXPECT_EQ(machine.now, Machine().now);
}

TEST(Backoff, ChecksLessOftenWhereACheckCostsThePeer) {
  OnNewThread({}, [] { EXPECT_LT(BackOff(TEST_FOR_HOLDER).spins * 2, BackOff().spins); });
}

TEST(Backoff, NeverSpinsOnOneProcessor) {
  OnNewThread({1}, [] {
    for (test_backoff_style style : {TEST_FOR_WAKE, TEST_FOR_HOLDER}) {
      Wait wait = BackOff(style);
      EXPECT_EQ(wait.spins, 0U);
      EXPECT_GT(wait.yields, 0U);
    }
    int64_t before = machine.now;
    test_backoff_pause(XRT_MICROSECOND);
    EXPECT_EQ(machine.now, before);
  });
}

TEST(Backoff, NoticesInTimeThatItHasMoreProcessors) {
  OnNewThread({1}, [] {
    BackOff(TEST_FOR_HOLDER);
    machine.processors = 2;
    for (int i = 0; i < 10000; i++) test_back_off(TEST_FOR_HOLDER, 1);
    EXPECT_GT(BackOff(TEST_FOR_HOLDER).spins, 0U);
  });
}

TEST(Backoff, APauseLastsAsLongAsItWasAsked) {
  OnNewThread({}, [] { test_backoff_pause(XRT_MICROSECOND); });
  EXPECT_NEAR(machine.now - Machine().now, XRT_MICROSECOND, 2 * kClockReadTakes);
}

TEST(Backoff, SleepsAtOnceWhileMessagesAreFarApart) {
  OnNewThread({}, [] {
    for (int i = 0; i < 2; i++) {
      EXPECT_GT(BackOff().spins, 0U);
      Sleep(XRT_MILLISECOND);
    }
    for (int i = 0; i < 1000; i++) {
      EXPECT_EQ(BackOff().time, 0);
      Sleep(XRT_MILLISECOND);
    }
    EXPECT_GT(BackOff(TEST_FOR_HOLDER).spins, 0U) << "a lock is held no longer for that";
    BackOff();
    Sleep(10 * XRT_MICROSECOND);
    EXPECT_GT(BackOff().time, 0);
  });
}

TEST(Backoff, MostlySkipsTheSpinningWhileOnlyYieldsEndItsWaits) {
  OnNewThread({}, [] {
    constexpr int kWaits = 200;
    int spun = 0;
    for (int i = 0; i < kWaits; i++) {
      Wait wait = BackOff();
      spun += wait.spins > 0;
      if (wait.yields == 0) Sleep(XRT_MICROSECOND);
    }
    EXPECT_LT(spun, kWaits / 4);
    EXPECT_GT(spun, kWaits / 20) << "it has to find out when spinning works again";
  });
}

TEST(Backoff, StopsYieldingForAWhileIfYieldsGiveTimeSlicesAway) {
  OnNewThread({2, 4 * XRT_MILLISECOND}, [] {
    EXPECT_EQ(BackOff(TEST_FOR_HOLDER).yields, 2U);
    EXPECT_EQ(BackOff(TEST_FOR_HOLDER).yields, 0U);

    // The bans grow, so that little time is lost.
    int64_t end = machine.now + 10 * XRT_SECOND;
    for (; machine.now < end; machine.now += XRT_MILLISECOND) BackOff(TEST_FOR_HOLDER);
    EXPECT_LT(machine.yields, 20U);

    machine.yield_takes = XRT_MICROSECOND;
    machine.now += XRT_SECOND;
    EXPECT_GT(BackOff(TEST_FOR_HOLDER).yields, 2U);
  });
}

TEST(Backoff, PersistsOnceAfterWakingASleeper) {
  OnNewThread({}, [] {
    int64_t usual = BackOff().time;
    test_backoff_report_wake();
    int64_t longer = BackOff().time;
    EXPECT_GT(longer, 2 * usual);
    EXPECT_LT(longer, XRT_MILLISECOND);
    EXPECT_LE(BackOff().time, usual);
  });
}

TEST(Backoff, DoesNothingInASimulation) {
  OnNewThread({}, [] {
    xdeadline clock = 1;
    test_set_virtual_clock(&clock);
    for (test_backoff_style style : {TEST_FOR_WAKE, TEST_FOR_HOLDER}) {
      EXPECT_EQ(test_back_off(style, 1), 0U);
    }
    test_set_virtual_clock(nullptr);
  });
}

}  // namespace
}  // namespace xrt_testing
