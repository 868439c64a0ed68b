#include <algorithm>
#include <mutex>
#include <set>

#include "xrt/testing/channel.h"
#include "xrt/testing/dump.h"
#include "xrt/testing/task.h"
#include "xrt/xrt.h"

namespace xrt_testing {
namespace {

static_assert(XRT_FEATURE_TASK_GROUP && XRT_FEATURE_TASK_CASE);

// Its parameter is the number of a pool's threads, or 0 for a scheduler.
class AnyGroup : public testing::TestWithParam<size_t> {
 protected:
  // Runs `body` in a coroutine there, to its end.
  static void Run(const std::function<void()>& body) {
    if (GetParam()) {
      Pool(GetParam()).Go(body);
    } else {
      CoroutineContext().Run(body);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Threads, AnyGroup, testing::Values(0, 1, 8),
                         testing::PrintToStringParamName());

// Collects what is dropped.
struct Dropped {
  std::mutex mutex;
  std::multiset<uintptr_t> failures;

  xgroupargs Args() {
    auto drop = [](void* error, void* context) {
      auto* self = static_cast<Dropped*>(context);
      std::lock_guard<std::mutex> hold(self->mutex);
      self->failures.insert(Number(error));
    };
    return {nullptr, nullptr, 0, drop, this, {}};
  }
};

TEST_P(AnyGroup, WaitsForTasksAndForThoseThatTheyAdd) {
  Run([] {
    Group group;
    void* error = kUntouched;
    EXPECT_EQ(group.Wait(&error), XWAIT_OK);
    for (int round = 0; round < 2; round++) {
      std::vector<int> runs(40);
      xpool* pool = xrtPoolCurrent();
      xcosched* sched = xrtCoSchedCurrent();
      for (size_t i = 0; i < runs.size(); i += 2) {
        group.Go([&, i] {
          EXPECT_TRUE(pool ? xrtPoolCurrent() == pool : xrtCoSchedCurrent() == sched);
          runs[i] += xrtCoSleep(1) == XWAIT_OK;
          group.Go([&, i] { runs[i + 1]++; });
        });
      }
      EXPECT_EQ(group.Wait(&error), XWAIT_OK);
      EXPECT_EQ(error, nullptr);
      EXPECT_EQ(runs, std::vector<int>(40, 1));
    }
  });
}

TEST_P(AnyGroup, TheFirstFailureCancelsTheRestAndEachIsTakenOrDroppedOnce) {
  Run([] {
    for (bool takes : {false, true}) {
      Dropped dropped;
      {
        Group group(dropped.Args());
        for (uintptr_t number : {2, 3}) {
          group.Go([=] {
            ParkUntilCancelled();
            EXPECT_EQ(xrtCancelCause(Token(xrtCoCancelToken(xrtCoCurrent()))), XRT_CAUSE_FAILURE);
            return Item(number);
          });
        }
        group.Go([] { return Item(1); });
        EXPECT_EQ(group.Wait(), XWAIT_CANCELLED);
        EXPECT_EQ(dropped.failures, (std::multiset<uintptr_t>{2, 3}));
        for (void* expected : {Item(1), Item(0)}) {
          void* error = expected;
          EXPECT_EQ(group.Wait(takes ? &(error = kUntouched) : nullptr), XWAIT_CANCELLED);
          EXPECT_EQ(error, expected);
        }
        EXPECT_FALSE(xrtCoStopping());
      }
      EXPECT_EQ(dropped.failures.count(1), takes ? 0U : 1U);
    }
  });
}

TEST_P(AnyGroup, ACancelledWaiterCancelsItAndStillWaits) {
  Run([] {
    Token other, own(xrtCoCancelToken(xrtCoCurrent()));
    Group group(In(nullptr, 0, other));
    bool has_ended = false;
    group.Go([&] {
      xrtCancelRequestCause(own, Item(1));
      ParkUntilCancelled();
      xrtCoShield(true);
      has_ended = xrtCoSleep(5) == XWAIT_OK;
    });
    void* error = kUntouched;
    EXPECT_EQ(group.Wait(&error), XWAIT_CANCELLED);
    EXPECT_TRUE(has_ended && !error && !xrtCancelRequested(other));
    EXPECT_EQ(xrtCancelCause(group.token()), Item(1));
  });
}

TEST_P(AnyGroup, ItsParentIsTheCallersTokenUnlessThatIsShielded) {
  Run([] {
    Group before;
    xrtCoShield(true);
    xrtCoCancel(xrtCoCurrent());
    Group cleanup;
    cleanup.Go([] { EXPECT_EQ(xrtCoSleep(1), XWAIT_OK); });
    EXPECT_EQ(cleanup.Wait(), XWAIT_OK);
    bool has_run = false;
    before.Go([&] { has_run = xrtCoStopping(); });
    EXPECT_EQ(before.Wait(), XWAIT_CANCELLED);
    EXPECT_TRUE(has_run);
  });
}

TEST_P(AnyGroup, NoMoreThanItsLimitRunAtOnce) {
  Run([] {
    std::atomic<int> running = 0, ended = 0;
    Group group(In(nullptr, 3));
    xwaitgroup first_three = {};
    xrtWaitGroupAdd(&first_three, 3);
    for (int i = 0; i < 60; i++) {
      group.Go([&, i] {
        EXPECT_LE(++running, 3);
        i < 3 ? (void)(xrtWaitGroupDone(&first_three) && xrtWaitGroupWait(&first_three))
              : (void)xrtCoYield();
        running--, ended++;
        return Item(i == 30);
      });
    }
    EXPECT_EQ(group.Wait(), XWAIT_CANCELLED);
    EXPECT_EQ(ended, 60);
  });
}

TEST_P(AnyGroup, DestroyCancelsTheTasksThatAreLeftAndWaits) {
  Run([] {
    std::atomic<int> ended = 0;
    {
      Group group(In(nullptr, 2));
      for (int i = 0; i < 5; i++) group.Go([&] { ParkUntilCancelled(), xrtCoYield(), ended++; });
    }
    EXPECT_EQ(ended, 5);
  });
}

TEST_P(AnyGroup, ATasksTokenMayOutliveItAndIsNoOtherTasks) {
  Run([] {
    Group group(In(nullptr, 1));
    xcancel* kept = nullptr;
    group.Go([&] { kept = xrtCoCancelToken(xrtCoCurrent()); });
    group.Go([&] { EXPECT_TRUE(xrtCancelRequest(kept) && !xrtCoStopping()); });
    group.Go([] { xrtCoCancel(xrtCoCurrent()); });
    group.Go([] { EXPECT_FALSE(xrtCoStopping()); });
    EXPECT_EQ(group.Wait(), XWAIT_OK);
    xrtCancelDestroy(kept);
  });
}

TEST_P(AnyGroup, RefusesAWaitThatCouldNeverEnd) {
  Run([] {
    Group group;
    group.Go([&] {
      void* error = kUntouched;
      EXPECT_FAILS(group.Wait(&error), XWAIT_ERROR, XERR_STATE);
      EXPECT_EQ(error, nullptr);
      EXPECT_FAILS(xrtGroupDestroy(group), false, XERR_STATE);
    });
    EXPECT_EQ(group.Wait(), XWAIT_OK);

    group.Go(ParkUntilCancelled);
    xcancelproc wait = [](void* data) {
      EXPECT_FAILS(xrtGroupWait(static_cast<xgroup*>(data), nullptr), XWAIT_ERROR, XERR_STATE);
    };
    Token token(xrtCancelChildUntil(nullptr, 0));
    xrtCancelUnwatch(xrtCancelWatch(token, wait, group));
  });
}

TEST_P(AnyGroup, ItsCaseIsReadyWhileItHasNoTask) {
  Run([] {
    Group group;
    Channel channel;
    xchannelcase cases[] = {xrtChannelCaseSend(channel, nullptr), xrtGroupCaseDone(group)};
    EXPECT_EQ(xrtChannelSelectTry(cases, 2).Index, 1U);
    group.Go([&] {
      void* item;
      xrtChannelRecvAwait(channel, &item);
      return xrtCoSleep(1), Item(1);
    });
    EXPECT_EQ(xrtChannelSelectTry(&cases[1], 1).Wait, XWAIT_TIMEOUT);
    EXPECT_EQ(xrtChannelSelectAwait(cases, 2).Index, 0U);
    xchannelselectresult done = xrtChannelSelectAwait(cases, 2);
    EXPECT_TRUE(done.Index == 1 && done.Result == XCHANNEL_OK);
    void* error;
    EXPECT_TRUE(group.Wait(&error) == XWAIT_CANCELLED && error == Item(1));
  });
}

TEST(Group, AThreadUsesOneOfAPoolAndClosingThePoolCancelsIt) {
  Pool pool(2);
  Group idle(In(pool)), group(In(pool, 1));
  std::atomic<int> ended = 0;
  for (int i = 0; i < 3; i++) group.Go([&] { ParkUntilCancelled(), ended++; });
  xchannelcase done = xrtGroupCaseDone(group);
  EXPECT_EQ(xrtChannelSelectFor(&done, 1, 1).Wait, XWAIT_TIMEOUT);
  Thread closer([&] { xrtPoolClose(pool); });
  EXPECT_EQ(xrtChannelSelect(&done, 1).Wait, XWAIT_OK);
  EXPECT_EQ(group.Wait(), XWAIT_CANCELLED);
  EXPECT_EQ(ended, 3);
  closer.Join();
  EXPECT_EQ(idle.Wait(), XWAIT_CANCELLED);
  EXPECT_FAILS(group.Go([] {}), false, XERR_CLOSED);
  EXPECT_EQ(Group(In(pool)).Wait(), XWAIT_CANCELLED);
}

TEST(Group, OneThatIsLeftKeepsItsPoolWhichGoesOnWorking) {
  Pool pool(2);
  Group group(In(pool));
  int runs = 0;
  for (int expected : {1, 2}) {
    group.Go([&] { xrtCoSleep(1), runs++; });
    EXPECT_FAILS(xrtPoolDestroy(pool), false, XERR_STATE);
    EXPECT_EQ(runs, expected);
  }
}

TEST(Group, ASchedulerRunsTasksFromAnyThreadAndCancelsThemAtItsClose) {
  Scheduler sched;
  std::unique_ptr<Group> group;
  sched.Spawn([&] { xrtCoShield(true), group = std::make_unique<Group>(); });
  sched.Run();
  EXPECT_FAILS(xrtCoSchedDestroy(sched), false, XERR_STATE);
  EXPECT_EQ(group->Wait(), XWAIT_OK);

  int runs = 0;
  Thread([&] { group->Go([&] { runs++; }, Named("late")); }).Join();
  EXPECT_FAILS(group->Wait(), XWAIT_ERROR, XERR_STATE);
  EXPECT_FAILS(xrtGroupDestroy(*group), false, XERR_STATE);
  EXPECT_EQ(Dump(sched),
            "0 coroutines\ntask \"late\": not started; in group " + Address(*group) + "\n");
  sched.Run();
  EXPECT_EQ(runs, 1);

  for (int i = 0; i < 2; i++) group->Go([&] { ParkUntilCancelled(), runs++; });
  EXPECT_EQ(xrtCoSchedStep(sched), XWAIT_OK);
  EXPECT_EQ(xrtCoSchedAlive(sched), 1U);
  xrtCoSchedClose(sched);
  EXPECT_FAILS(group->Go([] {}), false, XERR_CLOSED);
  Thread waiter([&] { EXPECT_EQ(group->Wait(), XWAIT_CANCELLED); });
  sched.Run();
  waiter.Join();
  EXPECT_EQ(runs, 3);
  group.reset();
}

TEST(Group, ASimulationsSeedDecidesTheOrderOfItsTasks) {
  auto order_for = [](uint64_t seed) {
    Numbers order;
    Scheduler sched(xrtCoSchedCreateSim(seed));
    sched.Spawn([&] {
      Group group;
      for (uintptr_t i = 0; i < 20; i++) group.Go([&, i] { order.push_back(i); });
      group.Wait();
    });
    sched.Run();
    return order;
  };
  EXPECT_EQ(order_for(1), order_for(1));
  EXPECT_NE(order_for(1), order_for(2));
}

TEST(Group, RefusesBadArguments) {
  EXPECT_FAILS(xrtGroupCreate(nullptr), nullptr, XERR_STATE);
  EXPECT_FAILS(xrtGroupGo(nullptr, Return, nullptr, nullptr), false, XERR_ARGUMENT);
  EXPECT_FAILS(xrtGroupToken(nullptr), nullptr, XERR_ARGUMENT);
  EXPECT_FAILS(xrtGroupWait(nullptr, nullptr), XWAIT_ERROR, XERR_ARGUMENT);
  EXPECT_TRUE(xrtGroupDestroy(nullptr));
  xchannelcase done = xrtGroupCaseDone(nullptr);
  EXPECT_FAILS(xrtChannelSelectTry(&done, 1).Wait, XWAIT_ERROR, XERR_ARGUMENT);
  Pool pool(1);
  xgroupargs reserved = In(pool);
  reserved.Reserved[2] = Item(1);
  EXPECT_FAILS(xrtGroupCreate(&reserved), nullptr, XERR_ARGUMENT);
  Group group(In(pool));
  EXPECT_FAILS(xrtGroupGo(group, nullptr, nullptr, nullptr), false, XERR_ARGUMENT);
  EXPECT_FAILS(group.Go([] {}, ChildOf(group.token())), false, XERR_ARGUMENT);
}

}  // namespace
}  // namespace xrt_testing
