#include "xrt/channel/cancel.h"

#include <csignal>

#include "xrt/testing/channel.h"
#include "xrt/testing/channel_cases.h"
#include "xrt/testing/token.h"

namespace xrt_testing {
namespace {

static_assert(XRT_FEATURE_CHANNEL_CANCEL);

template <auto token>
ChannelSpelling With(const char* name) {
  return {name, Make<TokenContext>,
          Spell<xrtChannelSendCancel, xrtChannelSendForCancel, xrtChannelSendUntilCancel, token>,
          Spell<xrtChannelRecvCancel, xrtChannelRecvForCancel, xrtChannelRecvUntilCancel, token>};
}

xcancel* NoToken() { return nullptr; }

const ChannelSpelling kToken = With<TokenContext::Current>("Token");

INSTANTIATE_TEST_SUITE_P(Channel, ChannelCases, testing::Values(kToken, With<NoToken>("NullToken")),
                         ByName());
INSTANTIATE_TEST_SUITE_P(Channel, ChannelCancelCases, testing::Values(kToken), ByName());

TEST(ChannelCancel, TheTokenMayBeFreedAsSoonAsTheCallReturns) {
  Channel channel;
  for (int round = 0; round < 100; round++) {
    Token parent;
    Thread receiver([&] {
      void* out;
      Token token(xrtCancelChild(parent));
      EXPECT_EQ(xrtChannelRecvCancel(channel, &out, token), round % 2 ? XWAIT_OK : XWAIT_CANCELLED);
    });
    channel.AwaitWaiters(1);
    if (round % 2) xrtChannelSend(channel, nullptr);
    xrtCancelRequest(parent);
  }
}

#ifndef _WIN32
using ChannelSignal = LeavesNothingInTheEnd;

TEST_F(ChannelSignal, OneEndsTheWaitOfTheVeryThreadThatItInterrupts) {
  int number = SIGUSR1;
  Token token(xrtCancelOnSignal(nullptr, &number, 1));
  Channel empty;
  Thread waiter([&] {
    void* item;
    EXPECT_EQ(xrtChannelRecvCancel(empty, &item, token), XWAIT_CANCELLED);
  });
  empty.AwaitWaiters(1);
  waiter.WaitUntilAsleep();
  pthread_kill(waiter.handle(), number);
}
#endif

}  // namespace
}  // namespace xrt_testing
