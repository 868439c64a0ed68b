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
