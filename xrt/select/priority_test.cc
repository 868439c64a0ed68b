#include "xrt/select/priority.h"

#include "xrt/testing/select_cases.h"
#include "xrt/testing/token.h"

namespace xrt_testing {
namespace {

xchannelselectresult Select(const xchannelcase* cases, size_t count, Limit limit) {
  return xrtChannelSelectPriority(cases, count, limit.Deadline(), TokenContext::Current());
}

const auto kSpelling = testing::Values(SelectSpelling{"Thread", Make<TokenContext>, Select});

INSTANTIATE_TEST_SUITE_P(Priority, SelectCases, kSpelling, ByName());
INSTANTIATE_TEST_SUITE_P(Priority, PrioritySelectCases, kSpelling, ByName());
INSTANTIATE_TEST_SUITE_P(Priority, SelectCancelCases, kSpelling, ByName());
INSTANTIATE_TEST_SUITE_P(Priority, ChannelCases,
                         testing::Values(AsChannelCalls<Select>("Thread", Make<TokenContext>,
                                                                false)),
                         ByName());

}  // namespace
}  // namespace xrt_testing
