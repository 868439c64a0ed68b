#include "xrt/cosched/select.h"

#include "xrt/testing/channel.h"
#include "xrt/testing/coroutine.h"
#include "xrt/testing/select_cases.h"

namespace xrt_testing {
namespace {

constexpr SelectCall kSelect =
    Spell<xrtChannelSelectAwait, xrtChannelSelectAwaitFor, xrtChannelSelectAwaitUntil>;
const auto kSpelling = testing::Values(SelectSpelling{"Await", Make<CoroutineContext>, kSelect});
const auto kOneCase = testing::Values(AsChannelCalls<kSelect>("Await", Make<CoroutineContext>));

INSTANTIATE_TEST_SUITE_P(Select, SelectCases, kSpelling, ByName());
INSTANTIATE_TEST_SUITE_P(Select, FairSelectCases, kSpelling, ByName());
INSTANTIATE_TEST_SUITE_P(Select, SelectCancelCases, kSpelling, ByName());
INSTANTIATE_TEST_SUITE_P(Select, ChannelCases, kOneCase, ByName());
INSTANTIATE_TEST_SUITE_P(Select, ChannelCancelCases, kOneCase, ByName());

TEST(SelectAwait, NeedsACoroutine) {
  xchannelcase none = xrtChannelCaseNone();
  EXPECT_TRUE(Ended(xrtChannelSelectAwait(&none, 1), XWAIT_ERROR));
  EXPECT_TRUE(FailedWith(XERR_STATE));
}

TEST(SelectAwait, KeepsEachSendersOrderThroughFullBuffers) {
  constexpr uintptr_t kItems = 50;
  for (int capacity : {0, 3, 5}) {
    Channel a(capacity), b(capacity);
    Scheduler sched;
    void* out;
    Cases cases = {xrtChannelCaseRecv(a, &out), xrtChannelCaseRecv(b, &out)};
    for (const xchannelcase& each : cases) {
      sched.Spawn([&] {
        for (uintptr_t i = 0; i < kItems; i++) xrtChannelSendAwait(each.Channel, Item(i));
      });
    }
    sched.Spawn([&] {
      uintptr_t next[2] = {};
      for (uintptr_t i = 0; i < 2 * kItems; i++) {
        size_t index = xrtChannelSelectAwait(cases.data(), 2).Index;
        ASSERT_LT(index, 2U);
        EXPECT_EQ(Number(out), next[index]++);
        if (i % 3 == 0) xrtCoYield();
      }
    });
    sched.Run();
  }
}

TEST(SelectAwait, ALostCaseIsNoPeerButCountsAsRegisteredUntilItsOwnerRuns) {
  Channel won, lost;
  Scheduler sched;
  void* out;
  Cases cases = {xrtChannelCaseRecv(won, &out), xrtChannelCaseRecv(lost, &out)};
  sched.Spawn([&] {
    xchannelcase send = xrtChannelCaseSend(lost, nullptr);
    xrtCoYield();
    EXPECT_EQ(xrtChannelSendAwait(won, nullptr), XWAIT_OK);
    EXPECT_TRUE(Ended(xrtChannelSelectAwaitFor(&send, 1, 0), XWAIT_TIMEOUT));
    EXPECT_FAILS(xrtChannelDestroy(lost), false, XERR_STATE);
  });
  sched.Spawn([&] { EXPECT_TRUE(Chose(xrtChannelSelectAwait(cases.data(), 2), 0)); });
  sched.Run();
}

}  // namespace
}  // namespace xrt_testing
