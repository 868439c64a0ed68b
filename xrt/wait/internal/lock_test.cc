// A contender's real sleep ends by itself after a millisecond, which would hide a missing wake. So
// the build routes the lock's two futex calls through here, where a sleep can be made to last until
// it is woken.

#include <condition_variable>
#include <mutex>

#include "xrt/testing/testing.h"
#include "xrt/testing/wait_internals.h"

extern "C" {
#include "xrt/platform/internal/futex.h"
}

namespace {

// A futex for one word, with no time limit and no spurious wake-ups.
class ExactFutex {
 public:
  void Wait(xrt_futex* word, uint32_t expected) {
    std::unique_lock hold(mutex_);
    if (*word != expected) return;
    size_t ticket = sleeps_++;
    changed_.wait(hold, [&] { return ticket < woken_; });
  }

  void AddAndWake(xrt_futex* word, int amount, int count) {
    std::lock_guard hold(mutex_);
    *word += amount;
    wake_calls_++;
    woken_ = std::min(sleeps_, woken_ + count);
    changed_.notify_all();
  }

  // So that a test that has failed can end.
  void WakeAll() {
    std::lock_guard hold(mutex_);
    woken_ = sleeps_;
    changed_.notify_all();
  }

  size_t sleepers() {
    std::lock_guard hold(mutex_);
    return sleeps_ - woken_;
  }

  size_t wake_calls() {
    std::lock_guard hold(mutex_);
    return wake_calls_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  size_t sleeps_ = 0, woken_ = 0, wake_calls_ = 0;
};

ExactFutex* exact_futex;  // Or null, for the real one.

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" {
decltype(xrt_futex_wait_briefly) __real_xrt_futex_wait_briefly;
decltype(xrt_futex_add_and_wake) __real_xrt_futex_add_and_wake;

void __wrap_xrt_futex_wait_briefly(xrt_futex* word, uint32_t expected) {
  exact_futex ? exact_futex->Wait(word, expected) : __real_xrt_futex_wait_briefly(word, expected);
}

void __wrap_xrt_futex_add_and_wake(xrt_futex* word, int amount, int count, xrt_futex* also) {
  exact_futex ? exact_futex->AddAndWake(word, amount, count)
              : __real_xrt_futex_add_and_wake(word, amount, count, also);
}
}
// NOLINTEND(bugprone-reserved-identifier)

namespace xrt_testing {
namespace {

using OwnedLock = Owned<test_lock, test_lock_create>;

void PassThrough(test_lock* lock) {
  test_lock_acquire(lock);
  test_lock_release(lock);
}

TEST(Lock, ATrySucceedsOnlyWhileItIsFree) {
  OwnedLock lock;
  ASSERT_TRUE(test_lock_try(lock));
  EXPECT_TRUE(test_lock_peek(lock).is_held);
  EXPECT_FALSE(test_lock_try(lock));
  Thread([&] { EXPECT_FALSE(test_lock_try(lock)); }).Join();
  test_lock_release(lock);
  EXPECT_FALSE(test_lock_peek(lock).is_held);
  ASSERT_TRUE(test_lock_try(lock));
  test_lock_release(lock);
}

TEST(Lock, AReleaseClearsTheTagAndIncrementsTheVersion) {
  OwnedLock lock;
  for (uint32_t version = 0; version < 3; version++) {
    test_lock_state seen = test_lock_peek(lock);
    EXPECT_EQ(seen.version, version);
    EXPECT_FALSE(seen.is_tagged);
    ASSERT_TRUE(test_lock_try_unchanged(lock, seen));
    EXPECT_TRUE(test_lock_peek(lock).is_tagged);
    EXPECT_EQ(test_lock_peek(lock).version, version);
    test_lock_release(lock);
  }
}

TEST(Lock, ATryForNoChangeFailsIfAnybodyHasHeldItSinceThePeek) {
  OwnedLock lock;
  test_lock_state while_free = test_lock_peek(lock);
  test_lock_acquire(lock);
  test_lock_state while_held = test_lock_peek(lock);
  EXPECT_FALSE(test_lock_try_unchanged(lock, while_free));
  EXPECT_FALSE(test_lock_try_unchanged(lock, while_held));
  test_lock_release(lock);
  EXPECT_FALSE(test_lock_try_unchanged(lock, while_free));
  EXPECT_FALSE(test_lock_try_unchanged(lock, while_held));
  EXPECT_FALSE(test_lock_peek(lock).is_held);
}

TEST(Lock, TheVersionWraps) {
  OwnedLock lock;
  test_lock_age(lock);
  PassThrough(lock);
  EXPECT_EQ(test_lock_peek(lock).word, 0U);
}

TEST(Lock, HoldersExcludeEachOtherAndSeeEachOthersWrites) {
  constexpr size_t kThreads = 8, kEach = 5000;
  OwnedLock lock;
  size_t total = 0;
  std::vector<Thread> threads;
  threads.reserve(kThreads);
  for (size_t i = 0; i < kThreads; i++) {
    threads.emplace_back([&] {
      for (size_t round = 0; round < kEach; round++) {
        test_lock_acquire(lock);
        size_t before = total;
        if (round % 500 == 0) std::this_thread::yield();  // Makes the others contend.
        total = before + 1;
        test_lock_release(lock);
      }
    });
  }
  threads.clear();
  EXPECT_EQ(total, kThreads * kEach);
  EXPECT_EQ(test_lock_peek(lock).version, kThreads * kEach);
}

// The sanitizers and Valgrind report it if the release touches the lock too late.
TEST(Lock, TheNextHolderMayFreeIt) {
  for (int round = 0; round < 200; round++) {
    test_lock* lock = test_lock_create();
    test_lock_acquire(lock);
    Thread next([&] {
      PassThrough(lock);
      EXPECT_EQ(test_lock_peek(lock).version, 2U);
      free(lock);
    });
    if (round % 2) next.WaitUntilAsleep();
    test_lock_release(lock);
  }
}

class SleepingOnALock : public testing::Test {
 protected:
  SleepingOnALock() { exact_futex = &futex_; }
  ~SleepingOnALock() override { exact_futex = nullptr; }

