#include "xrt/testing/channel_cases.h"

#include <csignal>

#include "xrt/testing/channel.h"

namespace xrt_testing {

uintptr_t ChannelCases::Take(xchannel* channel, Limit limit) {
  void* out = kUntouched;
  EXPECT_EQ(Recv(channel, &out, limit), XWAIT_OK);
  return Number(out);
}

void ChannelCases::ExpectRecv(xchannel* channel, Limit limit, xwaitresult result, void* output) {
  void* out = kUntouched;
  EXPECT_EQ(Recv(channel, &out, limit), result);
  EXPECT_EQ(out, output);
}

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(ChannelCancelCases);

namespace {

constexpr int kCapacities[] = {0, 1, 3, 6};

TEST_P(ChannelCases, CapacityIsExactAndValuesKeepTheirOrder) {
  for (int capacity : {1, 2, 3, 4, 5, 64, 200}) {
    Channel channel(capacity);
    Run([&] {
      for (int lap = 0; lap < 3; lap++) {
        for (int i = 0; i < capacity; i++) EXPECT_EQ(Send(channel, i), XWAIT_OK);
        EXPECT_EQ(Send(channel, 99, For(0)), XWAIT_TIMEOUT);
        for (int i = 0; i < capacity; i++) EXPECT_EQ(Take(channel), uintptr_t(i));
        ExpectRecv(channel, For(0), XWAIT_TIMEOUT, kUntouched);
        EXPECT_EQ(Send(channel, UINTPTR_MAX), XWAIT_OK);  // The next lap starts one slot on.
        EXPECT_EQ(Take(channel), UINTPTR_MAX);
      }
      EXPECT_EQ(xrtGetError(), nullptr);
    });
  }
}

TEST_P(ChannelCases, AnySendWakesABlockedReceiver) {
  for (int capacity : kCapacities) {
    for (Limit limit : {Limit{}, For(0), For(kHour)}) {
      Channel channel(capacity);
      Thread receiver = Start([&] { EXPECT_EQ(Take(channel), 7U); });
      channel.AwaitWaiters(1);
      Run([&] { EXPECT_EQ(Send(channel, 7, limit), XWAIT_OK); });
    }
  }
}

TEST_P(ChannelCases, AnyReceiveWakesABlockedSender) {
  for (int capacity : kCapacities) {
    for (Limit limit : {Limit{}, For(0), For(kHour)}) {
      Channel channel(capacity);
      channel.Fill();
      Thread sender = Start([&] { EXPECT_EQ(Send(channel, 7), XWAIT_OK); });
      channel.AwaitWaiters(1);
      Run([&] { EXPECT_EQ(Take(channel, limit), capacity ? 0U : 7U); });
      sender.Join();
      EXPECT_EQ(xrtChannelCount(channel), size_t(capacity));
    }
  }
}

TEST_P(ChannelCases, BlockedSendersAreAllServedInOrderAndNotOvertaken) {
  constexpr uintptr_t kSenders = 12;
  for (int capacity : kCapacities) {
    Channel channel(capacity);
    channel.Fill();
    std::vector<Thread> senders;
    for (uintptr_t i = 1; i <= kSenders; i++) {
      senders.push_back(Start([&, i] { EXPECT_EQ(Send(channel, i), XWAIT_OK); }));
      channel.AwaitWaiters(i);
    }
    Run([&] {
      for (int i = 0; i < capacity; i++) {
        EXPECT_EQ(Take(channel, For(0)), 0U);
        EXPECT_EQ(Send(channel, 99, For(0)), XWAIT_TIMEOUT);
      }
      for (uintptr_t i = 1; i <= kSenders; i++) EXPECT_EQ(Take(channel, For(0)), i);
    });
  }
}

TEST_P(ChannelCases, BlockedReceiversAreServedInOrderAndNotOvertaken) {
  for (int capacity : kCapacities) {
    Channel channel(capacity);
    std::vector<Thread> receivers;
    for (uintptr_t i = 1; i <= 5; i++) {
      receivers.push_back(Start([&, i] { EXPECT_EQ(Take(channel), i); }));
      channel.AwaitWaiters(i);
    }
    Run([&] {
      for (uintptr_t i = 1; i <= 5; i++) {
        EXPECT_EQ(Send(channel, i, For(0)), XWAIT_OK);
        ExpectRecv(channel, For(0), XWAIT_TIMEOUT, kUntouched);
      }
    });
  }
}

TEST_P(ChannelCases, APairingIsFinalThoughACloseFollows) {
  Channel channel;
  Thread sender = Start([&] { EXPECT_EQ(Send(channel, 7), XWAIT_OK); });
  Run([&] { EXPECT_EQ(Take(channel), 7U); });
  xrtChannelClose(channel);
}

TEST_P(ChannelCases, AfterACloseReceiversGetWhatIsBufferedAndThenNull) {
  for (int capacity : {3, 5}) {
    Channel channel(capacity, {1, 2});
    xrtChannelClose(channel);
    xrtChannelClose(channel);
    Run([&] {
      EXPECT_EQ(Send(channel, 3), XWAIT_CLOSED);
      EXPECT_EQ(Take(channel), 1U);
      EXPECT_EQ(Take(channel), 2U);
      ExpectRecv(channel, {}, XWAIT_CLOSED, nullptr);
      ExpectRecv(channel, For(0), XWAIT_CLOSED, nullptr);
      EXPECT_EQ(xrtGetError(), nullptr);
    });
  }
}

TEST_P(ChannelCases, CloseReleasesEveryBlockedCallAndMovesNothing) {
  for (int capacity : kCapacities) {
    Channel full(capacity), empty(capacity);
    full.Fill();
    std::vector<Thread> parties;
    for (int i = 0; i < 3; i++) {
      parties.push_back(Start([&] { EXPECT_EQ(Send(full, 7), XWAIT_CLOSED); }));
      parties.push_back(Start([&] { ExpectRecv(empty, For(kHour), XWAIT_CLOSED, nullptr); }));
    }
    full.AwaitWaiters(3);
    empty.AwaitWaiters(3);
    xrtChannelClose(full);
    xrtChannelClose(empty);
    EXPECT_EQ(full.Drain(), Numbers(capacity, 0));
  }
}

TEST_P(ChannelCases, ClosedNeverOvertakesTheLastValue) {
  for (int round = 0; round < 100; round++) {
    Channel channel(1);
    Thread receiver = Start([&] { EXPECT_EQ(Take(channel), 7U); });
    if (round % 2) channel.AwaitWaiters(1);
    EXPECT_EQ(xrtChannelTrySend(channel, Item(7)), XCHANNEL_OK);
    xrtChannelClose(channel);
  }
}

TEST_P(ChannelCases, NeverTimesOutEarlyAndLeavesNothingBehind) {
  for (int capacity : {0, 1}) {
    Channel full(capacity), empty(capacity);
    full.Fill();
    Run([&] {
      xdeadline deadline = xrtDeadlineAfter(3);
      EXPECT_EQ(Send(full, 7, For(3)), XWAIT_TIMEOUT);
      EXPECT_GE(xrtMonotonicNow(), deadline);
      deadline = xrtDeadlineAfter(3);
      ExpectRecv(empty, Until(deadline), XWAIT_TIMEOUT, kUntouched);
      EXPECT_GE(xrtMonotonicNow(), deadline);
      EXPECT_EQ(xrtGetError(), nullptr);
    });
    EXPECT_EQ(full.Drain(), Numbers(capacity, 0));
    EXPECT_EQ(full.waiters() + empty.waiters(), 0U);
  }
}

#ifndef _WIN32
// The signals go on until the wait ends, so a timeout that restarted would never expire.
TEST_P(ChannelCases, SignalsNeitherEndNorProlongAWait) {
  struct sigaction action = {};
  action.sa_handler = [](int) {};
  ASSERT_EQ(sigaction(SIGUSR1, &action, nullptr), 0);
  Channel channel;
  std::atomic<int> phase = 0;
  Thread receiver = Start([&] {
    xdeadline deadline = xrtDeadlineAfter(30);
    ExpectRecv(channel, For(30), XWAIT_TIMEOUT, kUntouched);
    EXPECT_GE(xrtMonotonicNow(), deadline);
    phase = 1;
    WaitUntil([&] { return phase == 2; });
  });
  WaitUntil([&] { return phase == 1 || pthread_kill(receiver.handle(), SIGUSR1) != 0; });
  phase = 2;
}
#endif

TEST_P(ChannelCases, MinusOneAndHugeLimitsMeanNever) {
  for (Limit limit : {For(XRT_WAIT_FOREVER), For(INT64_MAX), For(INT64_MAX / kMillisecond),
                      Until(-1), Until(XRT_DEADLINE_NEVER), Until(XRT_DEADLINE_NEVER - 1)}) {
    Channel channel;
    Thread receiver = Start([&] { EXPECT_EQ(Take(channel, limit), 7U); });
    channel.AwaitWaiters(1);
    receiver.WaitUntilAsleep();
    EXPECT_EQ(xrtChannelTrySend(channel, Item(7)), XCHANNEL_OK);
  }
}

TEST_P(ChannelCases, APassedDeadlineIsATry) {
  Channel channel(1);
  Run([&] {
    for (xdeadline deadline : {INT64_MIN, INT64_C(-2), INT64_C(0), xrtMonotonicNow()}) {
      EXPECT_EQ(Send(channel, 7, Until(deadline)), XWAIT_OK);
      EXPECT_EQ(Send(channel, 8, Until(deadline)), XWAIT_TIMEOUT);
      EXPECT_EQ(Take(channel, Until(deadline)), 7U);
    }
  });
}

TEST_P(ChannelCases, BadArgumentsAreRefusedAndMoveNothing) {
  xchannel zeroed = {}, channel;
  void* ring[2];
  ASSERT_TRUE(xrtChannelInitBuffer(&channel, ring, 2));
  ASSERT_EQ(xrtChannelTrySend(&channel, Item(7)), XCHANNEL_OK);
  auto* misaligned = reinterpret_cast<xchannel*>(reinterpret_cast<char*>(&channel) + 1);
  Run([&] {
    void* out[2] = {kUntouched, kUntouched};
    for (xchannel* bad : {static_cast<xchannel*>(nullptr), misaligned, &zeroed}) {
      xerrkind kind = bad == &zeroed ? XERR_STATE : XERR_ARGUMENT;
      EXPECT_FAILS(Send(bad, 1), XWAIT_ERROR, kind);
      EXPECT_FAILS(Recv(bad, out), XWAIT_ERROR, kind);
    }
    std::vector<void*> outputs = {ring, ring + 1, &channel, std::end(channel.Storage) - 1};
    if (GetParam().takes_pointers)
      outputs.insert(outputs.end(), {nullptr, reinterpret_cast<char*>(out) + 1});
    if (GetParam().takes_timeouts) {
      for (int64_t timeout : {INT64_C(-2), INT64_MIN}) {
        EXPECT_FAILS(Send(&channel, 1, For(timeout)), XWAIT_ERROR, XERR_ARGUMENT);
        EXPECT_FAILS(Recv(&channel, out, For(timeout)), XWAIT_ERROR, XERR_ARGUMENT);
      }
    }
    for (void* bad : outputs) {
      EXPECT_FAILS(Recv(&channel, static_cast<void**>(bad)), XWAIT_ERROR, XERR_ARGUMENT);
    }
    EXPECT_EQ(out[0], kUntouched);
    EXPECT_EQ(xrtChannelCount(&channel), 1U);
    EXPECT_EQ(Take(&channel), 7U);
  });
  EXPECT_TRUE(xrtChannelUnit(&channel));
}

TEST_P(ChannelCases, NeverAllocates) {
  Channel there, back(1);
  Thread party = Start([&] {
    Allocations allocations;
    ExpectRecv(back, For(1), XWAIT_TIMEOUT, kUntouched);
    EXPECT_EQ(Send(back, 1), XWAIT_OK);
    EXPECT_EQ(Send(there, 2, For(kHour)), XWAIT_OK);
    EXPECT_EQ(Take(there), 3U);
    EXPECT_EQ(allocations.count(), 0U);
  });
  void* out;
  there.AwaitWaiters(1);
  EXPECT_EQ(xrtChannelTryRecv(there, &out), XCHANNEL_OK);
  there.AwaitWaiters(1);
  EXPECT_EQ(xrtChannelTrySend(there, Item(3)), XCHANNEL_OK);
}

TEST_P(ChannelCases, ARegisteredWaiterHoldsOffDestroyAndReset) {
  Channel channel;
  Thread receiver = Start([&] { EXPECT_EQ(Take(channel), 7U); });
  channel.AwaitWaiters(1);
  EXPECT_FAILS(xrtChannelDestroy(channel), false, XERR_STATE);
  EXPECT_FAILS(xrtChannelReset(channel), false, XERR_AGAIN);
  EXPECT_EQ(xrtChannelTrySend(channel, Item(7)), XCHANNEL_OK);
}

TEST_P(ChannelCases, WhoeverSeesTheEffectMayFreeTheChannel) {
  for (int round = 0; round < 120; round++) {
    xchannel* channel = xrtChannelCreate(round % 4 == 0);
    Thread other = Start([&] {
      if (round % 4 < 2) {
        EXPECT_EQ(Send(channel, 7), XWAIT_OK);
      } else if (round % 4 == 2) {
        EXPECT_EQ(Take(channel), 7U);
      } else {
        xrtChannelClose(channel);
      }
    });
    Run([&] {
      void* out;
      EXPECT_EQ(round % 4 == 2 ? Send(channel, 7) : Recv(channel, &out),
                round % 4 == 3 ? XWAIT_CLOSED : XWAIT_OK);
      EXPECT_TRUE(xrtChannelDestroy(channel));
    });
  }
}

// Only the channel orders the accesses to `shared`, which ThreadSanitizer checks.
TEST_P(ChannelCases, SendsReceivesAndClosesOrderMemory) {
  Channel semaphore(1), done;
  int shared = 0;
  auto count = [&] {
    for (int i = 0; i < 300; i++) {
      EXPECT_EQ(Send(semaphore, 0), XWAIT_OK);
      shared++;
      Take(semaphore);
    }
  };
  Thread other = Start([&] {
    count();
    EXPECT_EQ(Send(done, 0), XWAIT_OK);
    shared++;
    xrtChannelClose(done);
  });
  Run([&] {
    count();
    Take(done);
    ExpectRecv(done, {}, XWAIT_CLOSED, nullptr);
    EXPECT_EQ(shared, 601);
  });
}

TEST_P(ChannelCases, ManyToManyWithTinyDeadlinesLosesAndRepeatsNothing) {
  constexpr uintptr_t kParties = 3, kEach = 300;
  for (int capacity : kCapacities) {
    Channel channel(capacity);
    std::vector<Numbers> received(kParties);
    std::vector<Thread> receivers, senders;
    // One in fifty is longer, so that parties also meet where a call outlasts all the others.
    auto soon = [](uintptr_t i) {
      return Until(xrtMonotonicNow() + (i % 50 == 49 ? 5 * kMillisecond : int(i % 50) * 2000));
    };
    for (uintptr_t party = 0; party < kParties; party++) {
      senders.push_back(Start([&, party] {
        for (uintptr_t i = 0, tries = 0; i < kEach; tries++) {
          i += Send(channel, party * kEach + i, soon(tries)) == XWAIT_OK;
        }
      }));
      receivers.push_back(Start([&, party] {
        void* out;
        xwaitresult result;
        for (uintptr_t tries = 0; (result = Recv(channel, &out, soon(tries))) != XWAIT_CLOSED;
             tries++) {
          if (result == XWAIT_OK) received[party].push_back(Number(out));
        }
      }));
    }
    senders.clear();
    xrtChannelClose(channel);
    receivers.clear();
    std::vector<int> times(kParties * kEach);
    for (const Numbers& items : received) {
      Numbers next(kParties);
      for (uintptr_t item : items) {
        times[item]++;
        EXPECT_GE(item, next[item / kEach]);
        next[item / kEach] = item + 1;
      }
    }
    EXPECT_EQ(times, std::vector<int>(kParties * kEach, 1));
  }
}

TEST_P(ChannelCancelCases, ReadyBeatsClosedBeatsCancelledBeatsTheDeadline) {
  Channel channel(1);
  Cancel();
  Run([&] {
    ExpectRecv(channel, {}, XWAIT_CANCELLED, kUntouched);
    ExpectRecv(channel, For(0), XWAIT_CANCELLED, kUntouched);
    EXPECT_EQ(Send(channel, 7), XWAIT_OK);
    EXPECT_EQ(Send(channel, 8, Until(0)), XWAIT_CANCELLED);
    xrtChannelClose(channel);
    EXPECT_EQ(Send(channel, 8), XWAIT_CLOSED);
    EXPECT_EQ(Take(channel), 7U);
    ExpectRecv(channel, {}, XWAIT_CLOSED, nullptr);
    EXPECT_EQ(xrtGetError(), nullptr);
  });
}

TEST_P(ChannelCancelCases, OneRequestHasEndedEveryWaitWhenItReturns) {
  Channel sending, receiving;
  std::vector<Thread> parties;
  for (Limit limit : {Limit{}, For(kHour), Until(xrtDeadlineAfter(kHour))}) {
    parties.push_back(Start([&, limit] { EXPECT_EQ(Send(sending, 7, limit), XWAIT_CANCELLED); }));
    parties.push_back(
        Start([&, limit] { ExpectRecv(receiving, limit, XWAIT_CANCELLED, kUntouched); }));
  }
  sending.AwaitWaiters(3);
  receiving.AwaitWaiters(3);
  Cancel();
  void* out;
  EXPECT_EQ(xrtChannelTryRecv(sending, &out), XCHANNEL_EMPTY);
  EXPECT_EQ(xrtChannelTrySend(receiving, Item(7)), XCHANNEL_FULL);
  parties.clear();
  EXPECT_EQ(sending.waiters() + receiving.waiters(), 0U);
}

TEST_P(ChannelCancelCases, APairingIsFinalThoughACancelFollows) {
  Channel channel;
  Thread receiver = Start([&] { EXPECT_EQ(Take(channel), 7U); });
  channel.AwaitWaiters(1);
  EXPECT_EQ(xrtChannelTrySend(channel, Item(7)), XCHANNEL_OK);
  Cancel();
}

TEST_P(ChannelCancelCases, ARaceWithCancelMovesTheValueOrDoesNot) {
  Channel channel;
  for (int round = 0; round < 100; round++) {
    Renew();
    xwaitresult sent = XWAIT_ERROR, received = XWAIT_ERROR;
    void* out = kUntouched;
    {
      Thread sender = Start([&] { sent = Send(channel, 7); });
      Thread receiver = Start([&] { received = Recv(channel, &out); });
      for (int i = 0; i < round % 4; i++) std::this_thread::yield();
      Cancel();
    }
    EXPECT_EQ(sent, received);
    EXPECT_EQ(out, sent == XWAIT_OK ? Item(7) : kUntouched);
    EXPECT_EQ(channel.waiters(), 0U);
  }
}

}  // namespace
}  // namespace xrt_testing
