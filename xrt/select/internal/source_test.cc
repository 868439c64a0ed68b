// Selecting on sources, which select knows only by their tables.

#include <array>
#include <set>

#include "xrt/testing/channel.h"
#include "xrt/testing/coroutine.h"
#include "xrt/testing/sources.h"
#include "xrt/testing/token.h"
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

class Sources : public SpellingTest<Spelling> {
 protected:
  ~Sources() override { EXPECT_TRUE(xrt_tickets_destroy(box_)); }

  xchannelselectresult Select(const Cases& cases, xdeadline deadline = XRT_DEADLINE_NEVER) {
    xchannelselectresult result = {};
    Run([&] { result = GetParam().select(cases.data(), cases.size(), deadline); });
    return result;
  }

  void AwaitWaiters(size_t count) {
    WaitUntil([&] { return xrt_tickets_waiters(box_) == count; });
  }

  xrt_tickets* box_ = xrt_tickets_create();
  Channel channel_;
  void* out_ = kUntouched;
  xchannelcase ticket_ = xrt_tickets_case(box_), receive_ = xrtChannelCaseRecv(channel_, &out_);
};

INSTANTIATE_TEST_SUITE_P(
    , Sources,
    testing::Values(Spelling{"Thread", Make<Context>, false, xrtChannelSelectUntil},
                    Spelling{"ThreadByPriority", Make<Context>, true,
                             [](const xchannelcase* cases, size_t count, xdeadline deadline) {
                               return xrtChannelSelectPriority(cases, count, deadline, nullptr);
                             }},
                    Spelling{"Await", Make<CoroutineContext>, false, xrtChannelSelectAwaitUntil},
                    Spelling{"AwaitByPriority", Make<CoroutineContext>, true,
                             xrtChannelSelectPriorityAwait}),
    ByName());

TEST_P(Sources, ATryTakesWhatIsThereAndNoMore) {
  xrt_tickets_add(box_);
  xchannelselectresult result = Select({receive_, xrtChannelCaseNone(), ticket_}, 0);
  EXPECT_EQ(result.Index, 2U);
  EXPECT_EQ(result.Result, XCHANNEL_OK);
  EXPECT_EQ(Select({receive_, ticket_}, 0).Wait, XWAIT_TIMEOUT);
  EXPECT_EQ(out_, kUntouched);
}

TEST_P(Sources, ASourceEndsAWaitAndLeavesNothingRegistered) {
  Thread selector([&] { EXPECT_EQ(Select({receive_, ticket_}).Index, 1U); });
  AwaitWaiters(1);
  xrt_tickets_add(box_);
  selector.Join();
  EXPECT_EQ(xrt_tickets_count(box_) + xrt_tickets_waiters(box_) + channel_.waiters(), 0U);
}

TEST_P(Sources, OneThatIsNamedSeveralTimesCanBeFreedOnArrival) {
  std::set<size_t> winners;
  for (int round = 0; round < 40; round++) {
    xrt_tickets* box = xrt_tickets_create();
    xchannelcase twice = xrt_tickets_case(box);
    Thread selector([&] { winners.insert(Select({twice, ticket_, receive_, twice}).Index); });
    WaitUntil([&] { return xrt_tickets_waiters(box) != 0; });
    xrt_tickets_add(box);
    EXPECT_TRUE(xrt_tickets_destroy(box));
  }
  EXPECT_EQ(winners, (GetParam().by_priority ? std::set<size_t>{0} : std::set<size_t>{0, 3}));
}

TEST_P(Sources, EachOfManyGetsOneNode) {
  std::vector<xrt_tickets*> boxes(100);
  for (xrt_tickets*& box : boxes) box = xrt_tickets_create();
  Cases cases;
  for (size_t i = 0; i < 3 * boxes.size(); i++) {
    cases.push_back(xrt_tickets_case(boxes[i % boxes.size()]));
  }
  Thread selector([&] { EXPECT_EQ(Select(cases).Index % boxes.size(), 7U); });
  for (xrt_tickets* box : boxes) WaitUntil([&] { return xrt_tickets_waiters(box) != 0; });
  for (xrt_tickets* box : boxes) EXPECT_EQ(xrt_tickets_waiters(box), 1U);
  xrt_tickets_add(boxes[7]);
  selector.Join();
  for (xrt_tickets* box : boxes) EXPECT_TRUE(xrt_tickets_destroy(box));
}

