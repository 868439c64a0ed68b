#include "xrt/wait/wait.h"

#include <ctime>

#include "xrt/testing/testing.h"

namespace xrt_testing {
namespace {

static_assert(XRT_FEATURE_WAIT);

TEST(Time, IsTheMonotonicClockInNanoseconds) {
  timespec now;
  xdeadline before = xrtMonotonicNow();
  clock_gettime(CLOCK_MONOTONIC, &now);
  xdeadline nanoseconds = now.tv_sec * 1000 * kMillisecond + now.tv_nsec;
  EXPECT_LE(before, nanoseconds);
  EXPECT_LE(nanoseconds, xrtMonotonicNow());
}

TEST(Time, DeadlineAfterAddsMilliseconds) {
  xdeadline before = xrtMonotonicNow();
  xdeadline start = xrtDeadlineAfter(kHour) - kHour * kMillisecond;
  EXPECT_LE(before, start);
  EXPECT_LE(start, xrtMonotonicNow());
}

TEST(Time, MinusOneAndTooLargeToAddAreNever) {
  for (int64_t timeout : {XRT_WAIT_FOREVER, INT64_MAX, INT64_MAX / kMillisecond}) {
    EXPECT_EQ(xrtDeadlineAfter(timeout), XRT_DEADLINE_NEVER);
  }
}

TEST(Time, OtherNegativesHavePassed) {
  EXPECT_EQ(xrtDeadlineAfter(-2), 0);
  EXPECT_EQ(xrtDeadlineAfter(INT64_MIN), 0);
}

TEST(Error, IsNullWhenThereIsNone) {
  EXPECT_EQ(xrtGetError(), nullptr);
  EXPECT_EQ(xrtErrorKind(nullptr), XERR_NONE);
  EXPECT_EQ(xrtErrorCode(nullptr), 0);
  EXPECT_STREQ(xrtErrorMessage(nullptr), "");
}

TEST(Error, NamesItsCauseWithoutAllocatingAndStaysUntilCleared) {
  Allocations allocations;
  EXPECT_FALSE(xrtSetAllocator(nullptr));
  xrtDeadlineAfter(1);
  EXPECT_EQ(xrtErrorKind(xrtGetError()), XERR_ARGUMENT);
  EXPECT_STREQ(xrtErrorMessage(xrtGetError()), "an allocator needs Alloc, Realloc and Free");
  EXPECT_EQ(allocations.count(), 0U);
  xrtClearError();
  EXPECT_EQ(xrtGetError(), nullptr);
}

TEST(Error, BelongsToItsThread) {
  EXPECT_FALSE(xrtSetAllocator(nullptr));
  Thread([] {
    EXPECT_EQ(xrtGetError(), nullptr);
    xrtClearError();
  }).Join();
  EXPECT_TRUE(FailedWith(XERR_ARGUMENT));
}

TEST(Allocator, NeedsAllThreeFunctions) {
  xallocator allocator = {};
  allocator.Alloc = [](void*, size_t) -> void* { return nullptr; };
  allocator.Free = [](void*, void*) {};
  EXPECT_FAILS(xrtSetAllocator(&allocator), false, XERR_ARGUMENT);
}

}  // namespace
}  // namespace xrt_testing
