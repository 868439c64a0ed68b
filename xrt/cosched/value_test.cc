#include "xrt/cosched/batch.h"
#include "xrt/testing/coroutine.h"
#include "xrt/testing/value_cases.h"

namespace xrt_testing {
namespace {

const ValueSpelling kAwait = {"Await",
                              Make<CoroutineContext>,
                              xrtChannelSendValueAwait,
                              xrtChannelRecvValueAwait,
                              xrtChannelSendManyAwait,
                              xrtChannelRecvManyAwait};

INSTANTIATE_TEST_SUITE_P(Value, ValueCases, testing::Values(kAwait), ByName());
INSTANTIATE_TEST_SUITE_P(Value, ChannelCases, testing::Values(AsPointerCalls<kAwait>()), ByName());
INSTANTIATE_TEST_SUITE_P(Value, ChannelCancelCases, testing::Values(AsPointerCalls<kAwait>()),
                         ByName());

TEST(ValueAwait, NeedsACoroutine) {
  size_t done = 1;
  EXPECT_FAILS(xrtChannelSendValueAwait(nullptr, nullptr, 0), XWAIT_ERROR, XERR_STATE);
  EXPECT_FAILS(xrtChannelRecvValueAwait(nullptr, nullptr, 0), XWAIT_ERROR, XERR_STATE);
  EXPECT_FAILS(xrtChannelRecvManyAwait(nullptr, nullptr, 1, &done, 0), XWAIT_ERROR, XERR_STATE);
  EXPECT_EQ(done, 0U);
}

}  // namespace
}  // namespace xrt_testing
