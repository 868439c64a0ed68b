#include "xrt/cosched/priority.h"

#include "xrt/testing/coroutine.h"
#include "xrt/testing/select_cases.h"

namespace xrt_testing {
namespace {

xchannelselectresult Select(const xchannelcase* cases, size_t count, Limit limit) {
  return xrtChannelSelectPriorityAwait(cases, count, limit.Deadline());
}

const auto kSpelling = testing::Values(SelectSpelling{"Await", Make<CoroutineContext>, Select});

INSTANTIATE_TEST_SUITE_P(Priority, SelectCases, kSpelling, ByName());
INSTANTIATE_TEST_SUITE_P(Priority, PrioritySelectCases, kSpelling, ByName());
INSTANTIATE_TEST_SUITE_P(Priority, SelectCancelCases, kSpelling, ByName());
INSTANTIATE_TEST_SUITE_P(Priority, ChannelCases,
                         testing::Values(AsChannelCalls<Select>("Await", Make<CoroutineContext>,
                                                                false)),
                         ByName());

TEST(PriorityAwait, NeedsACoroutine) {
  xchannelcase none = xrtChannelCaseNone();
  EXPECT_FAILS(Select(&none, 1, {}).Wait, XWAIT_ERROR, XERR_STATE);
}

}  // namespace
}  // namespace xrt_testing