TEST_P(Sources, AChannelEndsAWaitAndTheSourceKeepsWhatComesLater) {
  Thread selector([&] { EXPECT_EQ(Select({ticket_, receive_}).Index, 1U); });
  AwaitWaiters(1);
  EXPECT_EQ(xrtChannelSend(channel_, Item(7)), XWAIT_OK);
  xrt_tickets_add(box_);
  selector.Join();
  EXPECT_EQ(out_, Item(7));
  EXPECT_EQ(xrt_tickets_count(box_), 1U);
}

TEST_P(Sources, ASourceMayReportThatItIsClosed) {
  Thread selector([&] {
    xchannelselectresult result = Select({receive_, ticket_});
    EXPECT_EQ(result.Index, 1U);
    EXPECT_EQ(result.Result, XCHANNEL_CLOSED);
  });
  AwaitWaiters(1);
  xrt_tickets_dismiss(box_);
  selector.Join();
  EXPECT_EQ(out_, kUntouched);
}

TEST_P(Sources, AWaitTimesOutAlsoWithMoreCasesThanFitTheStack) {
  for (size_t count : {1, 20}) {
    xdeadline deadline = xrtDeadlineAfter(2);
    EXPECT_EQ(Select(Cases(count, ticket_), deadline).Wait, XWAIT_TIMEOUT);
    EXPECT_GE(xrtMonotonicNow(), deadline);
  }
}

TEST_P(Sources, TheEarliestAlarmIsChosenAndNeverEarly) {
  xdeadline soon = xrtDeadlineAfter(2), late = xrtDeadlineAfter(kHour);
  EXPECT_EQ(Select({xrt_alarm_case(&late), receive_, xrt_alarm_case(&soon)}).Index, 2U);
  EXPECT_GE(xrtMonotonicNow(), soon);
}

TEST_P(Sources, AnAlarmBeatsTheSelectsOwnDeadline) {
  xdeadline time = xrtDeadlineAfter(2);
  EXPECT_EQ(Select({receive_, xrt_alarm_case(&time)}, time).Index, 1U);
}

TEST_P(Sources, AReadySourceIsAsLikelyAsAReadyChannelUnlessOrderCounts) {
  constexpr int kRounds = 2000;
  xdeadline past = 0;
  xrtChannelClose(channel_);
  Cases cases = {ticket_, xrt_alarm_case(&past), receive_};
  std::array<int, 3> wins = {};
  Run([&] {
    for (int i = 0; i < kRounds; i++) wins.at(GetParam().select(cases.data(), 3, 0).Index)++;
  });
  EXPECT_EQ(wins[0], 0);
  if (GetParam().by_priority) {
    EXPECT_EQ(wins[1], kRounds);
  } else {
    EXPECT_NEAR(wins[1], kRounds / 2.0, kRounds / 10.0);  // Nine standard deviations.
  }
}

TEST_P(Sources, ABadCaseFailsTheSelectAndTakesNothing) {
  xrt_tickets_add(box_);
  Cases cases = {ticket_, xrt_tickets_case(nullptr)};
  Run([&] {
    EXPECT_FAILS(GetParam().select(cases.data(), 2, 0).Wait, XWAIT_ERROR, XERR_ARGUMENT);
  });
  EXPECT_EQ(xrt_tickets_count(box_), 1U);
}

TEST(SourceOfACoroutine, IsShownInADumpAndGivenUpWhenCancelled) {
  xrt_tickets* box = xrt_tickets_create();
  xdeadline never = XRT_DEADLINE_NEVER;
  xchannelcase cases[] = {xrt_tickets_case(box), xrt_alarm_case(&never)};
  Scheduler sched;
  xcoro* selector =
      sched.Spawn([&] { EXPECT_EQ(xrtChannelSelectAwait(cases, 2).Wait, XWAIT_CANCELLED); });
  sched.Settle();
  char text[100] = {};
  FILE* out = fmemopen(text, sizeof text, "w");
  EXPECT_TRUE(xrtCoSchedDump(sched, out));
  fclose(out);
  EXPECT_STREQ(text, "1 coroutine\n#1: select: take a ticket, an alarm; no deadline\n");
  xrtCoCancel(selector);
  sched.Run();
  EXPECT_TRUE(xrt_tickets_destroy(box));
}

}  // namespace
}  // namespace xrt_testing
