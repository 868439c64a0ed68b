#include "xrt/channel/batch.h"
#include "xrt/channel/typed.h"
#include "xrt/testing/channel.h"
#include "xrt/testing/token.h"
#include "xrt/testing/value_cases.h"

namespace xrt_testing {
namespace {

template <auto call, typename... Arguments>
xwaitresult WithToken(Arguments... arguments) {
  return call(arguments..., TokenContext::Current());
}

const ValueSpelling kThread = {"Thread",
                               Make<TokenContext>,
                               WithToken<xrtChannelSendValue>,
                               WithToken<xrtChannelRecvValue>,
                               WithToken<xrtChannelSendMany>,
                               WithToken<xrtChannelRecvMany>};

INSTANTIATE_TEST_SUITE_P(Value, ValueCases, testing::Values(kThread), ByName());
INSTANTIATE_TEST_SUITE_P(Value, ChannelCases, testing::Values(AsPointerCalls<kThread>()), ByName());
INSTANTIATE_TEST_SUITE_P(Value, ChannelCancelCases, testing::Values(AsPointerCalls<kThread>()),
                         ByName());

TEST(Value, TheRingIsExactlyCapacityTimesItemSize) {
  for (size_t size : {0, 5, 65536}) {
    xchannel channel;
    Allocations allocations;
    ASSERT_TRUE(xrtChannelInitSized(&channel, size, 3));
    EXPECT_EQ(allocations.bytes(), 3 * size);
    EXPECT_EQ(allocations.count(), size != 0);
    EXPECT_EQ(xrtChannelItemSize(&channel), size);
    EXPECT_TRUE(xrtChannelUnit(&channel));
  }
}

TEST(Value, SizesPastTheLimitsAreOutOfRange) {
  xchannel channel;
  EXPECT_FAILS(xrtChannelInitSized(&channel, 65537, 0), false, XERR_RANGE);
  EXPECT_FAILS(xrtChannelCreateSized(65537, 1), nullptr, XERR_RANGE);
  EXPECT_FAILS(xrtChannelCreateSized(2, SIZE_MAX), nullptr, XERR_RANGE);
}

TEST(Value, PointerCallsRefuseAnotherItemSize) {
  Channel channel(xrtChannelCreateSized(4, 2));
  void* out = kUntouched;
  EXPECT_EQ(xrtChannelSendValue(channel, "abc", 0, nullptr), XWAIT_OK);
  EXPECT_FAILS(xrtChannelSend(channel, nullptr), XWAIT_ERROR, XERR_ARGUMENT);
  EXPECT_FAILS(xrtChannelTryRecv(channel, &out), XCHANNEL_ERROR, XERR_ARGUMENT);
  EXPECT_FAILS(xrtChannelDrain(channel, nullptr, nullptr), 0U, XERR_ARGUMENT);
  EXPECT_FAILS(xrtChannelSetDrop(channel, Collect, nullptr), false, XERR_ARGUMENT);
  EXPECT_EQ(xrtChannelCount(channel), 1U);
}

// One of each flavour, and the largest and smallest of those.
constexpr int kCapacities[] = {1, 4, 5, 100};

TEST(Evict, AFullChannelGivesUpItsOldestAndKeepsTheLatestInOrder) {
  for (int capacity : kCapacities) {
    Channel channel(xrtChannelCreateSized(sizeof(int), capacity));
    Allocations allocations;
    int oldest = 0, out;
    for (int value = 0; value < 7 * capacity; value++) {
      int evicted = -1;
      bool is_full = value - oldest == capacity, did_evict = !is_full;
      ASSERT_EQ(xrtChannelSendEvict(channel, &value, &evicted, &did_evict), XCHANNEL_OK);
      EXPECT_EQ(did_evict, is_full);
      EXPECT_EQ(evicted, is_full ? oldest++ : -1);
      if (value % 3 != 2) continue;
      ASSERT_EQ(xrtChannelRecvValue(channel, &out, 0, nullptr), XWAIT_OK);
      EXPECT_EQ(out, oldest++);
    }
    while (xrtChannelRecvValue(channel, &out, 0, nullptr) == XWAIT_OK) EXPECT_EQ(out, oldest++);
    EXPECT_EQ(oldest, 7 * capacity);
    EXPECT_EQ(allocations.count(), 0U);
  }
}

TEST(Evict, ItServesABlockedReceiverAndGoesAheadOfABlockedSender) {
  for (int capacity : kCapacities) {
    Channel channel(capacity);
    void *latest = Item(1), *out;
    Thread receiver([&] { EXPECT_EQ(xrtChannelRecv(channel, &out), XWAIT_OK); });
    channel.AwaitWaiters(1);
    EXPECT_EQ(xrtChannelSendEvict(channel, &latest, nullptr, nullptr), XCHANNEL_OK);
    receiver.Join();
    EXPECT_EQ(out, latest);

    channel.Fill();
    Thread sender([&] { EXPECT_EQ(xrtChannelSend(channel, Item(2)), XWAIT_OK); });
    channel.AwaitWaiters(1);
    EXPECT_EQ(xrtChannelSendEvict(channel, &latest, nullptr, nullptr), XCHANNEL_OK);
    EXPECT_EQ(channel.waiters(), 1U);
    EXPECT_EQ(channel.Drain().back(), 1U);
    EXPECT_EQ(channel.Drain(), Numbers{2});
  }
}

TEST(Evict, NobodySeesRoomInBetween) {
  for (int capacity : kCapacities) {
    Channel channel(capacity);
    channel.Fill();
    Thread evicter([&] {
      for (int i = 0; i < 5000; i++) xrtChannelSendEvict(channel, &kUntouched, nullptr, nullptr);
    });
    for (int i = 0; i < 5000; i++) {
      ASSERT_EQ(xrtChannelCount(channel), size_t(capacity));
      ASSERT_EQ(xrtChannelTrySend(channel, nullptr), XCHANNEL_FULL);
    }
  }
}

TEST(Evict, OneVariableMayHoldTheValueAndGetTheEvictedOne) {
  Channel channel(1, {1});
  void* both = Item(2);
  EXPECT_EQ(xrtChannelSendEvict(channel, &both, &both, nullptr), XCHANNEL_OK);
  EXPECT_EQ(both, Item(1));
  EXPECT_EQ(channel.Drain(), Numbers{2});
}

TEST(Evict, SignalsNeedNoValue) {
  for (int capacity : kCapacities) {
    Channel channel(xrtChannelCreateSized(0, capacity));
    for (int i = 0; i <= capacity; i++) {
      bool did_evict;
      EXPECT_EQ(xrtChannelSendEvict(channel, nullptr, nullptr, &did_evict), XCHANNEL_OK);
      EXPECT_EQ(did_evict, i == capacity);
    }
  }
}

TEST(Evict, BadArgumentsAndAClosedChannelChangeNothing) {
  Channel channel(1, {1});
  void *values[2] = {}, *evicted = kUntouched;
  bool did_evict = true;
  auto refuses = [&](xchannel* to, const void* value, void* room) {
    EXPECT_FAILS(xrtChannelSendEvict(to, value, room, &did_evict), XCHANNEL_ERROR, XERR_ARGUMENT);
  };
  refuses(nullptr, values, &evicted);
  refuses(Channel(0), values, &evicted);
  refuses(channel, nullptr, &evicted);
  refuses(channel, values, static_cast<xchannel*>(channel));
  refuses(channel, values, reinterpret_cast<char*>(values) + 1);
  Numbers dropped;
  for (auto set_drop : {xrtChannelSetDropValue, xrtChannelSetDrop}) {
    set_drop(channel, Collect, &dropped);
    refuses(channel, values, nullptr);
  }
  xrtChannelClose(channel);
  EXPECT_EQ(xrtChannelSendEvict(channel, values, &evicted, &did_evict), XCHANNEL_CLOSED);
  EXPECT_FALSE(did_evict);
  EXPECT_EQ(evicted, kUntouched);
  EXPECT_EQ(channel.Drain(), Numbers{1});
  EXPECT_EQ(dropped, Numbers{});
}

TEST(DropValue, ItGetsWhatIsLeftInOrderAndNothingThatWasEvicted) {
  for (size_t size : {size_t{1}, sizeof(void*), size_t{XRT_CHANNEL_MAX_ITEM_SIZE}}) {
    for (size_t capacity : {2, 5}) {
      std::string dropped, value(size, 0), evicted(size, 0), all = "abcdefg";
      auto drop = [](void* item, void* text) {
        *static_cast<std::string*>(text) += *static_cast<char*>(item);
      };
      xchannel channel;
      xrtChannelInitSized(&channel, size, capacity);
      EXPECT_TRUE(xrtChannelSetDropValue(&channel, drop, &dropped));
      for (char letter : all) {
        value[0] = letter;
        xrtChannelSendEvict(&channel, value.data(), evicted.data(), nullptr);
      }
      EXPECT_TRUE(xrtChannelUnit(&channel));
      EXPECT_EQ(dropped, all.substr(all.size() - capacity));
    }
  }
}

TEST(DropValue, TheLastDropFunctionOfEitherKindCounts) {
  Numbers dropped;
  for (bool removes : {true, false}) {
    Channel channel(2, {7});
    EXPECT_TRUE(xrtChannelSetDropValue(channel, Collect, &dropped));
    EXPECT_TRUE(removes ? xrtChannelSetDropValue(channel, nullptr, nullptr)
                        : xrtChannelSetDrop(channel, Collect, &dropped));
  }
  EXPECT_EQ(dropped, Numbers{7});
  EXPECT_FAILS(xrtChannelSetDropValue(nullptr, Collect, nullptr), false, XERR_ARGUMENT);
}

XRT_CHANNEL_TYPE(Halves, double);

TEST(Typed, TheLoopRunsUntilTheChannelIsClosed) {
  Halves halves = Halves_create(1);
  Channel owner(halves.Channel);
  Thread producer([out = halves.Sender] {
    for (const double half : {0.5, 1.5}) XRT_CHANNEL_SEND(out, &half, XRT_DEADLINE_NEVER, nullptr);
    XRT_CHANNEL_CLOSE(out);
  });
  std::vector<double> received;
  XRT_CHANNEL_FOR(double, half, halves.Receiver) received.push_back(half);
  EXPECT_EQ(received, (std::vector{0.5, 1.5}));
}

}  // namespace
}  // namespace xrt_testing
