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
  size_t steps, yields;
  int64_t spun, time;  // The second includes the first.
};

constexpr size_t kEndless = 1000000;

Wait BackOff(test_backoff_style style = TEST_FOR_WAKE, size_t most = kEndless) {
  Machine before = machine;
  int64_t spun = 0;
  size_t steps = test_back_off(style, most, &spun);
  EXPECT_LT(steps, kEndless);
  machine.now += spun;
  return {steps, machine.yields - before.yields, spun, machine.now - before.now};
}

void Sleep(int64_t nanoseconds, uint16_t ahead = 0) {
  int64_t since = test_backoff_begin_sleep();
  machine.now += nanoseconds;
  test_backoff_end_sleep(since, ahead);
}

// As a thread does that shares a processor with its peer.
void TakeUpYielding() {
  for (int i = 0; i < 8; i++) Sleep(XRT_MICROSECOND);
}

void OnNewThread(const Machine& start, const std::function<void()>& body) {
  machine = start;
  Thread(body).Join();
}

TEST(Backoff, SpinsThenYieldsThenSleepsWithinMicroseconds) {
  for (test_backoff_style style : {TEST_FOR_WAKE, TEST_FOR_HOLDER}) {
    OnNewThread({}, [&] {
      TakeUpYielding();
      Wait wait = BackOff(style);
      EXPECT_GT(wait.spun, 0);
      EXPECT_GT(wait.yields, 0U);
      EXPECT_LT(wait.time, 50 * XRT_MICROSECOND);
      EXPECT_EQ(BackOff(style, wait.steps - wait.yields).yields, 0U);
    });
  }
}

TEST(Backoff, NeverYieldsUnlessItsSleepsFollowEachOtherClosely) {
  for (int64_t gap : {100 * XRT_MICROSECOND, 2 * XRT_MILLISECOND}) {
    for (bool works_in_between : {false, true}) {
      OnNewThread({}, [&] {
        for (int i = 0; i < 100; i++) {
          BackOff();
          Sleep(works_in_between ? XRT_MICROSECOND : gap);
          if (works_in_between) machine.now += gap;
        }
      });
      EXPECT_EQ(machine.yields, 0U);
    }
  }
}

TEST(Backoff, GivesUpYieldingWhenItsSleepsBecomeSlow) {
  OnNewThread({}, [] {
    TakeUpYielding();
    for (int i = 0; i < 2; i++) {
      EXPECT_GT(BackOff().yields, 0U);
      Sleep(100 * XRT_MICROSECOND);
    }
    EXPECT_EQ(BackOff().yields, 0U);
  });
}

TEST(Backoff, TellsALongQueueFromAQuietOne) {
  OnNewThread({}, [] {
    for (int i = 0; i < 4; i++) {
      BackOff();
      Sleep(XRT_MILLISECOND, 100);
    }
    EXPECT_GT(BackOff().yields, 0U);
  });
}

TEST(Backoff, SpinningDoesNotReadTheClock) {
  OnNewThread({}, [] {
    BackOff();
    Wait wait = BackOff(TEST_FOR_WAKE, 10);
    EXPECT_EQ(wait.time, wait.spun);
  });
}

TEST(Backoff, ChecksLessOftenWhereACheckCostsThePeer) {
  OnNewThread({}, [] { EXPECT_LT(BackOff(TEST_FOR_HOLDER).steps * 2, BackOff().steps); });
}

TEST(Backoff, SpacesItsChecksByHowLongTheyTake) {
  OnNewThread({}, [] {
    auto spacing_after = [](int64_t fetch_time) {
      for (int i = 0; i < 1000; i++) {
        int64_t spun = 0;
        test_back_off(TEST_FOR_HOLDER, 1, &spun);
        machine.now += fetch_time;
        test_backoff_report_arrival();
      }
      return BackOff(TEST_FOR_HOLDER, 1).spun;
    };
    int64_t near = spacing_after(30);
    EXPECT_GT(spacing_after(150), near * 3 / 2);
    EXPECT_LT(spacing_after(XRT_MILLISECOND), 500);
    EXPECT_NEAR(spacing_after(30), near, 10);
  });
}

TEST(Backoff, NeverSpinsOnOneProcessor) {
  OnNewThread({1}, [] {
    TakeUpYielding();
    for (test_backoff_style style : {TEST_FOR_WAKE, TEST_FOR_HOLDER}) {
      Wait wait = BackOff(style);
      EXPECT_EQ(wait.spun, 0);
      EXPECT_GT(wait.yields, 0U);
    }
  });
}

