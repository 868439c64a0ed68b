#include "xrt/select/cancel.h"

#include "xrt/testing/select_cases.h"
#include "xrt/testing/token.h"

namespace xrt_testing {
namespace {

static_assert(XRT_FEATURE_CHANNEL_SELECT_CANCEL);

constexpr SelectCall kSelect = Spell<xrtChannelSelectCancel, xrtChannelSelectForCancel,
                                     xrtChannelSelectUntilCancel, TokenContext::Current>;
const auto kSpelling = testing::Values(SelectSpelling{"Token", Make<TokenContext>, kSelect});
const auto kOneCase = testing::Values(AsChannelCalls<kSelect>("Token", Make<TokenContext>));

INSTANTIATE_TEST_SUITE_P(Select, SelectCases, kSpelling, ByName());
INSTANTIATE_TEST_SUITE_P(Select, FairSelectCases, kSpelling, ByName());
INSTANTIATE_TEST_SUITE_P(Select, SelectCancelCases, kSpelling, ByName());
INSTANTIATE_TEST_SUITE_P(Select, ChannelCases, kOneCase, ByName());
INSTANTIATE_TEST_SUITE_P(Select, ChannelCancelCases, kOneCase, ByName());

TEST(SelectCancel, ANullTokenIsNeverCancelled) {
  xchannelcase none = xrtChannelCaseNone();
  EXPECT_TRUE(Ended(xrtChannelSelectForCancel(&none, 1, 1, nullptr), XWAIT_TIMEOUT));
}

}  // namespace
}  // namespace xrt_testing
