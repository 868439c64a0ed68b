#include <cerrno>
#include <map>

#include "xrt/testing/socket.h"
#include "xrt/testing/testing.h"

extern "C" {
#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/clock.h"
#include "xrt/platform/internal/descriptor.h"
#include "xrt/platform/internal/poller.h"
}

namespace xrt_testing {
namespace {

using Events = std::map<uintptr_t, unsigned>;  // What is ready, by key.

#ifdef XRT_USE_POLLER_KQUEUE
constexpr unsigned kUnasked = XRT_INPUT_BOUNDARY;
#else
constexpr unsigned kUnasked = 0;
#endif

class Poller : public testing::Test {
 protected:
  Poller() { EXPECT_EQ(xrt_poller_open(poller_), 0); }
  ~Poller() override { xrt_poller_destroy(poller_); }

  int Arm(int fd, unsigned interests, uintptr_t key) {
    EXPECT_TRUE(xrt_poller_reserve(poller_, fd));
    return xrt_poller_arm(poller_, fd, interests, key);
  }

  Events Wait(int64_t deadline = 0) {
    xrt_poll_event found[XRT_MAX_POLL_EVENTS];
    int count = xrt_poller_wait(poller_, found, deadline);
    EXPECT_GE(count, 0);
    Events events;
    for (int i = 0; i < count; i++) events[found[i].key] |= found[i].ready & ~kUnasked;
    return events;
  }

  void Send() { ASSERT_EQ(send(pair_.far, "x", 1, 0), 1); }

  xrt_poller* poller_ = xrt_poller_create({realloc, free});
  SocketPair pair_;
};

TEST_F(Poller, GivesOneEventForEachRequestWithItsKey) {
  uintptr_t key = Number(this);
  ASSERT_EQ(Arm(pair_.near, XRT_READABLE, key), 0);
  EXPECT_EQ(Wait(), Events{});
  Send();
  EXPECT_EQ(Wait(XRT_NEVER), (Events{{key, XRT_READABLE}}));
  EXPECT_EQ(Wait(), Events{});
  ASSERT_EQ(Arm(pair_.near, XRT_READABLE, key), 0);  // It is still readable.
  EXPECT_EQ(Wait(), (Events{{key, XRT_READABLE}}));
}

TEST_F(Poller, ARequestReplacesTheOneBefore) {
  ASSERT_EQ(Arm(pair_.near, XRT_WRITABLE, 1), 0);
  ASSERT_EQ(Arm(pair_.near, XRT_READABLE, 2), 0);
  EXPECT_EQ(Wait(), Events{});
  Send();
  ASSERT_EQ(Arm(pair_.near, XRT_READABLE | XRT_WRITABLE, 3), 0);
  EXPECT_EQ(Wait(), (Events{{3, XRT_READABLE | XRT_WRITABLE}}));
}

TEST_F(Poller, DisarmingLeavesTheOthersArmed) {
  ASSERT_EQ(Arm(pair_.near, XRT_WRITABLE, 1), 0);
  ASSERT_EQ(Arm(pair_.far, XRT_WRITABLE, 2), 0);
  EXPECT_TRUE(xrt_poller_disarm(poller_, pair_.near));
  EXPECT_EQ(Wait(), (Events{{2, XRT_WRITABLE}}));
}

TEST_F(Poller, AHangUpReadiesEverything) {
  ASSERT_EQ(Arm(pair_.near, XRT_READABLE, 1), 0);
  pair_.far.Reset();
  EXPECT_EQ(Wait(XRT_NEVER), (Events{{1, XRT_READABLE | XRT_WRITABLE}}));
}

TEST_F(Poller, GivesEdgesOrRefusesThem) {
  int error = Arm(pair_.near, XRT_READABLE | XRT_EDGE_TRIGGERED, 1);
  ASSERT_TRUE(error == 0 || error == ENOTSUP);
  for (int round = 0; round < 2; round++) {
    Send();
    EXPECT_EQ(Wait(), (error ? Events{} : Events{{1, XRT_READABLE}}));
    EXPECT_EQ(Wait(), Events{});
  }
}

#ifndef _WIN32
TEST_F(Poller, TellsAHandleFromALaterOneWithItsNumber) {
  ASSERT_EQ(Arm(pair_.near, XRT_READABLE, 1), 0);
  EXPECT_TRUE(xrt_poller_knows(poller_, pair_.near, 1));
  SocketPair other;
  ASSERT_EQ(dup2(other.near, pair_.near), pair_.near);
  EXPECT_FALSE(xrt_poller_knows(poller_, pair_.near, 1));
}
#endif

TEST_F(Poller, ReportsMoreHandlesThanOneWaitHolds) {
  std::vector<SocketPair> pairs(XRT_MAX_POLL_EVENTS + 10);
  for (size_t key = 0; key < pairs.size(); key++) {
    ASSERT_EQ(Arm(pairs[key].near, XRT_WRITABLE, key), 0);
  }
  Events all = Wait();
  EXPECT_EQ(all.size(), size_t{XRT_MAX_POLL_EVENTS});
  all.merge(Wait());
  EXPECT_EQ(all.size(), pairs.size());
}

TEST_F(Poller, DoesNotTimeOutEarly) {
  int64_t deadline = xrt_clock_now() + 1500 * XRT_MICROSECOND;
  EXPECT_EQ(Wait(deadline), Events{});
  EXPECT_GE(xrt_clock_now(), deadline);
}

TEST_F(Poller, ANotificationEndsTheNextWaitAndIsClearedByIt) {
  EXPECT_FALSE(xrt_poller_is_notified(poller_));
  xrt_poller_notify(poller_);
  xrt_poller_notify(poller_);
  EXPECT_TRUE(xrt_poller_is_notified(poller_));
  EXPECT_EQ(Wait(XRT_NEVER), Events{});
  EXPECT_FALSE(xrt_poller_is_notified(poller_));
}

TEST_F(Poller, AnotherThreadEndsAWait) {
  Thread sleeper([&] { EXPECT_EQ(Wait(XRT_NEVER), Events{}); });
  sleeper.WaitUntilAsleep();
  xrt_poller_notify(poller_);
}

#ifndef _WIN32
TEST_F(Poller, ASharedHandleIsReadableWhileThereIsWork) {
  xrt_handle shared;
  int error = xrt_poller_share(poller_, &shared);
  if (error == ENOTSUP) GTEST_SKIP() << "this back end has no such handle";
  ASSERT_EQ(error, 0);
  auto is_readable = [&] { return xrt_descriptor_poll(shared, XRT_READ) == XRT_SUCCEEDED; };
  EXPECT_FALSE(is_readable());
  xrt_poller_notify(poller_);
  EXPECT_TRUE(is_readable());
  xrt_poller_clear(poller_);
  EXPECT_FALSE(is_readable());
  xrt_poller_set_alarm(poller_, xrt_clock_now());
  WaitUntil(is_readable);
  EXPECT_EQ(Wait(), Events{});
  EXPECT_FALSE(is_readable());
}
#endif

TEST(PollerWithoutMemory, IsNotCreated) {
  EXPECT_EQ(xrt_poller_create({[](void*, size_t) -> void* { return nullptr; }, free}), nullptr);
}

}  // namespace
}  // namespace xrt_testing
