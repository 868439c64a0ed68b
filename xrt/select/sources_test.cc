// The cases that are no channels, in every select. xrt/cosched/case_test.cc has the descriptors'.

#include <array>
#include <set>

#include "xrt/testing/channel.h"
#include "xrt/testing/coroutine.h"
#include "xrt/testing/dump.h"
#include "xrt/testing/sync.h"
#include "xrt/xrt.h"

namespace xrt_testing {
namespace {

using Cases = std::vector<xchannelcase>;

struct Spelling {
  const char* name;
  std::unique_ptr<Context> (*make_context)();
  bool by_priority;
  xchannelselectresult (*select)(const xchannelcase* cases, size_t count, xdeadline deadline);
};

void PrintTo(const Spelling& spelling, std::ostream* out) { *out << spelling.name; }

template <auto select>
xchannelselectresult WithToken(const xchannelcase* cases, size_t count, xdeadline deadline) {
  return select(cases, count, deadline, TokenContext::Current());
}

class Sources : public SpellingTest<Spelling> {
 protected:
  ~Sources() override {
    EXPECT_EQ(xrt_testing_sync_waiters(&semaphore_) + channel_.waiters(), 0U);
    EXPECT_TRUE(xrtEventDestroy(event_));
  }

  xchannelselectresult SelectHere(const Cases& cases, xdeadline deadline = kNever) {
    return GetParam().select(cases.data(), cases.size(), deadline);
  }

  xchannelselectresult Select(const Cases& cases, xdeadline deadline = kNever) {
    xchannelselectresult result = {};
    Run([&] { result = SelectHere(cases, deadline); });
    return result;
  }

  xchannelcase Permits(size_t count) { return xrtSemaphoreCaseAcquire(&semaphore_, count); }

