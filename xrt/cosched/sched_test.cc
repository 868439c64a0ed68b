// The scheduler: driving it, posts, closing, and other threads.

#include "xrt/cosched/cosched.h"
#include "xrt/testing/coroutine.h"

namespace xrt_testing {
namespace {

static_assert(XRT_FEATURE_COROUTINE_SCHEDULER);

void Nothing(xcosched* /*sched*/, void* /*data*/) {}

class Sched : public testing::Test {
 protected:
  Scheduler sched_;
  std::string log_;
};

TEST_F(Sched, RunsCoroutinesFirstInFirstOut) {
  for (char name : {'a', 'b', 'c'}) {
    sched_.Spawn([&, name] {
      log_ += name;
      if (name == 'a') sched_.Spawn([&] { log_ += 'd'; });
      xrtCoYield();
      log_ += name;
    });
  }
  EXPECT_EQ(xrtCoSchedAlive(sched_), 3U);
  EXPECT_EQ(log_, "");
  sched_.Run();
  EXPECT_EQ(log_, "abcdabc");
  EXPECT_EQ(xrtCoSchedAlive(sched_), 0U);
}

TEST_F(Sched, StepRunsAtMostOneCoroutine) {
  EXPECT_EQ(xrtCoSchedStep(sched_), XWAIT_CLOSED);
  xcoro* parked = sched_.Spawn([&] { xrtCoPark(); });
  sched_.Spawn([&] { log_ += 'b'; });
  EXPECT_EQ(xrtCoSchedStep(sched_), XWAIT_OK);
  EXPECT_EQ(log_, "");
  EXPECT_EQ(xrtCoSchedStep(sched_), XWAIT_OK);
  EXPECT_EQ(xrtCoSchedStep(sched_), XWAIT_TIMEOUT);
  xrtCoWake(parked);
  EXPECT_EQ(xrtCoSchedStep(sched_), XWAIT_OK);
  EXPECT_EQ(xrtCoSchedStep(sched_), XWAIT_CLOSED);
}

TEST_F(Sched, PollWaitsForWorkUntilItIsClosedAndEmpty) {
  xdeadline deadline = xrtDeadlineAfter(2);
  EXPECT_EQ(xrtCoSchedPollFor(sched_, 2), XWAIT_TIMEOUT);
  EXPECT_GE(xrtMonotonicNow(), deadline);
  EXPECT_FAILS(xrtCoSchedPollFor(sched_, -2), XWAIT_ERROR, XERR_ARGUMENT);
  Thread poster([&] { sched_.Post([&] { log_ += 'p'; }); });
  EXPECT_EQ(xrtCoSchedPollUntil(sched_, XRT_DEADLINE_NEVER), XWAIT_OK);
  EXPECT_EQ(log_, "p");
  Thread closer([&] { xrtCoSchedClose(sched_); });
  EXPECT_EQ(xrtCoSchedPollFor(sched_, XRT_WAIT_FOREVER), XWAIT_CLOSED);
}

TEST_F(Sched, ServeWaitsForMoreUntilItIsClosed) {
  std::atomic<int> runs = 0;
  Thread client([&] {
    for (int i = 1; i <= 3; i++) {
      sched_.Post([&] { sched_.Spawn([&] { runs++; }); });
      WaitUntil([&] { return runs == i; });
    }
    xrtCoSchedClose(sched_);
  });
  EXPECT_TRUE(xrtCoSchedServe(sched_));
  EXPECT_EQ(runs, 3);
}

TEST_F(Sched, PostsRunInOrderOnItsThreadOutsideAnyCoroutine) {
  std::thread::id owner = std::this_thread::get_id();
  Thread([&] {
    for (char name : {'a', 'b', 'c'}) {
      sched_.Post([&, name] {
        EXPECT_EQ(std::this_thread::get_id(), owner);
        EXPECT_EQ(xrtCoSchedCurrent(), sched_);
        EXPECT_EQ(xrtCoCurrent(), nullptr);
        log_ += name;
      });
    }
  }).Join();
  sched_.Run();
  EXPECT_EQ(log_, "abc");
  EXPECT_EQ(xrtCoSchedCurrent(), nullptr);
}

TEST_F(Sched, RefusesThe1025thPendingPostButNoWakeUp) {
  xcoro* parked = sched_.Spawn([] { EXPECT_EQ(xrtCoPark(), XWAIT_OK); });
  sched_.Settle();
  for (int i = 0; i < 1024; i++) ASSERT_TRUE(xrtCoSchedPost(sched_, Nothing, nullptr));
  EXPECT_FAILS(xrtCoSchedPost(sched_, Nothing, nullptr), false, XERR_AGAIN);
  Thread([&] { EXPECT_TRUE(xrtCoWake(parked)); }).Join();
  sched_.Run();
  EXPECT_TRUE(xrtCoSchedPost(sched_, Nothing, nullptr));
  sched_.Run();
}

TEST_F(Sched, APostThatPostsItselfStarvesNoCoroutine) {
  std::function<void()> again = [&] {
    if (log_.empty()) sched_.Post(again);
  };
  sched_.Post(again);
  sched_.Spawn([&] {
    xrtCoSleep(1);
    log_ = "done";
  });
  sched_.Run();
  EXPECT_EQ(log_, "done");
}

TEST_F(Sched, CloseCancelsEveryCoroutineAndRunsAcceptedPosts) {
  xcoro* parked = sched_.Spawn([] { EXPECT_EQ(xrtCoPark(), XWAIT_CANCELLED); });
  Token token(xrtCoCancelToken(parked));
  sched_.Settle();
  sched_.Spawn([] { EXPECT_TRUE(xrtCoStopping()); });
  sched_.Post([&] { log_ += 'p'; });
  Thread([&] { EXPECT_TRUE(xrtCoSchedClose(sched_)); }).Join();
  EXPECT_TRUE(xrtCancelRequested(token));
  EXPECT_TRUE(xrtCoSchedClose(sched_));
  EXPECT_FAILS(xrtCoSchedPost(sched_, Nothing, nullptr), false, XERR_CLOSED);
  EXPECT_FAILS(xrtCoGo(sched_, Return, nullptr, nullptr), false, XERR_CLOSED);
  sched_.Run();
  EXPECT_EQ(log_, "p");
}

TEST_F(Sched, DestroyIsRefusedWhileAnythingIsLeft) {
  sched_.Spawn([] {});
  EXPECT_FAILS(xrtCoSchedDestroy(sched_), false, XERR_STATE);
  sched_.Run();
  sched_.Post([&] { EXPECT_FAILS(xrtCoSchedDestroy(sched_), false, XERR_STATE); });
  EXPECT_FAILS(xrtCoSchedDestroy(sched_), false, XERR_STATE);
  sched_.Run();
}

TEST_F(Sched, CannotBeDrivenFromInside) {
  auto drive = [&] { EXPECT_FAILS(xrtCoSchedRun(sched_), false, XERR_STATE); };
  sched_.Spawn(drive);
  sched_.Post(drive);
  sched_.Run();
}

TEST_F(Sched, BelongsToItsThread) {
  xcoro* finished = sched_.Spawn([] {});
  sched_.Run();
  Thread([&] {
    for (auto call : {xrtCoSchedRun, xrtCoSchedServe, xrtCoSchedDestroy}) {
      EXPECT_FAILS(call(sched_), false, XERR_STATE);
    }
    EXPECT_FAILS(xrtCoSchedStep(sched_), XWAIT_ERROR, XERR_STATE);
    EXPECT_FAILS(xrtCoSchedAlive(sched_), 0U, XERR_STATE);
    EXPECT_FAILS(xrtCoSpawn(sched_, Return, nullptr, nullptr), nullptr, XERR_STATE);
    EXPECT_FAILS(xrtCoDestroy(finished), false, XERR_STATE);
    EXPECT_FAILS(xrtCoResult(finished), nullptr, XERR_STATE);
    EXPECT_FAILS(xrtCoCancelToken(finished), nullptr, XERR_STATE);
  }).Join();
}

TEST_F(Sched, RefusesNull) {
  for (auto call : {xrtCoSchedRun, xrtCoSchedClose})
    EXPECT_FAILS(call(nullptr), false, XERR_ARGUMENT);
  for (auto call : {xrtCoCancel, xrtCoWake}) EXPECT_FAILS(call(nullptr), false, XERR_ARGUMENT);
  EXPECT_FAILS(xrtCoSchedPost(sched_, nullptr, nullptr), false, XERR_ARGUMENT);
  EXPECT_FAILS(xrtCoGo(sched_, nullptr, nullptr, nullptr), false, XERR_ARGUMENT);
  EXPECT_FAILS(xrtCoGo(nullptr, Return, nullptr, nullptr), false, XERR_ARGUMENT);
  EXPECT_TRUE(xrtCoSchedDestroy(nullptr));
  EXPECT_TRUE(xrtCoDestroy(nullptr));
}

TEST_F(Sched, SleepsInTheKernelWhileIdle) {
  std::atomic<xcoro*> parked = nullptr;
  Thread owner([&] {
    CoroutineContext().Run([&] {
      parked = xrtCoCurrent();
      EXPECT_EQ(xrtCoPark(), XWAIT_OK);
    });
  });
  WaitUntil([&] { return parked != nullptr; });
  owner.WaitUntilAsleep();
  xrtCoWake(parked);
}

TEST_F(Sched, WhoeverSeesAWakeCancelPostOrCloseMayFreeEverything) {
  for (int round = 0; round < 120; round++) {
    xcosched* sched = xrtCoSchedCreate();
    auto park = [](void*) { return Item(xrtCoPark()); };
    xcoro* parked = xrtCoSpawn(sched, park, nullptr, nullptr);
    Thread other([=] {
      auto wake = [](xcosched*, void* data) { xrtCoWake(static_cast<xcoro*>(data)); };
      EXPECT_TRUE(round % 4 == 0   ? xrtCoWake(parked)
                  : round % 4 == 1 ? xrtCoCancel(parked)
                  : round % 4 == 2 ? xrtCoSchedPost(sched, wake, parked)
                                   : xrtCoSchedClose(sched));
    });
    EXPECT_TRUE(xrtCoSchedRun(sched));
    EXPECT_EQ(xrtCoResult(parked), Item(round % 2 ? XWAIT_CANCELLED : XWAIT_OK));
    EXPECT_TRUE(xrtCoSchedDestroy(sched));
  }
}

// However long a run of switches the quick turns have earned, and wherever in it they stop.
TEST_F(Sched, ADueTimerWaitsAtMostSixteenTurns) {
  for (int quick_turns = 300; quick_turns < 430; quick_turns += 7) {
    xdeadline deadline = xrtDeadlineAfter(2);
    bool is_awake = false;
    sched_.Spawn([&] { is_awake = xrtCoSleepUntil(deadline) == XWAIT_OK; });
    sched_.Spawn([&] {
      for (int i = 0; i < quick_turns; i++) xrtCoYield();
      WaitUntil([&] { return xrtMonotonicNow() >= deadline; });
      int late_turns = 0;
      while (!is_awake) {
        xrtCoYield();
        late_turns++;
      }
      EXPECT_LE(late_turns, 16);
    });
    sched_.Run();
  }
}

TEST_F(Sched, SoDoesOneThatStartsAfterTheQuickTurns) {
  for (int quick_turns = 300; quick_turns < 430; quick_turns += 7) {
    xdeadline deadline = XRT_DEADLINE_NEVER;
    bool is_awake = false;
    sched_.Spawn([&] {
      for (int i = 0; i < quick_turns; i++) xrtCoYield();
      is_awake = xrtCoSleepUntil(deadline = xrtDeadlineAfter(1)) == XWAIT_OK;
    });
    sched_.Spawn([&] {
      while (deadline == XRT_DEADLINE_NEVER) xrtCoYield();
      WaitUntil([&] { return xrtMonotonicNow() >= deadline; });
      int late_turns = 0;
      while (!is_awake) {
        xrtCoYield();
        late_turns++;
      }
      EXPECT_LE(late_turns, 16);
    });
    sched_.Run();
  }
}

}  // namespace
}  // namespace xrt_testing
