// What is particular to each type. waits_test.cc has the rules that they share.

#include "xrt/testing/sync.h"

#include "xrt/cosched/sim.h"
#include "xrt/testing/coroutine.h"

namespace xrt_testing {
namespace {

class Sync : public SpellingTest<Where> {
 protected:
  // Starts `body`, and returns once it has joined the waiters of `object`.
  Thread Queue(void* object, std::function<void()> body) {
    size_t before = xrt_testing_sync_waiters(object);
    Thread thread = Start(std::move(body));
    AwaitWaiters(object, before + 1);
    return thread;
  }

  xwaitresult Acquire(size_t count, xdeadline deadline = kNever, xcancel* token = nullptr) {
    return xrtSemaphoreAcquire(&semaphore_, count, deadline, token);
  }

  xmutex mutex_ = {};
  xrwlock rwlock_ = {};
  xcond cond_ = {};
  xsemaphore semaphore_ = {};
  xwaitgroup group_ = {};
  Token token_;
};

INSTANTIATE_TEST_SUITE_P(, Sync, testing::ValuesIn(kBothPlaces), ByName());

// Two threads, and three coroutines on each of two more, run `body`.
void InCrowd(const std::function<void()>& body) {
  auto run_coroutines = [&] {
    Scheduler sched;
    for (int i = 0; i < 3; i++) sched.Spawn(body);
    sched.Run();
  };
  Thread crowd[] = {Thread(body), Thread(body), Thread(run_coroutines), Thread(run_coroutines)};
}
constexpr int kCrowd = 8, kRounds = 300;

void LetOthersRun() { xrtCoCurrent() ? (void)xrtCoYield() : std::this_thread::yield(); }

// ---- Mutex.

TEST(Mutex, ThreadsAndCoroutinesExcludeEachOtherAlsoAcrossASuspension) {
  xmutex mutex = {};
  int count = 0;
  InCrowd([&] {
    for (int i = 0; i < kRounds; i++) {
      EXPECT_TRUE(xrtMutexLock(&mutex));
      int before = count;
      if (i % 4 == 0) LetOthersRun();
      count = before + 1;
      EXPECT_TRUE(xrtMutexUnlock(&mutex));
    }
  });
  EXPECT_EQ(count, kCrowd * kRounds);
}

TEST_P(Sync, UnlockingWhatIsNotLockedChangesNothing) {
  Run([&] {
    EXPECT_FAILS(xrtMutexUnlock(&mutex_), false, XERR_STATE);
    EXPECT_EQ(xrtMutexLockUntil(&mutex_, 0, nullptr), XWAIT_OK);
    EXPECT_EQ(xrtMutexLockUntil(&mutex_, 0, nullptr), XWAIT_TIMEOUT);
    EXPECT_TRUE(xrtMutexUnlock(&mutex_));
    EXPECT_FAILS(xrtMutexUnlock(&mutex_), false, XERR_STATE);
  });
}

TEST_P(Sync, AMutexWaiterDoesNotStarveBesideOneWhoAlwaysComesBack) {
  bool has_had_it = false;
  xrtMutexLock(&mutex_);
  Thread waiter = Queue(&mutex_, [&] {
    xrtMutexLock(&mutex_);
    has_had_it = true;
    xrtMutexUnlock(&mutex_);
  });
  Run([&] {
    // Each unlock finds the waiter in the queue, and the lock follows before it can have woken.
    for (int losses = 0; !has_had_it; losses++) {
      ASSERT_LE(losses, 17);
      AwaitWaiters(&mutex_, 1);
      xrtMutexUnlock(&mutex_);
      xrtMutexLock(&mutex_);
    }
    xrtMutexUnlock(&mutex_);
  });
}

// The first loses its turn to a newcomer, and is then ahead of the second as before.
TEST(Mutex, ANewcomerMayGoFirstUntilAWaiterHasWaitedAMillisecond) {
  Scheduler sched(xrtCoSchedCreateSim(1));
  xmutex mutex = {};
  std::string order;
  sched.Spawn([&] {
    xrtMutexLock(&mutex);
    for (char name : {'a', 'b'}) {
      sched.Spawn([&, name] {
        xrtMutexLock(&mutex);
        order += name;
        xrtMutexUnlock(&mutex);
      });
      xrtCoSleep(1);
    }
    xrtMutexUnlock(&mutex);
    EXPECT_EQ(xrtMutexLockUntil(&mutex, 0, nullptr), XWAIT_OK);
    xrtCoSleep(1);
    xrtMutexUnlock(&mutex);
    EXPECT_EQ(xrtMutexLockUntil(&mutex, 0, nullptr), XWAIT_TIMEOUT);
  });
  sched.Run();
  EXPECT_EQ(order, "ab");
}

TEST(Mutex, NobodyStarvesWhileASimulationsClockStandsStill) {
  Scheduler sched(xrtCoSchedCreateSim(2));
  xmutex mutex = {};
  int served = 0;
  for (int i = 0; i < 5; i++) {
    sched.Spawn([&] {
      xdeadline start = xrtMonotonicNow();
      xrtMutexLock(&mutex);
      served++;
      while (served < 5) {
        xrtCoYield();
        xrtMutexUnlock(&mutex);
        xrtMutexLock(&mutex);
      }
      xrtMutexUnlock(&mutex);
      EXPECT_EQ(xrtMonotonicNow(), start);
    });
  }
  sched.Run();
}

TEST(Mutex, AWokenCoroutineThatDoesNotRunLeavesLaterUnlocksToWakeTheRest) {
  Scheduler sched;
  xmutex mutex = {};
  auto visit = [&] { EXPECT_TRUE(xrtMutexLock(&mutex) && xrtMutexUnlock(&mutex)); };
  xrtMutexLock(&mutex);
  sched.Spawn(visit);
  sched.Settle();
  Thread behind(visit);
  AwaitWaiters(&mutex, 2);
  xrtMutexUnlock(&mutex);
  visit();
  behind.Join();
  sched.Run();
}

// The other scheduler is not driven meanwhile. Neither wait is woken, since each is behind one
// there.
TEST(StalledScheduler, AWaitBehindACoroutineThatDoesNotRunMakesALastTryAtItsDeadline) {
  Scheduler stalled, sched(xrtCoSchedCreateSim(1));
  xmutex mutex = {};
  xsemaphore semaphore = {};
  xrtMutexLock(&mutex);
  xrtSemaphoreRelease(&semaphore, 1);
  stalled.Spawn([&] { EXPECT_TRUE(xrtMutexLock(&mutex) && xrtMutexUnlock(&mutex)); });
  xcoro* large = stalled.Spawn(
      [&] { EXPECT_EQ(xrtSemaphoreAcquire(&semaphore, 2, kNever, nullptr), XWAIT_CANCELLED); });
  stalled.Settle();
  sched.Spawn([&] {
    EXPECT_EQ(xrtMutexLockUntil(&mutex, xrtDeadlineAfter(kHour), nullptr), XWAIT_OK);
    xrtMutexUnlock(&mutex);
  });
  sched.Spawn([&] {
    EXPECT_EQ(xrtSemaphoreAcquire(&semaphore, 1, xrtDeadlineAfter(kHour), nullptr), XWAIT_OK);
  });
  sched.Settle();
  xrtMutexUnlock(&mutex);
  xrtCoCancel(large);
  sched.Run();
  stalled.Run();
}

TEST_P(Sync, AMutexWaiterThatGivesUpLetsThoseBehindItProceed) {
  xrtMutexLock(&mutex_);
  Thread first = Queue(
      &mutex_, [&] { EXPECT_EQ(xrtMutexLockUntil(&mutex_, kNever, token_), XWAIT_CANCELLED); });
  Thread second = Queue(&mutex_, [&] { EXPECT_TRUE(xrtMutexLock(&mutex_)); });
  xrtCancelRequest(token_);
  xrtMutexUnlock(&mutex_);
}

// ---- Read-write lock.

TEST(RwLock, ReadersShareItAndAWriterHasItAlone) {
  xrwlock lock = {};
  int first = 0, second = 0;
  InCrowd([&] {
    for (int i = 0; i < kRounds; i++) {
      bool writes = i % 3 == 0;
      EXPECT_TRUE((writes ? xrtRwLockWrite : xrtRwLockRead)(&lock));
      if (writes) first++;
      if (i % 4 == 0) LetOthersRun();
      if (writes) second++;
      EXPECT_EQ(first, second);
      EXPECT_TRUE((writes ? xrtRwLockUnlockWrite : xrtRwLockUnlockRead)(&lock));
    }
  });
  EXPECT_EQ(first, kCrowd * kRounds / 3);
}

TEST_P(Sync, AReadWriteLockIsUnlockedOnlyAsItIsLocked) {
  Run([&] {
    EXPECT_FAILS(xrtRwLockUnlockRead(&rwlock_), false, XERR_STATE);
    EXPECT_FAILS(xrtRwLockUnlockWrite(&rwlock_), false, XERR_STATE);
    EXPECT_TRUE(xrtRwLockRead(&rwlock_) && xrtRwLockRead(&rwlock_));
    EXPECT_FAILS(xrtRwLockUnlockWrite(&rwlock_), false, XERR_STATE);
    EXPECT_TRUE(xrtRwLockUnlockRead(&rwlock_) && xrtRwLockUnlockRead(&rwlock_));
    EXPECT_EQ(xrtRwLockWriteUntil(&rwlock_, 0, nullptr), XWAIT_OK);
    EXPECT_FAILS(xrtRwLockUnlockRead(&rwlock_), false, XERR_STATE);
    EXPECT_EQ(xrtRwLockWriteUntil(&rwlock_, 0, nullptr), XWAIT_TIMEOUT);
    EXPECT_TRUE(xrtRwLockUnlockWrite(&rwlock_));
  });
}

TEST_P(Sync, AWaitingWriterHoldsBackNewReadersAndThenAdmitsThemTogether) {
  bool has_written = false;
  auto read = [&] {
    xrtRwLockRead(&rwlock_);
    EXPECT_TRUE(has_written);
  };
  xrtRwLockRead(&rwlock_);
  Thread writer = Queue(&rwlock_, [&] {
    has_written = xrtRwLockWrite(&rwlock_);
    xrtRwLockUnlockWrite(&rwlock_);
  });
  EXPECT_EQ(xrtRwLockReadUntil(&rwlock_, 0, nullptr), XWAIT_TIMEOUT);
  Thread readers[] = {Queue(&rwlock_, read), Queue(&rwlock_, read)};
  xrtRwLockUnlockRead(&rwlock_);
}

TEST_P(Sync, AWriterThatGivesUpLetsTheReadersBehindItIn) {
  xrtRwLockRead(&rwlock_);
  Thread writer = Queue(
      &rwlock_, [&] { EXPECT_EQ(xrtRwLockWriteUntil(&rwlock_, kNever, token_), XWAIT_CANCELLED); });
  Thread reader = Queue(&rwlock_, [&] { EXPECT_TRUE(xrtRwLockRead(&rwlock_)); });
  xrtCancelRequest(token_);
}

// ---- Condition variable.

TEST_P(Sync, ASignalEndsTheOldestWaitAndABroadcastAll) {
  std::atomic<int> woken[3] = {};
  auto wait = [&](int number) {
    return Queue(&cond_, [&, number] {
      xrtMutexLock(&mutex_);
      EXPECT_EQ(xrtCondWait(&cond_, &mutex_, kNever, nullptr), XWAIT_OK);
      woken[number]++;
      EXPECT_TRUE(xrtMutexUnlock(&mutex_));
    });
  };
  EXPECT_TRUE(xrtCondSignal(&cond_) && xrtCondBroadcast(&cond_));  // Neither is kept.
  Thread waiters[] = {wait(0), wait(1), wait(2)};
  EXPECT_TRUE(xrtCondSignal(&cond_));
  waiters[0].Join();
  EXPECT_EQ(woken[1] + woken[2], 0);
  EXPECT_EQ(xrt_testing_sync_waiters(&cond_), 2U);
  EXPECT_TRUE(xrtCondBroadcast(&cond_));
}

TEST_P(Sync, AWaitThatGivesUpTakesNoSignalAndStillWaitsForItsMutex) {
  auto wait = [&](xcancel* token, xwaitresult expected) {
    return Queue(&cond_, [this, token, expected] {
      xrtMutexLock(&mutex_);
      EXPECT_EQ(xrtCondWait(&cond_, &mutex_, kNever, token), expected);
      EXPECT_TRUE(xrtMutexUnlock(&mutex_));
    });
  };
  Thread waiters[] = {wait(token_, XWAIT_CANCELLED), wait(nullptr, XWAIT_OK)};
  xrtMutexLock(&mutex_);
  xrtCancelRequest(token_);
  xrtCondSignal(&cond_);
  AwaitWaiters(&mutex_, 2);
  xrtMutexUnlock(&mutex_);
}

TEST(Cond, ASignalThatHasComeStandsAlthoughTheCoroutineIsThenCancelled) {
  Scheduler sched;
  xmutex mutex = {};
  xcond cond = {};
  xcoro* waiter = sched.Spawn([&] {
    xrtMutexLock(&mutex);
    EXPECT_EQ(xrtCondWait(&cond, &mutex, kNever, nullptr), XWAIT_OK);
    EXPECT_TRUE(xrtMutexUnlock(&mutex));
  });
  sched.Settle();
  xrtMutexLock(&mutex);
  xrtCondSignal(&cond);
  xrtCoCancel(waiter);
  sched.Settle();
  EXPECT_EQ(xrt_testing_sync_waiters(&mutex), 1U);
  xrtMutexUnlock(&mutex);
  sched.Run();
}

TEST_P(Sync, AWaitOnAConditionNeedsALockedMutex) {
  Run([&] {
    EXPECT_FAILS(xrtCondWait(&cond_, &mutex_, kNever, nullptr), XWAIT_ERROR, XERR_STATE);
    EXPECT_FAILS(xrtCondWait(&cond_, nullptr, kNever, nullptr), XWAIT_ERROR, XERR_ARGUMENT);
    EXPECT_FAILS(xrtCondBroadcast(nullptr), false, XERR_ARGUMENT);
    EXPECT_EQ(xrtMutexLockUntil(&mutex_, 0, nullptr), XWAIT_OK);
  });
}

// ---- Semaphore.

TEST(Semaphore, ItAdmitsNoMoreThanItHasPermits) {
  xsemaphore semaphore = {};
  std::atomic<size_t> in_use = 0;
  xrtSemaphoreRelease(&semaphore, 3);
  InCrowd([&] {
    for (size_t i = 0; i < kRounds; i++) {
      size_t count = 1 + i % 3;
      EXPECT_EQ(xrtSemaphoreAcquire(&semaphore, count, kNever, nullptr), XWAIT_OK);
      EXPECT_LE(in_use += count, 3U);
      if (i % 4 == 0) LetOthersRun();
      in_use -= count;
      EXPECT_TRUE(xrtSemaphoreRelease(&semaphore, count));
    }
  });
  EXPECT_EQ(TakeAll(&semaphore), 3U);
}

TEST_P(Sync, ASemaphoreServesInOrder) {
  Thread large = Queue(&semaphore_, [&] { EXPECT_EQ(Acquire(3), XWAIT_OK); });
  Thread small = Queue(&semaphore_, [&] { EXPECT_EQ(Acquire(1), XWAIT_OK); });
  xrtSemaphoreRelease(&semaphore_, 2);
  EXPECT_EQ(Acquire(1, 0), XWAIT_TIMEOUT);
  EXPECT_EQ(Acquire(0, 0), XWAIT_OK);
  xrtSemaphoreRelease(&semaphore_, 1);
  large.Join();
  EXPECT_EQ(xrt_testing_sync_waiters(&semaphore_), 1U);
  xrtSemaphoreRelease(&semaphore_, 5);
  EXPECT_EQ(TakeAll(&semaphore_), 4U);
}

TEST_P(Sync, AnAcquireThatGivesUpTakesNothingAndLetsThoseBehindItProceed) {
  xrtSemaphoreRelease(&semaphore_, 2);
  Thread large =
      Queue(&semaphore_, [&] { EXPECT_EQ(Acquire(3, kNever, token_), XWAIT_CANCELLED); });
  Thread small = Queue(&semaphore_, [&] { EXPECT_EQ(Acquire(1), XWAIT_OK); });
  xrtCancelRequest(token_);
  small.Join();
  EXPECT_EQ(TakeAll(&semaphore_), 1U);
}

TEST(Semaphore, ACancelledCoroutineThatHasYetToRunHoldsBackNoNewcomer) {
  Scheduler sched;
  xsemaphore semaphore = {};
  xrtSemaphoreRelease(&semaphore, 2);
  xcoro* large = sched.Spawn(
      [&] { EXPECT_EQ(xrtSemaphoreAcquire(&semaphore, 3, kNever, nullptr), XWAIT_CANCELLED); });
  sched.Settle();
  Thread behind([&] { EXPECT_EQ(xrtSemaphoreAcquire(&semaphore, 1, kNever, nullptr), XWAIT_OK); });
  AwaitWaiters(&semaphore, 2);
  xrtCoCancel(large);
  EXPECT_EQ(TakeAll(&semaphore), 1U);
  behind.Join();
  sched.Run();
}

TEST_P(Sync, AnOverflowOrADoneAtZeroChangesNothing) {
  Run([&] {
    EXPECT_TRUE(xrtSemaphoreRelease(&semaphore_, SIZE_MAX));
    EXPECT_FAILS(xrtSemaphoreRelease(&semaphore_, 1), false, XERR_RANGE);
    EXPECT_EQ(Acquire(SIZE_MAX, 0), XWAIT_OK);
    EXPECT_EQ(Acquire(1, 0), XWAIT_TIMEOUT);

    EXPECT_FAILS(xrtWaitGroupDone(&group_), false, XERR_STATE);
    EXPECT_TRUE(xrtWaitGroupAdd(&group_, 1));
    EXPECT_FAILS(xrtWaitGroupAdd(&group_, SIZE_MAX), false, XERR_RANGE);
    EXPECT_TRUE(xrtWaitGroupDone(&group_));
    EXPECT_TRUE(xrtWaitGroupWait(&group_));
  });
}

// ---- Wait group.

TEST_P(Sync, TheLastDoneEndsAllWaitsEvenIfAnAddFollows) {
  int work = 0;
  auto wait = [&] {
    EXPECT_TRUE(xrtWaitGroupWait(&group_));
    EXPECT_EQ(work, 2);
  };
  xrtWaitGroupAdd(&group_, 2);
  Thread waiters[] = {Queue(&group_, wait), Queue(&group_, wait)};
  work++;
  xrtWaitGroupDone(&group_);
  EXPECT_EQ(xrt_testing_sync_waiters(&group_), 2U);
  work++;
  xrtWaitGroupDone(&group_);
  xrtWaitGroupAdd(&group_, 1);
  EXPECT_EQ(xrtWaitGroupWaitUntil(&group_, 0, nullptr), XWAIT_TIMEOUT);
}

}  // namespace
}  // namespace xrt_testing
