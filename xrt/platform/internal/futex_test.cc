// Like all the tests here, these hold for every back end. --config=portable runs the other one.

#include <atomic>
#include <cerrno>
#include <climits>

#include "xrt/testing/testing.h"

extern "C" {
#include "xrt/platform/internal/clock.h"
#include "xrt/platform/internal/futex.h"
#include "xrt/platform/internal/thread.h"
}

namespace xrt_testing {
namespace {

// A thread that sleeps until the word is no longer 1.
Thread Sleeper(xrt_futex* word) {
  Thread thread([word] {
    while (*word == 1) xrt_futex_wait(word, 1, XRT_NEVER);
  });
  thread.WaitUntilAsleep();
  return thread;
}

TEST(Clock, IsPositiveAndNeverGoesBack) {
  int64_t first = xrt_clock_now(), last = first;
  EXPECT_GT(first, 0);
  while (last - first < XRT_MILLISECOND) {
    int64_t now = xrt_clock_now();
    ASSERT_GE(now, last);
    last = now;
  }
}

TEST(Threads, HaveAProcessorAndLeaveErrnoAlone) {
  errno = EDOM;
  xrt_thread_yield();
  EXPECT_GE(xrt_thread_processors(), 1);
  EXPECT_EQ(errno, EDOM);
}

TEST(Futex, DoesNotSleepOnAnotherValue) {
  xrt_futex word = 2;
  errno = EDOM;
  EXPECT_TRUE(xrt_futex_wait(&word, 1, XRT_NEVER));
  EXPECT_EQ(errno, EDOM);
}

TEST(Futex, TimesOutAndNeverEarly) {
  xrt_futex word = 1;
  for (int64_t deadline : {int64_t{0}, xrt_clock_now() + 2 * XRT_MILLISECOND}) {
    errno = EDOM;
    while (xrt_futex_wait(&word, 1, deadline)) {
    }
    EXPECT_EQ(errno, EDOM);
    EXPECT_GE(xrt_clock_now(), deadline);
  }
}

TEST(Futex, ABriefWaitEndsWithoutAWake) {
  xrt_futex word = 1;
  xrt_futex_wait_briefly(&word, 1);
  EXPECT_EQ(word, 1U);
}

TEST(Futex, AddsEitherWay) {
  xrt_futex word = 5000;
  xrt_futex_add_and_wake(&word, 2047, 1, nullptr);
  EXPECT_EQ(word, 7047U);
  xrt_futex_add_and_wake(&word, -2047, 1, nullptr);
  EXPECT_EQ(word, 5000U);
}

TEST(Futex, WakesEverySleeperThatItIsAskedTo) {
  xrt_futex word = 1;
  Thread sleepers[] = {Sleeper(&word), Sleeper(&word), Sleeper(&word)};
  xrt_futex_add_and_wake(&word, 1, INT_MAX, nullptr);
  for (Thread& sleeper : sleepers) sleeper.Join();
  EXPECT_EQ(word, 2U);
}

TEST(Futex, WakesAtASecondWordWithoutChangingIt) {
  xrt_futex word = 1, also = 1;
  Thread first = Sleeper(&word), second = Sleeper(&also);
  also = 7;
  xrt_futex_add_and_wake(&word, 1, 1, &also);
  first.Join();
  second.Join();
  EXPECT_EQ(also, 7U);
}

// For the sanitizers and Valgrind.
TEST(Futex, MayBeFreedByWhoeverSeesTheSum) {
  for (int round = 0; round < 200; round++) {
    auto word = std::make_unique<xrt_futex>(1);
    int message = 0;
    Thread waker([&message, address = word.get()] {
      message = 1;
      xrt_futex_add_and_wake(address, 1, 1, nullptr);
    });
    while (*word == 1) xrt_futex_wait(word.get(), 1, XRT_NEVER);
    word.reset();
    ASSERT_EQ(message, 1);
  }
}

}  // namespace
}  // namespace xrt_testing