  Thread StartSleeper(std::function<void()> body) {
    size_t before = futex_.sleepers();
    Thread sleeper(std::move(body));
    WaitUntil([&] { return futex_.sleepers() > before; });
    return sleeper;
  }

  ExactFutex futex_;
  OwnedLock lock_;
};

TEST_F(SleepingOnALock, AReleaseWithNoSleeperMakesNoSystemCall) {
  test_lock_acquire(lock_);
  EXPECT_FALSE(test_lock_try(lock_));
  test_lock_release(lock_);
  EXPECT_EQ(futex_.wake_calls(), 0U);
}

TEST_F(SleepingOnALock, AReleaseWakesASleeper) {
  ASSERT_TRUE(test_lock_try_unchanged(lock_, test_lock_peek(lock_)));
  Thread sleeper = StartSleeper([&] { PassThrough(lock_); });
  test_lock_release(lock_);
  EXPECT_EQ(futex_.sleepers(), 0U);
  futex_.WakeAll();
  sleeper.Join();

  test_lock_state after = test_lock_peek(lock_);
  EXPECT_FALSE(after.is_held || after.is_tagged);
  EXPECT_EQ(after.version, 2U);
  size_t wake_calls = futex_.wake_calls();
  PassThrough(lock_);
  EXPECT_EQ(futex_.wake_calls(), wake_calls) << "the sleeper's mark has stayed";
}

TEST_F(SleepingOnALock, EachSleeperWakesTheNext) {
  constexpr size_t kSleepers = 4;
  std::atomic<size_t> left = kSleepers;
  auto release = [&] {
    size_t before = futex_.wake_calls();
    test_lock_release(lock_);
    if (futex_.wake_calls() > before) return;
    ADD_FAILURE() << "nobody was woken";
    futex_.WakeAll();
  };
  test_lock_acquire(lock_);
  std::vector<Thread> sleepers;
  sleepers.reserve(kSleepers);
  for (size_t i = 0; i < kSleepers; i++) {
    sleepers.push_back(StartSleeper([&] {
      test_lock_acquire(lock_);
      EXPECT_EQ(futex_.sleepers(), --left);
      release();
    }));
  }
  release();
}

TEST(LockDeathTest, ReleasingOneThatIsFreeIsAsserted) {
  if (!test_has_assertions()) GTEST_SKIP();
  OwnedLock lock;
  EXPECT_DEATH(test_lock_release(lock), "lock_is_held");
}

}  // namespace
}  // namespace xrt_testing