  xsemaphore semaphore_ = {};
  xevent* event_ = xrtEventCreate(false, false);
  Token token_;
  Channel channel_;
  void* out_ = kUntouched;
  xchannelcase permit_ = Permits(1), signal_ = xrtChannelCaseEvent(event_),
               stop_ = xrtChannelCaseCancel(token_), receive_ = xrtChannelCaseRecv(channel_, &out_);
};

INSTANTIATE_TEST_SUITE_P(
    , Sources,
    testing::Values(
        Spelling{"Thread", Make<TokenContext>, false, WithToken<xrtChannelSelectUntilCancel>},
        Spelling{"ThreadByPriority", Make<TokenContext>, true, WithToken<xrtChannelSelectPriority>},
        Spelling{"Await", Make<CoroutineContext>, false, xrtChannelSelectAwaitUntil},
        Spelling{"AwaitByPriority", Make<CoroutineContext>, true, xrtChannelSelectPriorityAwait}),
    ByName());

TEST_P(Sources, ATryTakesWhatIsThereAndNoMore) {
  Cases cases = {receive_, xrtChannelCaseNone(), permit_, signal_, stop_};
  xrtSemaphoreRelease(&semaphore_, 1);
  xchannelselectresult result = Select(cases, 0);
  EXPECT_EQ(result.Index, 2U);
  EXPECT_EQ(result.Result, XCHANNEL_OK);
  xrtEventSet(event_);
  EXPECT_EQ(Select(cases, 0).Index, 3U);
  EXPECT_EQ(Select(cases, 0).Wait, XWAIT_TIMEOUT);
  xrtCancelRequest(token_);
  EXPECT_EQ(Select(cases, 0).Index, 4U);
  EXPECT_EQ(Select(cases, 0).Result, XCHANNEL_OK);
  EXPECT_EQ(out_, kUntouched);
}

TEST_P(Sources, EachEndsAWaitWithoutAllocating) {
  Token parent, child(xrtCancelChild(parent));
  Cases cases = {permit_, signal_, xrtChannelCaseCancel(child), receive_};
  for (size_t index = 0; index < 3; index++) {
    Thread selector = Start([&] {
      Allocations allocations;
      xchannelselectresult result = SelectHere(cases);
      EXPECT_EQ(result.Index, index);
      EXPECT_EQ(result.Result, XCHANNEL_OK);
      EXPECT_EQ(allocations.count(), 0U);
    });
    AwaitWaiters(&semaphore_, 1);
    if (index == 0) xrtSemaphoreRelease(&semaphore_, 1);
    if (index == 1) xrtEventSet(event_);
    if (index == 2) xrtCancelRequest(parent);
  }
  EXPECT_EQ(Select({permit_, signal_}, 0).Wait, XWAIT_TIMEOUT);
}

TEST_P(Sources, OnlyTheChosenOneTakesAnything) {
  Thread selector([&] { EXPECT_EQ(Select({permit_, signal_, stop_, receive_}).Index, 3U); });
  AwaitWaiters(&semaphore_, 1);
  EXPECT_EQ(xrtChannelSend(channel_, Item(7)), XWAIT_OK);
  xrtSemaphoreRelease(&semaphore_, 1);
  xrtEventSet(event_);
  selector.Join();
  EXPECT_EQ(out_, Item(7));
  size_t first = Select({permit_, signal_}).Index;  // Both are ready now.
  EXPECT_EQ(Select({permit_, signal_}, 0).Index, 1 - first);
}

TEST_P(Sources, AManualResetEventStaysSet) {
  xevent event;
  xrtEventInit(&event, true, false);
  Cases cases = {receive_, xrtChannelCaseEvent(&event)};
  Thread selector([&] { EXPECT_EQ(Select(cases).Index, 1U); });
  channel_.AwaitWaiters(1);
  xrtEventSet(&event);
  selector.Join();
  EXPECT_EQ(Select(cases, 0).Index, 1U);
  EXPECT_EQ(xrtEventTryWait(&event), XWAIT_OK);
  EXPECT_TRUE(xrtEventUnit(&event));
}

TEST_P(Sources, OneThatIsNamedSeveralTimesCanBeFreedOnArrival) {
  std::set<size_t> winners;
  for (int round = 0; round < 40; round++) {
    auto semaphore = std::make_unique<xsemaphore>();
    xchannelcase twice = xrtSemaphoreCaseAcquire(semaphore.get(), 1);
    Thread selector([&] { winners.insert(Select({twice, permit_, receive_, twice}).Index); });
    AwaitWaiters(semaphore.get(), 1);
    xrtSemaphoreRelease(semaphore.get(), 1);
    semaphore.reset();
  }
  EXPECT_EQ(winners, (GetParam().by_priority ? std::set<size_t>{0} : std::set<size_t>{0, 3}));
}

TEST_P(Sources, ASemaphoreThatIsAskedForSeveralCountsServesTheLeast) {
  Thread selector([&] { EXPECT_EQ(Select({Permits(5), Permits(2), Permits(3)}).Index, 1U); });
  AwaitWaiters(&semaphore_, 1);
  xrtSemaphoreRelease(&semaphore_, 2);
  selector.Join();
  EXPECT_EQ(Select({permit_, Permits(0)}, 0).Index, 1U);
}

TEST_P(Sources, ASelectStandsInASemaphoresQueueUntilItEnds) {
  xrtSemaphoreRelease(&semaphore_, 2);
  Thread large([&] { EXPECT_EQ(Select({Permits(3), receive_}).Index, 1U); });
  AwaitWaiters(&semaphore_, 1);
  Thread small([&] { EXPECT_EQ(Select({permit_}).Index, 0U); });
  AwaitWaiters(&semaphore_, 2);
  xrtChannelSend(channel_, nullptr);
  small.Join();
  EXPECT_EQ(TakeAll(&semaphore_), 1U);
}

TEST_P(Sources, ACancelledWaiterThatHasYetToRunDoesNotHideASemaphoresPermit) {
  Scheduler sched;
  xrtSemaphoreRelease(&semaphore_, 1);
  xcoro* large = sched.Spawn(
      [&] { EXPECT_EQ(xrtSemaphoreAcquire(&semaphore_, 2, kNever, nullptr), XWAIT_CANCELLED); });
  sched.Settle();
  xrtCoCancel(large);
  EXPECT_EQ(Select({permit_}, 0).Index, 0U);
  sched.Run();
}

TEST_P(Sources, EachOfManyGetsOneNode) {
  std::vector<xsemaphore> semaphores(100);
  Cases cases;
  for (size_t i = 0; i < 3 * semaphores.size(); i++) {
    cases.push_back(xrtSemaphoreCaseAcquire(&semaphores[i % semaphores.size()], 1));
  }
  Thread selector([&] { EXPECT_EQ(Select(cases).Index % semaphores.size(), 7U); });
  for (xsemaphore& each : semaphores) AwaitWaiters(&each, 1);
  xrtSemaphoreRelease(&semaphores[7], 1);
  selector.Join();
  for (xsemaphore& each : semaphores) EXPECT_EQ(xrt_testing_sync_waiters(&each), 0U);
}

TEST_P(Sources, AWaitTimesOutAlsoWithMoreCasesThanFitTheStack) {
  for (size_t count : {1, 20}) {
    Cases cases(count, permit_);
    cases.insert(cases.end(), {signal_, stop_, xrtChannelCaseCancel(nullptr),
                               xrtChannelCaseDeadline(kNever), xrtChannelCaseDeadline(-1)});
    xdeadline deadline = xrtDeadlineAfter(2);
    EXPECT_EQ(Select(cases, deadline).Wait, XWAIT_TIMEOUT);
    EXPECT_GE(xrtMonotonicNow(), deadline);
  }
}

TEST_P(Sources, TheEarliestDeadlineIsChosenAndNeverEarly) {
  xdeadline soon = xrtDeadlineAfter(2);
  Cases cases = {xrtChannelCaseDeadline(xrtDeadlineAfter(kHour)), receive_,
                 xrtChannelCaseDeadline(soon)};
  EXPECT_EQ(Select(cases).Index, 2U);
  EXPECT_GE(xrtMonotonicNow(), soon);
  EXPECT_EQ(Select(cases, 0).Index, 2U);
  EXPECT_EQ(Select({xrtChannelCaseDeadline(INT64_MIN)}).Result, XCHANNEL_OK);
}

TEST_P(Sources, TheSelectsOwnDeadlineAsACaseIsChosen) {
  xdeadline time = xrtDeadlineAfter(2);
  for (int i = 0; i < 2; i++) {
    EXPECT_EQ(Select({receive_, xrtChannelCaseDeadline(time)}, time).Index, 1U);
  }
}

TEST_P(Sources, TheSelectsOwnTokenOrARelativeAsACaseIsChosen) {
  for (bool is_child : {false, true}) {
    Renew();
    Thread selector = Start([&] {
      Token own(xrtCoCurrent() ? xrtCoCancelToken(xrtCoCurrent())
                               : xrtCancelRef(TokenContext::Current()));
      Token child(xrtCancelChild(own));
      Cases cases = {receive_, xrtChannelCaseCancel(is_child ? child : own)};
      EXPECT_EQ(SelectHere(cases).Index, 1U);
      EXPECT_EQ(SelectHere(cases).Index, 1U);
      EXPECT_EQ(SelectHere({permit_, stop_}).Wait, XWAIT_CANCELLED);
    });
    channel_.AwaitWaiters(1);
    Cancel();
  }
}

TEST_P(Sources, EachIsAsLikelyAsAChannelThatIsAlwaysReadyUnlessOrderCounts) {
  constexpr int kRounds = 2500;
  xrtChannelClose(channel_);
  xrtCancelRequest(token_);
  xrtSemaphoreRelease(&semaphore_, kRounds);
  Cases cases = {Permits(SIZE_MAX), xrtChannelCaseDeadline(0), receive_, stop_, signal_, permit_};
  std::array<int, 6> wins = {};
  Run([&] {
    for (int i = 0; i < kRounds; i++) {
      xrtEventSet(event_);
      wins.at(SelectHere(cases, i % 2 ? 0 : kNever).Index)++;
    }
  });
  EXPECT_EQ(wins[0], 0);
  EXPECT_EQ(TakeAll(&semaphore_), size_t(kRounds - wins[5]));
  if (GetParam().by_priority) {
    EXPECT_EQ(wins[1], kRounds);
    return;
  }
  for (int i = 1; i < 6; i++) EXPECT_NEAR(wins[i], 500, 180) << i;  // Nine standard deviations.
}

TEST_P(Sources, ByPriorityNoneThatIsReadyIsPassedOver) {
  if (!GetParam().by_priority) GTEST_SKIP() << "this select is fair";
  xrtChannelClose(channel_);
  xrtCancelRequest(token_);
  xrtSemaphoreRelease(&semaphore_, 1);
  xrtEventSet(event_);
  for (xchannelcase first : {permit_, signal_, stop_}) {
    EXPECT_EQ(Select({receive_, first}).Index, 0U);
    EXPECT_EQ(Select({first, receive_}).Index, 0U);
  }
}

TEST_P(Sources, ABadCaseFailsTheSelectAndTakesNothing) {
  xevent zeroed = {};
  xrtSemaphoreRelease(&semaphore_, 1);
  Run([&] {
    for (xchannelcase bad : {xrtSemaphoreCaseAcquire(nullptr, 1), xrtChannelCaseEvent(nullptr)}) {
      EXPECT_FAILS(SelectHere({permit_, bad}).Wait, XWAIT_ERROR, XERR_ARGUMENT);
    }
    EXPECT_FAILS(SelectHere({permit_, xrtChannelCaseEvent(&zeroed)}).Wait, XWAIT_ERROR, XERR_STATE);
  });
  EXPECT_EQ(TakeAll(&semaphore_), 1U);
}

TEST(SourceOfACoroutine, ATokenIsHeardThroughAShield) {
  Scheduler sched;
  xcoro* selector = sched.Spawn([&] {
    Token own(xrtCoCancelToken(xrtCoCurrent()));
    xchannelcase stop = xrtChannelCaseCancel(own);
    xrtCoShield(true);
    EXPECT_EQ(xrtChannelSelectAwait(&stop, 1).Index, 0U);
  });
  sched.Settle();
  xrtCoCancel(selector);
  sched.Run();
}

TEST(SourceOfACoroutine, WorksInASimulationAndIsShownInADump) {
  xsemaphore semaphore = {};
  xevent event;
  xrtEventInit(&event, false, false);
  Token token;
  Scheduler sched(xrtCoSchedCreateSim(1));
  sched.Spawn([&] {
    xdeadline tick = xrtDeadlineAfter(kHour);
    xchannelcase cases[] = {xrtSemaphoreCaseAcquire(&semaphore, 2), xrtChannelCaseEvent(&event),
                            xrtChannelCaseCancel(token), xrtChannelCaseDeadline(kNever),
                            xrtChannelCaseDeadline(tick)};
    EXPECT_EQ(xrtChannelSelectAwait(cases, 5).Index, 4U);
    EXPECT_EQ(xrtMonotonicNow(), tick);
    cases[4] = xrtChannelCaseDeadline(tick = xrtDeadlineAfter(kHour));
    EXPECT_EQ(xrtChannelSelect(cases, 5).Index, 4U);
    EXPECT_EQ(xrtMonotonicNow(), tick);
  });
  sched.Settle();
  EXPECT_EQ(Dump(sched), "1 coroutine\n#1: select: acquire 2 of semaphore " + Address(&semaphore) +
                             " (0 available), wait for event " + Address(&event) +
                             ", cancellation of token " + Address(token) +
                             ", a deadline that never passes, a deadline in 3600000 ms"
                             "; deadline in 3600000 ms\n");
  EXPECT_FAILS(xrtEventUnit(&event), false, XERR_STATE);
  sched.Run();
  EXPECT_TRUE(xrtEventUnit(&event));
}

}  // namespace
}  // namespace xrt_testing