TEST(Backoff, NoticesInTimeThatItHasMoreProcessors) {
  OnNewThread({1}, [] {
    BackOff(TEST_FOR_HOLDER);
    machine.processors = 2;
    for (int i = 0; i < 5000; i++) BackOff(TEST_FOR_HOLDER, 1);
    EXPECT_GT(BackOff(TEST_FOR_HOLDER).spun, 0);
  });
}

TEST(Backoff, SleepsAtOnceWhileMessagesAreFarApart) {
  // A coroutine's wait goes on as its scheduler's, which makes two for each message.
  for (int waits_per_sleep : {1, 2}) {
    OnNewThread({}, [&] {
      for (int i = 0; i < 1000; i++) {
        for (int wait = 0; wait < waits_per_sleep; wait++) EXPECT_EQ(BackOff().time > 0, i < 2);
        Sleep(XRT_MILLISECOND);
      }
      EXPECT_GT(BackOff(TEST_FOR_HOLDER).spun, 0) << "a lock is held no longer for that";
      BackOff();
      Sleep(10 * XRT_MICROSECOND);
      EXPECT_GT(BackOff().time, 0);
    });
  }
}

TEST(Backoff, AWaitInsideASleepIsPartOfIt) {
  OnNewThread({}, [] {
    for (int i = 0; i < 4; i++) {
      EXPECT_EQ(BackOff().spun > 0, i < 2);
      int64_t since = test_backoff_begin_sleep();
      EXPECT_EQ(BackOff().steps, 0U);
      EXPECT_GT(BackOff(TEST_FOR_HOLDER).steps, 0U);
      Sleep(XRT_MILLISECOND);
      test_backoff_end_sleep(since, 0);
    }
  });
}

TEST(Backoff, MostlySkipsTheSpinningWhileOnlyYieldsEndItsWaits) {
  OnNewThread({}, [] {
    TakeUpYielding();
    constexpr int kWaits = 200;
    int spun = 0;
    for (int i = 0; i < kWaits; i++) {
      Wait wait = BackOff();
      spun += wait.spun > 0;
      if (wait.yields == 0) Sleep(XRT_MICROSECOND);
    }
    EXPECT_LT(spun, kWaits / 4);
    EXPECT_GT(spun, kWaits / 20) << "it has to find out when spinning works again";
  });
}

TEST(Backoff, StopsYieldingForAWhileIfYieldsGiveTimeSlicesAway) {
  OnNewThread({2, 4 * XRT_MILLISECOND}, [] {
    TakeUpYielding();
    EXPECT_EQ(BackOff(TEST_FOR_HOLDER).yields, 2U);
    EXPECT_EQ(BackOff(TEST_FOR_HOLDER).yields, 0U);

    // The bans grow, so that little time is lost.
    int64_t end = machine.now + 10 * XRT_SECOND;
    for (; machine.now < end; machine.now += 10 * XRT_MILLISECOND) BackOff(TEST_FOR_HOLDER);
    EXPECT_LT(machine.yields, 20U);

    machine.yield_takes = XRT_MICROSECOND;
    machine.now += XRT_SECOND;
    EXPECT_GT(BackOff(TEST_FOR_HOLDER).yields, 2U);
  });
}

TEST(Backoff, PersistsAfterWakingASleeperButSeldomIfThatDoesNotHelp) {
  for (int64_t gap : {50 * XRT_MICROSECOND, XRT_MILLISECOND}) {
    OnNewThread({}, [&] {
      int64_t usual = BackOff().time;
      int persisted = 0;
      for (int i = 0; i < 1000; i++) {
        Sleep(gap);
        test_backoff_report_wake();
        int64_t time = BackOff().time;
        EXPECT_LT(time, 100 * XRT_MICROSECOND);
        persisted += time > 2 * usual;
      }
      EXPECT_EQ(persisted > 0, gap < XRT_MILLISECOND);
      EXPECT_LT(persisted, 10);
    });
  }
}

TEST(Backoff, DoesNothingInASimulation) {
  OnNewThread({}, [] {
    test_use_virtual_clock(true);
    for (test_backoff_style style : {TEST_FOR_WAKE, TEST_FOR_HOLDER}) {
      EXPECT_EQ(BackOff(style).steps, 0U);
    }
    test_use_virtual_clock(false);
  });
}

}  // namespace
}  // namespace xrt_testing
