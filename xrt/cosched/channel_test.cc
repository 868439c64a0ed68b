#include "xrt/cosched/channel.h"

#include "xrt/channel/value.h"
#include "xrt/testing/channel.h"
#include "xrt/testing/channel_cases.h"
#include "xrt/testing/coroutine.h"

namespace xrt_testing {
namespace {

static_assert(XRT_FEATURE_CHANNEL_COROUTINE);

const auto kSpelling = testing::Values(
    ChannelSpelling{"Await", Make<CoroutineContext>,
                    Spell<xrtChannelSendAwait, xrtChannelSendAwaitFor, xrtChannelSendAwaitUntil>,
                    Spell<xrtChannelRecvAwait, xrtChannelRecvAwaitFor, xrtChannelRecvAwaitUntil>});

INSTANTIATE_TEST_SUITE_P(Channel, ChannelCases, kSpelling, ByName());
INSTANTIATE_TEST_SUITE_P(Channel, ChannelCancelCases, kSpelling, ByName());

class Await : public testing::Test {
 protected:
  Channel channel_;
  Scheduler sched_;
  void* out_ = kUntouched;
};

TEST_F(Await, NeedsACoroutineEvenWhenReady) {
  Channel ready(2, {1});
  auto call = [&] {
    EXPECT_FAILS(xrtChannelSendAwait(ready, nullptr), XWAIT_ERROR, XERR_STATE);
    EXPECT_FAILS(xrtChannelRecvAwait(ready, &out_), XWAIT_ERROR, XERR_STATE);
  };
  call();
  sched_.Post(call);
  sched_.Run();
  EXPECT_EQ(ready.Drain(), Numbers{1});
}

TEST_F(Await, SuspendsTheCoroutineWhileABlockingCallBlocksTheThread) {
  sched_.Spawn([&] {
    EXPECT_EQ(xrtChannelRecvFor(channel_, &out_, 2), XWAIT_TIMEOUT);
    EXPECT_EQ(xrtChannelRecvAwait(channel_, &out_), XWAIT_OK);
  });
  sched_.Spawn([&] { EXPECT_EQ(xrtChannelSendAwait(channel_, Item(7)), XWAIT_OK); });
  sched_.Run();
  EXPECT_EQ(out_, Item(7));
}

TEST_F(Await, ReceiversMayShareAnOutput) {
  for (int capacity : {0, 2, 5}) {
    Channel channel(capacity);
    Numbers received;
    for (int i = 0; i < 2; i++) {
      sched_.Spawn([&] {
        EXPECT_EQ(xrtChannelRecvAwait(channel, &out_), XWAIT_OK);
        received.push_back(Number(out_));
      });
    }
    sched_.Spawn([&] {
      for (uintptr_t item : {1, 2}) EXPECT_EQ(xrtChannelSendAwait(channel, Item(item)), XWAIT_OK);
    });
    sched_.Run();
    EXPECT_EQ(received, (Numbers{1, 2}));
  }
}

// It spins for that thread's items, and so need not ever suspend.
TEST_F(Await, AReceiverThatAThreadKeepsFeedingStarvesNoOtherCoroutineOrTimer) {
  for (int capacity : {0, 3, 5}) {
    Channel channel(capacity);
    Thread sender([&] {
      for (uintptr_t item = 0; xrtChannelSend(channel, Item(item)) == XWAIT_OK;) {
        item++;
        // Slower than the receiver, which would otherwise always be ready.
        for (xdeadline end = xrtMonotonicNow() + 500; xrtMonotonicNow() < end;) {
        }
      }
    });
    uintptr_t received = 0;
    sched_.Spawn([&] {
      for (void* out; xrtChannelRecvAwait(channel, &out) == XWAIT_OK;) {
        ASSERT_EQ(Number(out), received++);
      }
    });
    sched_.Spawn([&] {
      while (received < 100) xrtCoSleep(1);
      for (int i = 0; i < 20; i++) EXPECT_EQ(xrtCoYield(), XWAIT_OK);
      xrtChannelClose(channel);
    });
    sched_.Run();
  }
}

TEST_F(Await, NeitherEndsOnAWakeNorUsesItsPermit) {
  xcoro* receiver = sched_.Spawn([&] {
    EXPECT_EQ(xrtChannelRecvAwait(channel_, &out_), XWAIT_OK);
    EXPECT_EQ(xrtCoParkFor(0), XWAIT_OK);
  });
  sched_.Settle();
  xrtCoWake(receiver);
  EXPECT_EQ(xrtCoSchedStep(sched_), XWAIT_TIMEOUT);
  EXPECT_EQ(xrtChannelTrySend(channel_, nullptr), XCHANNEL_OK);
  sched_.Run();
}

TEST_F(Await, ANotificationOrTimerReachesNoLaterWait) {
  xdeadline deadline = XRT_DEADLINE_NEVER;
  sched_.Spawn([&] {
    deadline = xrtDeadlineAfter(2);
    xrtChannelRecvAwaitUntil(channel_, &out_, deadline);
    EXPECT_EQ(xrtCoPark(), XWAIT_CANCELLED);
  });
  xrtCoSchedStep(sched_);
  xrtChannelTrySend(channel_, nullptr);
  sched_.Settle();
  EXPECT_EQ(xrtCoSchedPollUntil(sched_, deadline + 2 * kMillisecond), XWAIT_TIMEOUT);
  xrtCoSchedClose(sched_);
  sched_.Run();
}

TEST_F(Await, AShieldedWaitOutlivesACancel) {
  xcoro* receiver = sched_.Spawn([&] {
    xrtCoShield(true);
    EXPECT_EQ(xrtChannelRecvAwait(channel_, &out_), XWAIT_OK);
    xrtCoShield(false);
    EXPECT_EQ(xrtChannelRecvAwait(channel_, &out_), XWAIT_CANCELLED);
  });
  sched_.Settle();
  xrtCoCancel(receiver);
  EXPECT_EQ(xrtChannelTrySend(channel_, nullptr), XCHANNEL_OK);
  sched_.Run();
}

TEST_F(Await, EndlessHandOversStarveNeitherTimersNorOtherThreads) {
  Channel foreign;
  sched_.Spawn([&] {
    while (xrtChannelSendAwait(channel_, nullptr) == XWAIT_OK) {
    }
  });
  sched_.Spawn([&] {
    while (xrtChannelRecvAwait(channel_, &out_) == XWAIT_OK) {
    }
  });
  sched_.Spawn([&] {
    EXPECT_EQ(xrtCoSleep(2), XWAIT_OK);
    EXPECT_EQ(xrtChannelSendAwait(foreign, nullptr), XWAIT_OK);
    xrtChannelClose(channel_);
  });
  Thread other([&] {
    void* out;
    foreign.AwaitWaiters(1);
    xrtChannelRecv(foreign, &out);
  });
  sched_.Run();
}

TEST(Evict, ItServesAnAwaitAndGoesAheadOfASuspendedSender) {
  for (int capacity : {1, 5}) {
    Channel channel(capacity);
    Scheduler sched;
    void *latest = Item(1), *out = nullptr;
    sched.Spawn([&] {
      EXPECT_EQ(xrtChannelRecvAwait(channel, &out), XWAIT_OK);
      channel.Fill();
      EXPECT_EQ(xrtChannelSendAwait(channel, Item(2)), XWAIT_OK);
    });
    sched.Spawn([&] {
      for (bool is_full : {false, true}) {
        bool did_evict;
        EXPECT_EQ(xrtChannelSendEvict(channel, &latest, nullptr, &did_evict), XCHANNEL_OK);
        EXPECT_EQ(did_evict, is_full);
        EXPECT_EQ(out, is_full ? latest : nullptr) << "it must not suspend";
        xrtCoYield();
      }
      EXPECT_EQ(channel.Drain().back(), 1U);
      EXPECT_EQ(channel.Drain(), Numbers{2});
    });
    sched.Run();
  }
}

}  // namespace
}  // namespace xrt_testing
