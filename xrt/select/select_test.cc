#include "xrt/select/select.h"

#include "xrt/testing/channel.h"
#include "xrt/testing/select_cases.h"

namespace xrt_testing {
namespace {

static_assert(XRT_FEATURE_CHANNEL_SELECT);

constexpr SelectCall kSelect = Spell<xrtChannelSelect, xrtChannelSelectFor, xrtChannelSelectUntil>;
const auto kSpelling = testing::Values(SelectSpelling{"Thread", Make<Context>, kSelect});

INSTANTIATE_TEST_SUITE_P(Select, SelectCases, kSpelling, ByName());
INSTANTIATE_TEST_SUITE_P(Select, FairSelectCases, kSpelling, ByName());
INSTANTIATE_TEST_SUITE_P(Select, ChannelCases,
                         testing::Values(AsChannelCalls<kSelect>("Thread", Make<Context>)),
                         ByName());

TEST(SelectTry, ReportsNothingReadyAsATimeoutAndNeverAllocates) {
  Channel channel(1);
  void* out = kUntouched;
  Cases cases(20, xrtChannelCaseRecv(channel, &out));
  Allocations allocations;
  EXPECT_TRUE(Ended(xrtChannelSelectTry(cases.data(), cases.size()), XWAIT_TIMEOUT));
  EXPECT_EQ(out, kUntouched);
  cases[13] = xrtChannelCaseSend(channel, Item(7));
  EXPECT_TRUE(Chose(xrtChannelSelectTry(cases.data(), cases.size()), 13));
  EXPECT_EQ(allocations.count(), 0U);
  EXPECT_EQ(xrtGetError(), nullptr);
}

}  // namespace
}  // namespace xrt_testing
