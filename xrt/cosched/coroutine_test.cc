// One coroutine: its handle, its token and its suspensions.

#include "xrt/testing/coroutine.h"

#include <algorithm>
#include <random>

#include "xrt/cosched/cosched.h"

namespace xrt_testing {
namespace {

class Coroutine : public testing::Test {
 protected:
  void TearDown() override { sched_.Run(); }

  Scheduler sched_;
  std::string log_;
};

TEST_F(Coroutine, ItsHandleKeepsItsResultUntilDestroyed) {
  xcoro* handle = xrtCoSpawn(sched_, Return, Item(7), nullptr);
  EXPECT_FAILS(xrtCoResult(handle), nullptr, XERR_STATE);
  EXPECT_FAILS(xrtCoDestroy(handle), false, XERR_STATE);
  sched_.Run();
  EXPECT_EQ(xrtCoResult(handle), Item(7));
  EXPECT_TRUE(xrtCoDestroy(handle));
}

TEST_F(Coroutine, KnowsItselfAndItsScheduler) {
  xcoro* handle = sched_.Spawn([&] {
    EXPECT_EQ(xrtCoCurrent(), handle);
    EXPECT_EQ(xrtCoSchedCurrent(), sched_);
  });
  sched_.Run();
  EXPECT_EQ(xrtCoCurrent(), nullptr);
}

TEST_F(Coroutine, DetachedOnesLeaveNothingThatPilesUp) {
  auto wave = [&] {
    for (int i = 0; i < 1100; i++) ASSERT_TRUE(xrtCoGo(sched_, Return, nullptr, nullptr));
    sched_.Run();
  };
  int64_t before = LiveBlocks();
  wave();
  wave();
  EXPECT_LT(LiveBlocks() - before, 100);
}

TEST_F(Coroutine, StartsAfreshInAReusedRecord) {
  auto litter = [](void* data) {
    xrtCoShield(true);
    xrtCoWake(xrtCoCurrent());
    xrtCoWake(nullptr);
    if (data) xrtCoCancel(xrtCoCurrent());
    return data;
  };
  for (void* cancel : {Item(0), Item(1)}) {
    ASSERT_TRUE(xrtCoGo(sched_, litter, cancel, nullptr));
    sched_.Run();
    sched_.Spawn([] {
      EXPECT_EQ(xrtGetError(), nullptr);
      EXPECT_FALSE(xrtCoShield(false));
      EXPECT_EQ(xrtCoParkFor(0), XWAIT_TIMEOUT);
    });
    sched_.Run();
  }
}

TEST_F(Coroutine, ReservedArgumentsMustBeZero) {
  for (int i = 0; i < 3; i++) {
    xcoroargs args = {};
    args.Reserved[i] = &args;
    EXPECT_FAILS(xrtCoSpawn(sched_, Return, nullptr, &args), nullptr, XERR_ARGUMENT);
  }
}

TEST_F(Coroutine, KeepsItsOwnLastError) {
  sched_.Spawn([] {
    xrtCoWake(nullptr);
    xrtCoYield();
    EXPECT_TRUE(FailedWith(XERR_ARGUMENT));
  });
  sched_.Spawn([] {
    EXPECT_EQ(xrtGetError(), nullptr);
    xrtCoJoin(xrtCoCurrent());
  });
  sched_.Run();
  EXPECT_EQ(xrtGetError(), nullptr);
}

TEST_F(Coroutine, SuspensionsNeedACoroutineAndASaneTimeout) {
  EXPECT_FAILS(xrtCoYield(), XWAIT_ERROR, XERR_STATE);
  EXPECT_FAILS(xrtCoSleep(1), XWAIT_ERROR, XERR_STATE);
  EXPECT_FAILS(xrtCoPark(), XWAIT_ERROR, XERR_STATE);
  EXPECT_FAILS(xrtCoShield(true), false, XERR_STATE);
  EXPECT_FALSE(xrtCoStopping());
  xcoro* other = sched_.Spawn([] {});
  EXPECT_FAILS(xrtCoJoin(other), XWAIT_ERROR, XERR_STATE);
  sched_.Spawn([other] {
    EXPECT_FAILS(xrtCoSleep(-2), XWAIT_ERROR, XERR_ARGUMENT);
    EXPECT_FAILS(xrtCoParkFor(-2), XWAIT_ERROR, XERR_ARGUMENT);
    EXPECT_FAILS(xrtCoJoinFor(other, -2), XWAIT_ERROR, XERR_ARGUMENT);
    EXPECT_FAILS(xrtCoJoin(nullptr), XWAIT_ERROR, XERR_ARGUMENT);
  });
}

TEST_F(Coroutine, EverySuspensionAnswersToAChildOfTheGivenToken) {
  Token parent;
  xcoro* endless = sched_.Spawn([] { xrtCoPark(); });
  std::function<xwaitresult()> suspensions[] = {
      xrtCoPark, [] { return xrtCoSleep(XRT_WAIT_FOREVER); }, [] { return xrtCoSleep(kHour); },
      [&] { return xrtCoJoin(endless); }};
  for (auto& suspend : suspensions) {
    sched_.Spawn(
        [&] {
          EXPECT_FALSE(xrtCoStopping());
          EXPECT_EQ(suspend(), XWAIT_CANCELLED);
          EXPECT_EQ(suspend(), XWAIT_CANCELLED);
          EXPECT_TRUE(xrtCoStopping());
        },
        ChildOf(parent));
  }
  sched_.Settle();
  Thread([&] { xrtCancelRequest(parent); }).Join();
  sched_.Settle();
  EXPECT_EQ(xrtCoSchedAlive(sched_), 1U);
  xrtCoWake(endless);
}

TEST_F(Coroutine, ItsTokenFlowsDownOnlyAndOutlivesIt) {
  Token parent;
  xcoro* handle = sched_.Spawn([] { EXPECT_EQ(xrtCoPark(), XWAIT_CANCELLED); }, ChildOf(parent));
  Token token(xrtCoCancelToken(handle));
  EXPECT_TRUE(xrtCancelRequest(token));
  sched_.Run();
  EXPECT_TRUE(xrtCoDestroy(handle));
  EXPECT_TRUE(xrtCancelRequested(token));
  EXPECT_FALSE(xrtCancelRequested(parent));
}

TEST_F(Coroutine, AnOldTokenDoesNotReachALaterCoroutine) {
  xcoro* old = sched_.Spawn([] {});
  Token token(xrtCoCancelToken(old));
  sched_.Run();
  xrtCoDestroy(old);
  sched_.Spawn([] { EXPECT_FALSE(xrtCoStopping()); });
  xrtCancelRequest(token);
}

TEST_F(Coroutine, CancelledItStillRunsAndYieldStillYields) {
  xrtCoCancel(sched_.Spawn([&] {
    EXPECT_EQ(xrtCoYield(), XWAIT_CANCELLED);
    log_ += 'a';
    xrtCoWake(xrtCoCurrent());
    EXPECT_EQ(xrtCoPark(), XWAIT_OK);
    EXPECT_EQ(xrtCoParkFor(0), XWAIT_CANCELLED);
    EXPECT_EQ(xrtCoSleep(0), XWAIT_CANCELLED);
  }));
  sched_.Spawn([&] { log_ += 'b'; });
  sched_.Run();
  EXPECT_EQ(log_, "ba");
}

TEST_F(Coroutine, ShieldedItIgnoresItsTokenButNotItsDeadlines) {
  xrtCoCancel(sched_.Spawn([&] {
    EXPECT_FALSE(xrtCoShield(true));
    EXPECT_TRUE(xrtCoStopping());
    EXPECT_EQ(xrtCoYield(), XWAIT_OK);
    EXPECT_EQ(xrtCoParkFor(1), XWAIT_TIMEOUT);
    EXPECT_EQ(xrtCoJoin(sched_.Spawn([] { xrtCoSleep(1); })), XWAIT_OK);
    EXPECT_TRUE(xrtCoShield(false));
    EXPECT_EQ(xrtCoPark(), XWAIT_CANCELLED);
  }));
}

TEST_F(Coroutine, ACancelBeatsADeadlineThatPassedBeforeItRan) {
  xcoro* late = sched_.Spawn([] { EXPECT_EQ(xrtCoParkFor(1), XWAIT_CANCELLED); });
  sched_.Spawn([late] { xrtCoCancel(late); });
  xrtCoSchedStep(sched_);
  xdeadline passed = xrtDeadlineAfter(1);
  WaitUntil([&] { return xrtMonotonicNow() >= passed; });
}

TEST_F(Coroutine, WakesStoreOnePermitThatSleepIgnores) {
  xcoro* sleeper = sched_.Spawn([] {
    xdeadline deadline = xrtDeadlineAfter(3);
    EXPECT_EQ(xrtCoSleep(3), XWAIT_OK);
    EXPECT_GE(xrtMonotonicNow(), deadline);
    EXPECT_EQ(xrtCoPark(), XWAIT_OK);
    deadline = xrtDeadlineAfter(2);
    EXPECT_EQ(xrtCoParkUntil(deadline), XWAIT_TIMEOUT);
    EXPECT_GE(xrtMonotonicNow(), deadline);
  });
  xrtCoSchedStep(sched_);
  xrtCoWake(sleeper);
  xrtCoWake(sleeper);
}

TEST_F(Coroutine, SleepingForNoTimeYields) {
  sched_.Spawn([&] {
    EXPECT_EQ(xrtCoSleep(0), XWAIT_OK);
    log_ += 'a';
  });
  sched_.Spawn([&] { log_ += 'b'; });
  sched_.Run();
  EXPECT_EQ(log_, "ba");
}

TEST_F(Coroutine, SleepersNeverWakeEarlyAndSurviveOthersLeavingTheHeap) {
  std::vector<xcoro*> leavers;
  int woken = 0;
  for (int i = 0; i < 200; i++) {
    xcoro* sleeper = sched_.Spawn([&, i] {
      xdeadline deadline = xrtMonotonicNow() + (i % 3 ? 1 : kHour) * (i * 37 % 101 + 1) * 50000;
      if (xrtCoSleepUntil(deadline) != XWAIT_OK) return;
      EXPECT_GE(xrtMonotonicNow(), deadline);
      woken++;
    });
    if (i % 3 == 0) leavers.push_back(sleeper);
  }
  sched_.Spawn([&] { std::for_each(leavers.begin(), leavers.end(), xrtCoCancel); });
  sched_.Run();
  EXPECT_EQ(woken + leavers.size(), 200U);
}

TEST_F(Coroutine, SeveralMayJoinOne) {
  xcoro* target = sched_.Spawn([&] {
    xrtCoPark();
    log_ += 't';
  });
  for (char name : {'a', 'b'}) {
    sched_.Spawn([&, name] {
      EXPECT_EQ(xrtCoJoin(target), XWAIT_OK);
      EXPECT_EQ(xrtCoJoinFor(target, 0), XWAIT_OK);
      log_ += name;
    });
  }
  sched_.Spawn([&] {
    EXPECT_EQ(xrtCoJoinUntil(target, 0), XWAIT_TIMEOUT);
    EXPECT_EQ(xrtCoJoinFor(target, 1), XWAIT_TIMEOUT);
    xrtCoWake(target);
  });
  sched_.Run();
  EXPECT_EQ(log_, "tab");
}

TEST_F(Coroutine, AJoinThatClosesACycleIsRefused) {
  xcoro* ring[3];
  ring[0] = sched_.Spawn([&] { EXPECT_EQ(xrtCoJoin(ring[1]), XWAIT_OK); });
  ring[1] = sched_.Spawn([&] { EXPECT_EQ(xrtCoJoin(ring[2]), XWAIT_OK); });
  ring[2] = sched_.Spawn([&] {
    for (xcoro* each : ring) EXPECT_FAILS(xrtCoJoin(each), XWAIT_ERROR, XERR_STATE);
  });
  sched_.Run();
}

TEST_F(Coroutine, JoinsAtRandomAreRefusedExactlyWhenTheyCloseACycle) {
  constexpr size_t kCount = 40, kNobody = kCount;
  std::mt19937 random(1);
  for (int round = 0; round < 20; round++) {
    std::vector<xcoro*> all(kCount);
    std::vector<size_t> joining(kCount, kNobody);
    size_t joined = 0;
    for (size_t self = 0; self < kCount; self++) {
      all[self] = sched_.Spawn([&, self] {
        for (int tries = 0; tries < 20; tries++) {
          size_t target = random() % kCount, root = target;
          while (joining[root] != kNobody) root = joining[root];
          if (root == self) {
            EXPECT_FAILS(xrtCoJoin(all[target]), XWAIT_ERROR, XERR_STATE);
            continue;
          }
          joining[self] = target;
          EXPECT_EQ(xrtCoJoin(all[target]), XWAIT_OK);
          joining[self] = kNobody;
          joined++;
          return;
        }
      });
    }
    sched_.Run();
    EXPECT_GT(joined, kCount / 2);
  }
}

TEST_F(Coroutine, AJoinThatWasCancelledIsNoPartOfACycle) {
  xcoro* pair[2];
  pair[0] = sched_.Spawn([&] { EXPECT_EQ(xrtCoJoin(pair[1]), XWAIT_CANCELLED); });
  pair[1] = sched_.Spawn([&] {
    xrtCoCancel(pair[0]);
    EXPECT_EQ(xrtCoJoin(pair[0]), XWAIT_OK);
  });
  sched_.Run();
}

TEST_F(Coroutine, JoiningOneOfAnotherSchedulerIsRefused) {
  Scheduler other;
  xcoro* stranger = other.Spawn([] {});
  sched_.Spawn([&] { EXPECT_FAILS(xrtCoJoin(stranger), XWAIT_ERROR, XERR_STATE); });
  sched_.Run();
  other.Run();
}

}  // namespace
}  // namespace xrt_testing
