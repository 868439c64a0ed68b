#include "xrt/testing/select_cases.h"

#include <algorithm>
#include <cmath>

#include "absl/cleanup/cleanup.h"
#include "xrt/channel/value.h"
#include "xrt/select/value.h"
#include "xrt/testing/channel.h"

namespace xrt_testing {

static testing::AssertionResult Equals(xchannelselectresult a, xchannelselectresult b) {
  if (a.Wait == b.Wait && a.Index == b.Index && a.Result == b.Result) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "Wait " << a.Wait << ", Index " << a.Index << ", Result " << a.Result;
}

testing::AssertionResult Chose(xchannelselectresult result, size_t index, xchannelresult expected) {
  return Equals(result, {XWAIT_OK, index, expected});
}

testing::AssertionResult Ended(xchannelselectresult result, xwaitresult wait) {
  return Equals(result, {wait, XCHANNEL_SELECT_NONE, XCHANNEL_ERROR});
}

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(FairSelectCases);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(PrioritySelectCases);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(SelectCancelCases);

namespace {

constexpr auto RecvOn = xrtChannelCaseRecv;
constexpr auto None = xrtChannelCaseNone;
xchannelcase SendOn(xchannel* channel, uintptr_t number) {
  return xrtChannelCaseSend(channel, Item(number));
}

Cases RecvOnEach(const std::vector<Channel>& channels, void** out) {
  Cases cases;
  for (const Channel& channel : channels) cases.push_back(RecvOn(channel, out));
  return cases;
}

TEST_P(SelectCases, ExactlyOneCaseCommitsAndOnlyItsOutputIsWritten) {
  Channel a(1, {1}), b(1, {2}), c(1);
  void *from_a = kUntouched, *from_b = kUntouched;
  Run([&] {
    size_t index = Select({RecvOn(a, &from_a), RecvOn(b, &from_b), SendOn(c, 3)}).Index;
    EXPECT_LT(index, 3U);
    EXPECT_EQ(from_a, index == 0 ? Item(1) : kUntouched);
    EXPECT_EQ(from_b, index == 1 ? Item(2) : kUntouched);
    EXPECT_EQ(xrtChannelCount(a), index != 0);
    EXPECT_EQ(xrtChannelCount(b), index != 1);
    EXPECT_EQ(xrtChannelCount(c), index == 2);
  });
}

TEST_P(SelectCases, AClosedChannelMakesItsCaseReadyOnceDrained) {
  Channel idle, closed(1, {7});
  xrtChannelClose(closed);
  void* out = kUntouched;
  Run([&] {
    EXPECT_TRUE(Chose(Select({RecvOn(idle, &out), SendOn(closed, 1)}), 1, XCHANNEL_CLOSED));
    EXPECT_TRUE(Chose(Select({RecvOn(idle, &out), RecvOn(closed, &out)}), 1));
    EXPECT_EQ(out, Item(7));
    EXPECT_TRUE(Chose(Select({RecvOn(idle, &out), RecvOn(closed, &out)}), 1, XCHANNEL_CLOSED));
    EXPECT_EQ(out, nullptr);
  });
}

TEST_P(SelectCases, OnceBlockedItTakesTheFirstComerAndLeavesNoRegistration) {
  for (size_t count : {2, 8, 9, 100}) {
    std::vector<Channel> channels(count);
    void* out = kUntouched;
    Cases cases = RecvOnEach(channels, &out);
    std::reverse(cases.begin(), cases.end());
    Thread party = Start([&] { EXPECT_TRUE(Chose(Select(cases), count - 2)); });
    channels[0].AwaitWaiters(1);
    EXPECT_EQ(xrtChannelTrySend(channels[1], Item(7)), XCHANNEL_OK);
    EXPECT_EQ(xrtChannelTrySend(channels[0], Item(8)), XCHANNEL_FULL);
    party.Join();
    EXPECT_EQ(out, Item(7));
    for (const Channel& channel : channels) EXPECT_EQ(channel.waiters(), 0U);
  }
}

TEST_P(SelectCases, ALosingCaseSwallowsNothing) {
  Channel a(1), b(1), full(1, {1});
  void *from_a = kUntouched, *from_b = kUntouched;
  Thread party = Start([&] {
    EXPECT_TRUE(Chose(Select({RecvOn(a, &from_a), RecvOn(b, &from_b), SendOn(full, 2)}), 0));
  });
  a.AwaitWaiters(1);
  EXPECT_EQ(xrtChannelTrySend(a, Item(7)), XCHANNEL_OK);
  EXPECT_EQ(xrtChannelTrySend(b, Item(8)), XCHANNEL_OK);
  EXPECT_EQ(full.Drain(), Numbers{1});
  party.Join();
  EXPECT_EQ(from_b, kUntouched);
  EXPECT_EQ(b.Drain(), Numbers{8});
  EXPECT_EQ(full.Drain(), Numbers{});
}

TEST_P(SelectCases, CrossedSelectsPairDirectly) {
  Channel a, b;
  std::vector<size_t> chosen[2];
  auto party = [&](int self, xchannel* outgoing, xchannel* incoming) {
    for (uintptr_t i = 0; i < 300; i++) {
      void* out = kUntouched;
      chosen[self].push_back(Select({SendOn(outgoing, i), RecvOn(incoming, &out)}).Index ^ self);
      EXPECT_EQ(out, (chosen[self].back() ^ self) == 1 ? Item(i) : kUntouched);
    }
  };
  Thread other = Start([&] { party(0, a, b); });
  Run([&] { party(1, b, a); });
  other.Join();
  EXPECT_EQ(chosen[0], chosen[1]);
}

TEST_P(SelectCases, NeverPairsWithItself) {
  Channel channel;
  void* out = kUntouched;
  Cases cases = {SendOn(channel, 1), RecvOn(channel, &out), RecvOn(channel, &out)};
  Run([&] { EXPECT_TRUE(Ended(Select(cases, For(2)), XWAIT_TIMEOUT)); });
  Thread party = Start([&] { EXPECT_TRUE(Chose(Select(cases), 0)); });
  channel.AwaitWaiters(3);
  void* taken = nullptr;
  EXPECT_EQ(xrtChannelTryRecv(channel, &taken), XCHANNEL_OK);
  party.Join();
  EXPECT_EQ(taken, Item(1));
  EXPECT_EQ(out, kUntouched);
}

TEST_P(SelectCases, NoneIsNeverReady) {
  Channel channel(1);
  Run([&] {
    EXPECT_TRUE(Chose(Select({None(), SendOn(channel, 1), None()}), 1));
    xdeadline deadline = xrtDeadlineAfter(2);
    EXPECT_TRUE(Ended(Select({None(), None()}, Until(deadline)), XWAIT_TIMEOUT));
    EXPECT_GE(xrtMonotonicNow(), deadline);
  });
}

TEST_P(SelectCases, AllocatesOnceAndOnlyToBlockOnMoreThanEightCases) {
  for (size_t count : {8, 9, 1000}) {
    std::vector<Channel> channels(count);
    void* out = kUntouched;
    Cases cases = RecvOnEach(channels, &out);
    Thread party = Start([&] {
      Allocations allocations;
      EXPECT_TRUE(Ended(Select(cases, For(0)), XWAIT_TIMEOUT));
      EXPECT_EQ(allocations.count(), 0U);
      EXPECT_TRUE(Chose(Select(cases), 3, XCHANNEL_CLOSED));
      EXPECT_TRUE(Chose(Select(cases), 3, XCHANNEL_CLOSED));
      EXPECT_EQ(allocations.count(), count > 8);
    });
    channels[3].AwaitWaiters(1);
    xrtChannelClose(channels[3]);
  }
}

TEST_P(SelectCases, WithoutMemoryItFailsAndRegistersNothing) {
  std::vector<Channel> channels(9);
  void* out = kUntouched;
  Run([&] {
    FailAllocation failure;
    EXPECT_TRUE(Ended(Select(RecvOnEach(channels, &out)), XWAIT_ERROR));
    EXPECT_TRUE(FailedWith(XERR_MEMORY));
  });
  EXPECT_EQ(channels[0].waiters(), 0U);
}

TEST_P(SelectCases, BadCasesAreRefusedEvenBesideAReadyOne) {
  Channel ready(1, {7});
  xchannel other, zeroed = {};
  void* ring[1];
  ASSERT_TRUE(xrtChannelInitBuffer(&other, ring, 1));
  absl::Cleanup unit = [&] { EXPECT_TRUE(xrtChannelUnit(&other)); };
  void* out[2] = {kUntouched, kUntouched};
  Cases cases = {RecvOn(ready, out), SendOn(&other, 1), None()};
  auto recv_into = [&](void* output) { return RecvOn(ready, static_cast<void**>(output)); };
  Run([&] {
    EXPECT_FAILS(GetParam().select(nullptr, 1, {}).Wait, XWAIT_ERROR, XERR_ARGUMENT);
    EXPECT_FAILS(GetParam().select(cases.data(), 0, {}).Wait, XWAIT_ERROR, XERR_ARGUMENT);
    for (xchannelcase bad :
         {RecvOn(nullptr, out), SendOn(nullptr, 1),
          xchannelcase{ready, xchannelop(7), nullptr, out}, recv_into(nullptr),
          recv_into(reinterpret_cast<char*>(out) + 1), recv_into(&cases[0].Value),
          recv_into(&other), recv_into(ring), recv_into(ready)}) {
      cases[2] = bad;
      EXPECT_TRUE(Ended(Select(cases), XWAIT_ERROR));
      EXPECT_TRUE(FailedWith(XERR_ARGUMENT));
    }
    cases[2] = SendOn(&zeroed, 1);
    EXPECT_FAILS(Select(cases).Wait, XWAIT_ERROR, XERR_STATE);
  });
  EXPECT_EQ(out[0], kUntouched);
  EXPECT_EQ(xrtChannelCount(ready), 1U);
  EXPECT_EQ(xrtChannelCount(&other), 0U);
}

TEST_P(SelectCases, AboveSixtyFourCasesAnOutputIsCheckedAgainstItsOwnChannelOnly) {
  Channel a, b;
  void** inside_b = reinterpret_cast<void**>(static_cast<xchannel*>(b));
  Cases cases(64, SendOn(b, 1));
  cases[0] = RecvOn(a, inside_b);
  Run([&] {
    EXPECT_FAILS(Select(cases, For(0)).Wait, XWAIT_ERROR, XERR_ARGUMENT);
    cases.push_back(None());
    EXPECT_TRUE(Ended(Select(cases, For(0)), XWAIT_TIMEOUT));
    cases[0] = RecvOn(b, inside_b);
    EXPECT_FAILS(Select(cases, For(0)).Wait, XWAIT_ERROR, XERR_ARGUMENT);
  });
}

TEST_P(SelectCases, TakesUpTo65536Cases) {
  Channel idle, last;
  void* out = kUntouched;
  Cases cases(65535, RecvOn(idle, &out));
  cases.push_back(RecvOn(last, &out));
  Thread party = Start([&] {
    EXPECT_TRUE(Chose(Select(cases), 65535));
    cases.push_back(None());
    EXPECT_FAILS(Select(cases).Wait, XWAIT_ERROR, XERR_RANGE);
  });
  last.AwaitWaiters(1);
  EXPECT_EQ(xrtChannelTrySend(last, Item(7)), XCHANNEL_OK);
}

TEST_P(SelectCases, TheChosenChannelMayBeFreedOnArrival) {
  Channel idle;
  for (int round = 0; round < 50; round++) {
    xchannel* channel = xrtChannelCreate(0);
    Thread party = Start([&] {
      EXPECT_TRUE(Chose(Select({SendOn(idle, 1), SendOn(channel, 2)}), 1));
    });
    if (round % 2) idle.AwaitWaiters(1);
    void* out;
    EXPECT_EQ(xrtChannelRecv(channel, &out), XWAIT_OK);
    EXPECT_TRUE(xrtChannelDestroy(channel));
  }
}

TEST_P(SelectCases, SoMayOneThatSeveralCasesName) {
  for (int round = 0; round < 30; round++) {
    xchannel* channel = xrtChannelCreate(0);
    void *own, *out;
    Thread party = Start([&] {
      EXPECT_EQ(Select({SendOn(channel, 1), RecvOn(channel, &own), SendOn(channel, 2)}).Wait,
                XWAIT_OK);
    });
    WaitUntil([&] { return xrt_testing_waiters(channel) == 3; });
    if (round % 3 == 0) xrtChannelRecv(channel, &out);
    if (round % 3 == 1) xrtChannelSend(channel, nullptr);
    if (round % 3 == 2) xrtChannelClose(channel);
    EXPECT_TRUE(xrtChannelDestroy(channel));
  }
}

// A value is put into one channel before one is taken from the other, so one always holds a value.
TEST_P(SelectCases, ATryFindsNothingOnlyIfAtOneInstantNothingWasReady) {
  Channel channels[] = {Channel(4, {0, 0}), Channel(4)};
  std::atomic<bool> done = false;
  Thread mover([&] {
    for (int from = 0; !done; from ^= 1) {
      void* out;
      if (xrtChannelTrySend(channels[from ^ 1], nullptr) != XCHANNEL_OK) continue;
      for (int i = 0; xrtChannelTryRecv(channels[from ^ i], &out) != XCHANNEL_OK;) i ^= 1;
    }
  });
  void* out;
  Cases cases(16, None());
  cases.front() = RecvOn(channels[0], &out);
  cases.back() = RecvOn(channels[1], &out);
  Run([&] {
    for (int i = 0; i < 3000; i++) {
      xchannelselectresult result = Select(cases, For(0));
      ASSERT_EQ(result.Wait, XWAIT_OK);
      ASSERT_EQ(xrtChannelTrySend(cases[result.Index].Channel, nullptr), XCHANNEL_OK);
    }
  });
  done = true;
}

// A correct select strays this far, seven standard deviations, less than once in 10^11 runs.
void ExpectShare(int wins, int draws, int ready) {
  double share = 1.0 / ready;
  EXPECT_NEAR(wins, draws * share, 7 * std::sqrt(draws * share * (1 - share)));
}

TEST_P(FairSelectCases, EveryReadyCaseIsEquallyLikelyWhateverIsBesideOrBetween) {
  constexpr int kDraws = 3000;
  Channel idle, ready;
  xrtChannelClose(ready);
  void* out;
  for (int count : {4, 40}) {
    Cases cases(count, RecvOn(idle, &out));
    cases[0] = cases[1] = cases[count - 1] = RecvOn(ready, &out);
    std::vector<int> wins(count);
    Run([&] {
      for (int i = 0; i < kDraws; i++) {
        wins[Select(cases).Index]++;
        Select({RecvOn(ready, &out), RecvOn(ready, &out)});
      }
    });
    for (int index : {0, 1, count - 1}) ExpectShare(wins[index], kDraws, 3);
  }
}

TEST_P(FairSelectCases, BlockedCasesOnOneChannelAreEquallyLikely) {
  constexpr int kDraws = 200;
  int wins = 0;
  for (int i = 0; i < kDraws; i++) {
    Channel channel;
    void* out;
    Thread party = Start([&] {
      wins += Select({SendOn(channel, 1), RecvOn(channel, &out)}).Index == 0;
    });
    channel.AwaitWaiters(2);
    xrtChannelClose(channel);
  }
  ExpectShare(wins, kDraws, 2);
}

TEST_P(SelectCases, ValueCasesMixWithPointerCases) {
  Channel idle, words(xrtChannelCreateSized(3, 0));
  void* unused = kUntouched;
  char out[] = ".....";
  Cases cases = {RecvOn(idle, &unused), xrtChannelCaseRecvValue(words, out + 1)};
  Thread sender = Start([&] {
    for (const char* word : {"one", "two"})
      EXPECT_TRUE(Chose(Select({None(), xrtChannelCaseSendValue(words, word)}), 1));
    words.AwaitWaiters(1);
    xrtChannelClose(words);
  });
  Run([&] {
    EXPECT_TRUE(Chose(Select({xrtChannelCaseRecvValue(words, nullptr)}), 0));
    EXPECT_TRUE(Chose(Select(cases), 1));
    EXPECT_STREQ(out, ".two.");
    EXPECT_TRUE(Chose(Select(cases), 1, XCHANNEL_CLOSED));
    EXPECT_EQ(std::string(out, 5), std::string(".\0\0\0.", 5));
    for (xchannelcase bad :
         {RecvOn(words, &unused), SendOn(words, 1), xrtChannelCaseSendValue(words, nullptr),
          xrtChannelCaseRecvValue(words, idle), xrtChannelCaseRecvValue(nullptr, out)}) {
      EXPECT_FAILS(Select({cases[0], bad}).Wait, XWAIT_ERROR, XERR_ARGUMENT);
    }
  });
}

TEST_P(PrioritySelectCases, TheFirstReadyCaseWins) {
  Channel idle, urgent(2, {1, 2}), work(2, {3, 4});
  void* out;
  Run([&] {
    for (uintptr_t next = 1; next <= 4; next++) {
      EXPECT_TRUE(
          Chose(Select({RecvOn(idle, &out), None(), RecvOn(urgent, &out), RecvOn(work, &out)}),
                next <= 2 ? 2 : 3));
      EXPECT_EQ(out, Item(next));
    }
  });
}

TEST_P(PrioritySelectCases, ACloseWakesItThroughItsFirstCaseOnThatChannel) {
  Channel channel;
  void* out = kUntouched;
  Thread party = Start([&] {
    EXPECT_TRUE(Chose(Select({SendOn(channel, 1), RecvOn(channel, &out)}), 0, XCHANNEL_CLOSED));
  });
  channel.AwaitWaiters(2);
  xrtChannelClose(channel);
  party.Join();
  EXPECT_EQ(out, kUntouched);
}

TEST_P(SelectCancelCases, ACancelEndsABlockedSelectAndMovesNothing) {
  Channel a, b(1, {1});
  void* out = kUntouched;
  Thread some = Start([&] {
    EXPECT_TRUE(Ended(Select({RecvOn(a, &out), SendOn(b, 2)}), XWAIT_CANCELLED));
  });
  Thread none = Start([&] { EXPECT_TRUE(Ended(Select({None()}), XWAIT_CANCELLED)); });
  a.AwaitWaiters(1);
  Cancel();
  some.Join();
  EXPECT_EQ(out, kUntouched);
  EXPECT_EQ(b.Drain(), Numbers{1});
  EXPECT_EQ(a.waiters() + b.waiters(), 0U);
}

}  // namespace
}  // namespace xrt_testing
