#include "xrt/channel/channel.h"

#include "xrt/testing/channel.h"
#include "xrt/testing/channel_cases.h"

namespace xrt_testing {
namespace {

static_assert(XRT_FEATURE_CHANNEL && XRT_CHANNEL_STORAGE_SIZE == 384);
static_assert(sizeof(xchannel) == 384 && alignof(xchannel) == alignof(uint64_t));

INSTANTIATE_TEST_SUITE_P(Channel, ChannelCases,
                         testing::Values(ChannelSpelling{
                             "Thread", Make<Context>,
                             Spell<xrtChannelSend, xrtChannelSendFor, xrtChannelSendUntil>,
                             Spell<xrtChannelRecv, xrtChannelRecvFor, xrtChannelRecvUntil>}),
                         ByName());

TEST(Channel, InitAllocatesExactlyTheRing) {
  for (size_t capacity : {0, 1, 3, 1000}) {
    xchannel channel;
    Allocations allocations;
    ASSERT_TRUE(xrtChannelInit(&channel, capacity));
    EXPECT_EQ(allocations.count(), capacity != 0);
    EXPECT_EQ(allocations.bytes(), capacity * sizeof(void*));
    EXPECT_EQ(xrtChannelCapacity(&channel), capacity);
    EXPECT_TRUE(xrtChannelUnit(&channel));
  }
}

TEST(Channel, StaysInsideItsStorageAtAnyAlignment) {
  for (size_t offset = 1; offset <= 8; offset++) {
    std::vector<uint64_t> memory(offset + sizeof(xchannel) / 8 + 1, 7);
    auto* channel = reinterpret_cast<xchannel*>(&memory[offset]);
    ASSERT_TRUE(xrtChannelInit(channel, 1));
    EXPECT_EQ(xrtChannelTrySend(channel, nullptr), XCHANNEL_OK);
    EXPECT_TRUE(xrtChannelUnit(channel));
    EXPECT_EQ(memory[offset - 1], 7U);
    EXPECT_EQ(memory.back(), 7U);
  }
}

TEST(Channel, ACapacityWhoseSizeOverflowsIsOutOfRange) {
  constexpr size_t kLargest = SIZE_MAX / sizeof(void*);
  xchannel channel;
  void* ring[1];
  EXPECT_FAILS(xrtChannelInit(&channel, kLargest + 1), false, XERR_RANGE);
  EXPECT_FAILS(xrtChannelInitBuffer(&channel, ring, kLargest + 1), false, XERR_RANGE);
  EXPECT_FAILS(xrtChannelCreate(SIZE_MAX), nullptr, XERR_RANGE);
  EXPECT_FAILS(xrtChannelCreate(kLargest), nullptr, XERR_MEMORY);
}

TEST(Channel, TheAllocatorIsSettledOnceItHasBeenUsed) {
  Channel channel;
  xallocator other = {nullptr, [](void*, size_t) -> void* { return nullptr; },
                      [](void*, void*, size_t) -> void* { return nullptr; }, [](void*, void*) {}};
  EXPECT_FAILS(xrtSetAllocator(&other), false, XERR_STATE);
}

TEST(Channel, InitBufferClearsTheRingAndAllocatesNothing) {
  xchannel channel;
  void* ring[3] = {kUntouched, kUntouched, kUntouched};
  Allocations allocations;
  ASSERT_TRUE(xrtChannelInitBuffer(&channel, ring, 2));
  EXPECT_EQ(std::vector(ring, ring + 3), (std::vector<void*>{nullptr, nullptr, kUntouched}));
  EXPECT_TRUE(xrtChannelUnit(&channel));
  EXPECT_EQ(allocations.count(), 0U);
}

TEST(Channel, InitBufferRefusesABadRing) {
  struct {
    void* before[2];
    xchannel channel;
  } memory;
  auto init = [&](void* ring, size_t capacity) {
    return xrtChannelInitBuffer(&memory.channel, static_cast<void**>(ring), capacity);
  };
  EXPECT_FAILS(init(nullptr, 1), false, XERR_ARGUMENT);
  EXPECT_FAILS(init(reinterpret_cast<char*>(memory.before) + 1, 1), false, XERR_ARGUMENT);
  EXPECT_FAILS(init(memory.before, 0), false, XERR_ARGUMENT);
  EXPECT_FAILS(init(memory.before, 3), false, XERR_ARGUMENT);
  EXPECT_FAILS(init(&memory.channel.Storage[47], 1), false, XERR_ARGUMENT);
  EXPECT_TRUE(init(memory.before, 2));
}

TEST(Channel, TriesReportFullEmptyAndClosedWithoutAnError) {
  Channel channel(1);
  void* out = kUntouched;
  EXPECT_EQ(xrtChannelTryRecv(channel, &out), XCHANNEL_EMPTY);
  EXPECT_EQ(out, nullptr);
  EXPECT_EQ(xrtChannelTrySend(channel, Item(7)), XCHANNEL_OK);
  EXPECT_EQ(xrtChannelTrySend(channel, Item(8)), XCHANNEL_FULL);
  xrtChannelClose(channel);
  EXPECT_EQ(xrtChannelTrySend(channel, Item(8)), XCHANNEL_CLOSED);
  EXPECT_EQ(xrtChannelTryRecv(channel, &out), XCHANNEL_OK);
  EXPECT_EQ(out, Item(7));
  EXPECT_EQ(xrtChannelTryRecv(channel, &out), XCHANNEL_CLOSED);
  EXPECT_EQ(out, nullptr);
  EXPECT_EQ(xrtGetError(), nullptr);
}

TEST(Channel, ATryOnARendezvousNeedsAWaitingPeer) {
  Channel channel;
  void* out;
  EXPECT_EQ(xrtChannelTrySend(channel, Item(7)), XCHANNEL_FULL);
  EXPECT_EQ(xrtChannelTryRecv(channel, &out), XCHANNEL_EMPTY);
  Thread sender([&] { EXPECT_EQ(xrtChannelSend(channel, Item(7)), XWAIT_OK); });
  channel.AwaitWaiters(1);
  EXPECT_EQ(xrtChannelCount(channel), 0U);
  EXPECT_EQ(channel.Drain(), Numbers{});
  EXPECT_EQ(xrtChannelTryRecv(channel, &out), XCHANNEL_OK);
}

TEST(Channel, EveryCallRefusesANullMisalignedZeroedOrUnitedChannel) {
  xchannel zeroed = {}, united;
  ASSERT_TRUE(xrtChannelInit(&united, 1) && xrtChannelUnit(&united));
  auto* misaligned = reinterpret_cast<xchannel*>(reinterpret_cast<char*>(&zeroed) + 4);
  EXPECT_FAILS(xrtChannelInit(misaligned, 0), false, XERR_ARGUMENT);
  EXPECT_FAILS(xrtChannelInitBuffer(nullptr, nullptr, 0), false, XERR_ARGUMENT);
  for (xchannel* bad : {static_cast<xchannel*>(nullptr), misaligned, &zeroed, &united}) {
    xerrkind kind = !bad || bad == misaligned ? XERR_ARGUMENT : XERR_STATE;
    void* out = kUntouched;
    EXPECT_FAILS(xrtChannelTrySend(bad, nullptr), XCHANNEL_ERROR, kind);
    EXPECT_FAILS(xrtChannelTryRecv(bad, &out), XCHANNEL_ERROR, kind);
    EXPECT_EQ(out, kUntouched);
    for (auto call : {xrtChannelUnit, xrtChannelReset, xrtChannelIsClosed, xrtChannelIsDrained}) {
      EXPECT_FAILS(call(bad), false, kind);
    }
    for (auto call : {xrtChannelCount, xrtChannelCapacity}) EXPECT_FAILS(call(bad), 0U, kind);
    EXPECT_FAILS(xrtChannelRef(bad), nullptr, kind);
    EXPECT_FAILS(xrtChannelSetDrop(bad, Collect, nullptr), false, kind);
    EXPECT_FAILS(xrtChannelSetName(bad, "name"), false, kind);
    EXPECT_FAILS(xrtChannelDrain(bad, Collect, nullptr), 0U, kind);
    xrtChannelClose(bad);
    EXPECT_TRUE(FailedWith(kind));
  }
}

TEST(Channel, IsDrainedOnceClosedAndEmpty) {
  Channel channel(3, {1, 2});
  EXPECT_EQ(xrtChannelCount(channel), 2U);
  EXPECT_FALSE(xrtChannelIsClosed(channel));
  xrtChannelClose(channel);
  EXPECT_TRUE(xrtChannelIsClosed(channel));
  EXPECT_FALSE(xrtChannelIsDrained(channel));
  EXPECT_EQ(xrtChannelDrain(channel, nullptr, nullptr), 2U);
  EXPECT_TRUE(xrtChannelIsDrained(channel));
  EXPECT_FALSE(xrtChannelIsDrained(Channel(1)));
}

TEST(Channel, CountStaysWithinTheCapacityUnderTraffic) {
  for (int capacity : {2, 5}) {
    Channel channel(capacity);
    Thread sender([&] {
      for (int i = 0; i < 2000; i++) xrtChannelSend(channel, nullptr);
      xrtChannelClose(channel);
    });
    Thread receiver([&] {
      for (void* out; xrtChannelRecv(channel, &out) == XWAIT_OK;) {
      }
    });
    for (int i = 0; !xrtChannelIsDrained(channel); i++) {
      ASSERT_LE(xrtChannelCount(channel), size_t(capacity));
      if (i % 64 == 0) std::this_thread::yield();
    }
  }
}

// A processor may hold a store back while later loads go ahead. A send that has returned must count
// all the same, or "send, then see whether the receiver sleeps" would lose wake-ups.
TEST(Channel, ASendThatHasReturnedIsCountedOnEveryProcessor) {
  enum { kSends = 500000 };
  Channel channel(kSends);
  std::atomic<size_t> looks = 0;
  std::vector<size_t> looks_begun, counts;  // After each send; at each look.
  Thread sender([&] {
    while (looks == 0) std::this_thread::yield();
    for (int i = 0; i < kSends; i++) {
      xrtChannelTrySend(channel, nullptr);
      looks_begun.push_back(looks);
    }
  });
  while (counts.empty() || counts.back() < kSends) {
    looks++;
    counts.push_back(xrtChannelCount(channel));
    if (counts.size() % 1024 == 0) std::this_thread::yield();
  }
  sender.Join();
  for (size_t i = 0; i < kSends && looks_begun[i] < counts.size(); i++) {
    ASSERT_GT(counts[looks_begun[i]], i);
  }
}

TEST(Channel, DrainTakesWhatWasBufferedAndItsCallbackMaySend) {
  for (int capacity : {3, 5}) {
    Channel channel(capacity, {1, 2, 3});
    auto resend = [](void* item, void* self) {
      EXPECT_EQ(xrtChannelTrySend(static_cast<xchannel*>(self), Item(Number(item) * 10)),
                XCHANNEL_OK);
    };
    EXPECT_EQ(xrtChannelDrain(channel, resend, channel), 3U);
    EXPECT_EQ(channel.Drain(), (Numbers{10, 20, 30}));
  }
}

TEST(Channel, DrainStopsWhereAnotherReceiverHasGoneOn) {
  for (int capacity : {2, 5}) {
    Channel channel(capacity, {1, 2});
    auto overtake = [](void*, void* self) {
      void* out;
      for (uintptr_t next : {3, 4}) {
        xrtChannelTrySend(static_cast<xchannel*>(self), Item(next));
        xrtChannelTryRecv(static_cast<xchannel*>(self), &out);
      }
    };
    EXPECT_EQ(xrtChannelDrain(channel, overtake, channel), 1U);
    EXPECT_EQ(channel.Drain(), Numbers{4});
  }
}

TEST(Channel, DrainLetsABlockedSenderIn) {
  Channel channel(1, {1});
  Thread sender([&] { EXPECT_EQ(xrtChannelSend(channel, Item(2)), XWAIT_OK); });
  channel.AwaitWaiters(1);
  EXPECT_EQ(channel.Drain(), Numbers{1});
  EXPECT_EQ(channel.Drain(), Numbers{2});
}

TEST(Channel, ResetReopensOnlyAnEmptyChannel) {
  Channel channel(1, {1});
  xrtChannelClose(channel);
  EXPECT_FAILS(xrtChannelReset(channel), false, XERR_AGAIN);
  EXPECT_TRUE(xrtChannelIsClosed(channel));
  channel.Drain();
  EXPECT_TRUE(xrtChannelReset(channel));
  EXPECT_EQ(xrtChannelTrySend(channel, Item(2)), XCHANNEL_OK);
}

TEST(Channel, UnitFailsHarmlesslyWhileAWaiterIsRegistered) {
  xchannel channel;
  ASSERT_TRUE(xrtChannelInit(&channel, 0));
  Thread sender([&] { EXPECT_EQ(xrtChannelSend(&channel, nullptr), XWAIT_CLOSED); });
  WaitUntil([&] { return !xrtChannelReset(&channel); });
  EXPECT_FAILS(xrtChannelUnit(&channel), false, XERR_STATE);
  xrtChannelClose(&channel);
  sender.Join();
  EXPECT_TRUE(xrtChannelUnit(&channel));
}

TEST(Channel, AReplyMayComeAfterItsRequesterGaveUp) {
  Numbers dropped;
  xchannel* reply = xrtChannelCreate(2);
  EXPECT_TRUE(xrtChannelSetDrop(reply, Collect, &dropped));
  EXPECT_EQ(xrtChannelRef(reply), reply);
  EXPECT_TRUE(xrtChannelDestroy(reply));
  EXPECT_EQ(xrtChannelSend(reply, Item(1)), XWAIT_OK);
  EXPECT_EQ(xrtChannelSend(reply, Item(2)), XWAIT_OK);
  EXPECT_EQ(dropped, Numbers{});
  EXPECT_TRUE(xrtChannelDestroy(reply));
  EXPECT_EQ(dropped, (Numbers{1, 2}));
}

TEST(Channel, IsFreedTheWayItWasMade) {
  xchannel channel;
  Numbers dropped;
  ASSERT_TRUE(xrtChannelInit(&channel, 1) && xrtChannelSetDrop(&channel, Collect, &dropped));
  EXPECT_EQ(xrtChannelSend(&channel, Item(1)), XWAIT_OK);
  EXPECT_FAILS(xrtChannelRef(&channel), nullptr, XERR_STATE);
  EXPECT_FAILS(xrtChannelDestroy(&channel), false, XERR_STATE);
  EXPECT_TRUE(xrtChannelUnit(&channel));
  EXPECT_EQ(dropped, Numbers{1});
  EXPECT_FAILS(xrtChannelUnit(Channel()), false, XERR_STATE);
  EXPECT_TRUE(xrtChannelDestroy(nullptr));
}

TEST(Channel, BorrowsItsName) {
  Channel channel;
  const char* name = "jobs";
  EXPECT_EQ(xrtChannelName(channel), nullptr);
  EXPECT_TRUE(xrtChannelSetName(channel, name));
  EXPECT_EQ(xrtChannelName(channel), name);
}

}  // namespace
}  // namespace xrt_testing
