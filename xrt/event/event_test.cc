#include "xrt/event/event.h"

#include "xrt/testing/testing.h"

namespace xrt_testing {
namespace {

static_assert(XRT_FEATURE_EVENT && sizeof(xevent) == 128 && XRT_EVENT_STORAGE_SIZE == 128);

// Starts a waiter on a created event, and returns once that has one registered.
Thread StartWaiter(xevent* event, std::atomic<int>* released) {
  Thread waiter([=] {
    EXPECT_EQ(xrtEventWait(event), XWAIT_OK);
    ++*released;
  });
  // Unit refuses a created event either way, but its message tells whether a waiter is the reason.
  WaitUntil([=] {
    return !xrtEventUnit(event) &&
           std::string(xrtErrorMessage(xrtGetError())).find("waiter") != std::string::npos;
  });
  return waiter;
}

TEST(Event, AutoResetStaysSetForOneWait) {
  xevent event;
  Allocations allocations;
  ASSERT_TRUE(xrtEventInit(&event, false, true));
  EXPECT_TRUE(xrtEventSet(&event));
  EXPECT_EQ(xrtEventTryWait(&event), XWAIT_OK);
  EXPECT_EQ(xrtEventTryWait(&event), XWAIT_TIMEOUT);
  EXPECT_TRUE(xrtEventUnit(&event));
  EXPECT_EQ(allocations.count(), 0U);
  EXPECT_EQ(xrtGetError(), nullptr);
}

TEST(Event, ManualResetStaysSetUntilReset) {
  xevent* event = xrtEventCreate(true, false);
  EXPECT_TRUE(xrtEventSet(event));
  EXPECT_EQ(xrtEventWait(event), XWAIT_OK);
  EXPECT_EQ(xrtEventWaitUntil(event, 0), XWAIT_OK);
  EXPECT_TRUE(xrtEventReset(event));
  EXPECT_EQ(xrtEventTryWait(event), XWAIT_TIMEOUT);
  EXPECT_TRUE(xrtEventDestroy(event));
}

TEST(Event, AutoResetReleasesOneWaiterForEachSet) {
  xevent* event = xrtEventCreate(false, false);
  std::atomic<int> first = 0, second = 0;
  Thread older = StartWaiter(event, &first);
  Thread younger = StartWaiter(event, &second);
  EXPECT_TRUE(xrtEventSet(event));
  older.Join();
  EXPECT_EQ(xrtEventTryWait(event), XWAIT_TIMEOUT);
  EXPECT_EQ(second, 0);
  EXPECT_TRUE(xrtEventSet(event));
  younger.Join();
  EXPECT_TRUE(xrtEventDestroy(event));
}

TEST(Event, ManualResetReleasesPresentWaitersThoughResetFollows) {
  xevent* event = xrtEventCreate(true, false);
  std::atomic<int> released = 0;
  Thread waiter = StartWaiter(event, &released);
  EXPECT_FAILS(xrtEventDestroy(event), false, XERR_STATE);
  EXPECT_TRUE(xrtEventSet(event));
  EXPECT_TRUE(xrtEventReset(event));
  waiter.Join();
  EXPECT_TRUE(xrtEventDestroy(event));
}

TEST(Event, ManualResetReleasesEveryWaiter) {
  xevent* event = xrtEventCreate(true, false);
  std::atomic<int> released = 0;
  std::vector<Thread> waiters;
  waiters.reserve(5);
  for (int i = 0; i < 5; i++) waiters.push_back(StartWaiter(event, &released));
  EXPECT_TRUE(xrtEventSet(event));
  waiters.clear();
  EXPECT_EQ(released, 5);
  EXPECT_TRUE(xrtEventDestroy(event));
}

TEST(Event, NeverTimesOutEarly) {
  xevent* event = xrtEventCreate(false, false);
  xdeadline deadline = xrtDeadlineAfter(3);
  EXPECT_EQ(xrtEventWaitFor(event, 3), XWAIT_TIMEOUT);
  EXPECT_GE(xrtMonotonicNow(), deadline);
  EXPECT_TRUE(xrtEventDestroy(event));
}

TEST(Event, WhoeverSeesTheSetMayFreeIt) {
  for (int round = 0; round < 100; round++) {
    xevent* event = xrtEventCreate(round % 2, false);
    Thread setter([=] { EXPECT_TRUE(xrtEventSet(event)); });
    EXPECT_EQ(xrtEventWait(event), XWAIT_OK);
    EXPECT_TRUE(xrtEventDestroy(event));
  }
}

TEST(Event, RefusesBadArguments) {
  xevent event = {};
  auto* misaligned = reinterpret_cast<xevent*>(reinterpret_cast<char*>(&event) + 1);
  EXPECT_FAILS(xrtEventInit(nullptr, false, false), false, XERR_ARGUMENT);
  EXPECT_FAILS(xrtEventSet(misaligned), false, XERR_ARGUMENT);
  EXPECT_FAILS(xrtEventReset(&event), false, XERR_STATE);
  ASSERT_TRUE(xrtEventInit(&event, false, true));
  EXPECT_FAILS(xrtEventWaitFor(&event, -2), XWAIT_ERROR, XERR_ARGUMENT);
  EXPECT_FAILS(xrtEventDestroy(&event), false, XERR_STATE);
  EXPECT_EQ(xrtEventTryWait(&event), XWAIT_OK);
  EXPECT_TRUE(xrtEventUnit(&event));
  EXPECT_FAILS(xrtEventWait(&event), XWAIT_ERROR, XERR_STATE);
  EXPECT_FAILS(xrtEventUnit(&event), false, XERR_STATE);
  EXPECT_TRUE(xrtEventDestroy(nullptr));
}

}  // namespace
}  // namespace xrt_testing
