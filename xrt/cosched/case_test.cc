// Descriptors as cases of a select.

#include <array>

#include "xrt/testing/channel.h"
#include "xrt/testing/coroutine.h"
#include "xrt/testing/dump.h"
#include "xrt/testing/process.h"
#include "xrt/testing/socket.h"
#include "xrt/xrt.h"

namespace xrt_testing {
namespace {

using Cases = std::vector<xchannelcase>;
constexpr xdeadline kNever = XRT_DEADLINE_NEVER;

xchannelselectresult Await(const Cases& cases, xdeadline deadline = kNever) {
  return xrtChannelSelectAwaitUntil(cases.data(), cases.size(), deadline);
}

xchannelselectresult AwaitFirst(const Cases& cases) {
  return xrtChannelSelectPriorityAwait(cases.data(), cases.size(), kNever);
}

void Put(int fd) { EXPECT_EQ(send(fd, "x", 1, MSG_DONTWAIT), 1); }

bool Take(int fd) {
  char byte;
  return recv(fd, &byte, 1, MSG_DONTWAIT) == 1;
}

class DescriptorCase : public testing::Test {
 protected:
  void Run(std::function<void()> body) {
    sched_.Spawn(std::move(body));
    sched_.Run();
  }

  Scheduler sched_;
  SocketPair pair_;
  Channel channel_{1};
  void* out_ = kUntouched;
  xchannelcase readable_ = xrtChannelCaseReadable(pair_.near),
               writable_ = xrtChannelCaseWritable(pair_.near),
               receive_ = xrtChannelCaseRecv(channel_, &out_);
};

TEST_F(DescriptorCase, DataEndsAWaitAndIsNotConsumed) {
  sched_.Spawn([&] {
    for (auto result : {Await({receive_, readable_}), AwaitFirst({receive_, readable_})}) {
      EXPECT_EQ(result.Index, 1U);
      EXPECT_EQ(result.Result, XCHANNEL_OK);
    }
  });
  sched_.Settle();
  EXPECT_PRED2(Contains, Dump(sched_),
               "(0/1), descriptor " + std::to_string(pair_.near) + " readable; no deadline");
  Thread writer([&] { Put(pair_.far); });
  sched_.Run();
  EXPECT_TRUE(Take(pair_.near));
}

TEST_F(DescriptorCase, RoomEndsAWaitThatAlsoListens) {
  while (send(pair_.near, "filling", 7, MSG_DONTWAIT) > 0) {
  }
  sched_.Spawn([&] { EXPECT_EQ(Await({readable_, writable_}).Index, 1U); });
  sched_.Settle();
  EXPECT_EQ(xrtCoSchedAlive(sched_), 1U);
  while (Take(pair_.far)) {
  }
  sched_.Run();
}

TEST_F(DescriptorCase, AChannelADeadlineOrACancellationEndsTheWaitToo) {
  xcoro* selector = sched_.Spawn([&] {
    EXPECT_EQ(Await({readable_}, xrtDeadlineAfter(1)).Wait, XWAIT_TIMEOUT);
    EXPECT_EQ(Await({readable_, receive_}).Index, 1U);
    EXPECT_EQ(Await({readable_, receive_}).Wait, XWAIT_CANCELLED);
    Put(pair_.far);
    EXPECT_EQ(Await({readable_, receive_}, 0).Index, 0U);
  });
  Thread peer([&] {
    channel_.AwaitWaiters(1);
    xrtChannelSend(channel_, nullptr);
    channel_.AwaitWaiters(1);
    xrtCoCancel(selector);
  });
  sched_.Run();
}

TEST_F(DescriptorCase, APeersHangUpIsReadiness) {
  sched_.Spawn([&] { EXPECT_EQ(Await({readable_}).Result, XCHANNEL_OK); });
  sched_.Settle();
  pair_.far.Reset();
  sched_.Run();
}

TEST_F(DescriptorCase, ClosingItHereIsReportedEvenIfItsNumberIsReused) {
  for (bool is_woken_first : {false, true}) {
    SocketPair pair;
    int fd = pair.near.Release();
    auto close_and_reuse = [&] {
      EXPECT_TRUE(xrtCoFdClose(fd));
      pair.near.Reset(dup2(pair_.near, fd));
    };
    sched_.Spawn([&] {
      size_t done;
      char byte;
      EXPECT_EQ(xrtCoFdRead(fd, &byte, 1, &done, kNever), is_woken_first ? XWAIT_OK : XWAIT_CLOSED);
      if (is_woken_first) close_and_reuse();
    });
    sched_.Spawn([&] {
      xchannelselectresult result = Await({receive_, xrtChannelCaseReadable(fd)});
      EXPECT_EQ(result.Index, 1U);
      EXPECT_EQ(result.Result, XCHANNEL_CLOSED);
    });
    sched_.Settle();
    is_woken_first ? Put(pair.far) : close_and_reuse();
    sched_.Run();
  }
}

TEST_F(DescriptorCase, OneThatIsNotOpenIsClosed) {
  xrtCoFdClose(pair_.near.Release());
  Run([&] { EXPECT_EQ(Await({receive_, writable_}).Result, XCHANNEL_CLOSED); });
}

TEST_F(DescriptorCase, ACancelAndAPlainCloseNeverShowTheNextFileWithThatNumber) {
  SocketPair next;
  Put(next.far);
  xcoro* selector = sched_.Spawn([&] { EXPECT_EQ(Await({readable_}).Result, XCHANNEL_CLOSED); });
  sched_.Settle();
  xrtCoCancel(selector);
  dup2(next.near, pair_.near);
  sched_.Run();
  Run([&] { EXPECT_EQ(Await({readable_}).Result, XCHANNEL_OK); });
}

// If a select went on waiting instead, it would have lost its place in its other cases' queues.
TEST_F(DescriptorCase, ManySelectsShareOneAndAllEndAlthoughOneTakesTheData) {
  int served = 0;
  for (int i = 0; i < 3; i++) {
    sched_.Spawn([&] {
      EXPECT_EQ(Await({readable_, readable_}).Result, XCHANNEL_OK);
      served += Take(pair_.near);
    });
  }
  Run([&] { Put(pair_.far); });
  EXPECT_EQ(served, 1);
}

TEST_F(DescriptorCase, ASelectThatLeavesDoesNotDisturbARead) {
  sched_.Spawn([&] { EXPECT_EQ(xrtCoFdWaitReadable(pair_.near, kNever), XWAIT_OK); });
  Run([&] {
    EXPECT_EQ(Await({readable_}, xrtDeadlineAfter(1)).Wait, XWAIT_TIMEOUT);
    Put(pair_.far);
  });
}

TEST_F(DescriptorCase, OneOfManyIsFound) {
  std::vector<SocketPair> pairs(50);
  Cases cases = {receive_, xrtChannelCaseDeadline(kNever)};
  for (SocketPair& pair : pairs) cases.push_back(xrtChannelCaseReadable(pair.near));
  sched_.Spawn([&] { EXPECT_EQ(Await(cases).Index, 2 + 37U); });
  Run([&] { Put(pairs[37].far); });
}

TEST_F(DescriptorCase, ItIsAsLikelyAsAnyOtherReadyCase) {
  xrtChannelClose(channel_);
  Put(pair_.far);
  Cases cases = {readable_, xrtChannelCaseReadable(pair_.far), receive_, writable_,
                 xrtChannelCaseDeadline(0)};
  std::array<int, 5> wins = {};
  Run([&] {
    for (int i = 0; i < 2000; i++) wins.at(Await(cases).Index)++;
  });
  EXPECT_EQ(wins[1], 0);
  for (int i : {0, 2, 3, 4}) EXPECT_NEAR(wins[i], 500, 175) << i;  // Nine standard deviations.
}

TEST_F(DescriptorCase, ByPriorityItKeepsItsPlace) {
  xrtChannelClose(channel_);
  Run([&] {
    EXPECT_EQ(AwaitFirst({readable_, writable_, receive_, writable_}).Index, 1U);
    EXPECT_EQ(AwaitFirst({readable_, receive_, writable_}).Index, 1U);
  });
}

TEST_F(DescriptorCase, ItNeedsACoroutineAndASelectThatDoesNotBlockTheThread) {
  xrtChannelSend(channel_, nullptr);
  xchannelcase cases[] = {receive_, writable_};
  EXPECT_FAILS(xrtChannelSelectTry(cases, 2).Wait, XWAIT_ERROR, XERR_STATE);
  Run([&] {
    EXPECT_FAILS(xrtChannelSelect(cases, 2).Wait, XWAIT_ERROR, XERR_STATE);
    EXPECT_FAILS(xrtChannelSelectFor(cases, 2, 5).Wait, XWAIT_ERROR, XERR_STATE);
    EXPECT_FAILS(Await({receive_, xrtChannelCaseReadable(-1)}).Wait, XWAIT_ERROR, XERR_ARGUMENT);
    EXPECT_EQ(xrtChannelSelectTry(&writable_, 1).Index, 0U);
    EXPECT_EQ(xrtChannelSelectTry(&readable_, 1).Wait, XWAIT_TIMEOUT);
    EXPECT_EQ(xrtChannelSelectPriority(&writable_, 1, xrtMonotonicNow(), nullptr).Index, 0U);
  });
  EXPECT_EQ(xrtChannelCount(channel_), 1U);
}

TEST_F(DescriptorCase, AFailedAllocationIsReportedAndLeavesNothingBehind) {
  Descriptor high(fcntl(pair_.near, F_DUPFD, 200));  // The table has to grow for this one.
  Cases cases = {readable_, receive_, xrtChannelCaseReadable(high)};
  int failures = 0;
  for (bool failed = true; failed; failures += failed) {
    Scheduler sched;
    sched.Spawn([&] {
      FailAllocation failure(failures);
      xwaitresult result = Await(cases).Wait;
      failed = failure.happened();
      EXPECT_EQ(result, failed ? XWAIT_ERROR : XWAIT_CANCELLED);
      EXPECT_EQ(xrtErrorKind(xrtGetError()), failed ? XERR_MEMORY : XERR_NONE);
    });
    sched.Settle();
    xrtCoSchedClose(sched);
    sched.Run();
  }
  EXPECT_GE(failures, 4);
  EXPECT_EQ(channel_.waiters(), 0U);
}

TEST_F(DescriptorCase, ItWorksWithNoDescriptorLeftForThePoller) {
  sched_.Spawn([&] { EXPECT_EQ(Await({receive_, readable_}).Index, 1U); });
  sched_.Spawn([&] { Put(pair_.far); });
  FewDescriptors none(0);
  sched_.Run();
}

TEST_F(DescriptorCase, ThePollerLeavesADescriptorForTheAcceptThatFollows) {
  sched_.Spawn([&] {
    EXPECT_EQ(Await({readable_}).Index, 0U);
    EXPECT_GE(Descriptor(dup(pair_.near)), 0);
  });
  sched_.Spawn([&] { Put(pair_.far); });
  FewDescriptors two(2);
  sched_.Run();
}

TEST(DescriptorCaseInASimulation, TcpTakesNoVirtualTimeAndADeadlockIsReported) {
  Server server;
  Descriptor client = server.Dial(), accepted(accept(server, nullptr, nullptr));
  SocketPair silent;
  Scheduler sched(xrtCoSchedCreateSim(1));
  xdeadline sent_at = 0;
  sched.Spawn([&] {
    EXPECT_EQ(Await({xrtChannelCaseReadable(accepted)}, xrtDeadlineAfter(2 * kHour)).Index, 0U);
    EXPECT_EQ(xrtMonotonicNow(), sent_at);
    EXPECT_EQ(Await({xrtChannelCaseReadable(silent.near)}).Wait, XWAIT_CANCELLED);
  });
  sched.Spawn([&] {
    size_t done;
    xrtCoSleep(kHour);
    sent_at = xrtMonotonicNow();
    EXPECT_EQ(xrtCoFdWrite(client, "x", 1, &done, kNever), XWAIT_OK);
  });
  EXPECT_FAILS(xrtCoSchedRun(sched), false, XERR_STATE);
  xrtCoSchedClose(sched);
  sched.Run();
}

}  // namespace
}  // namespace xrt_testing
