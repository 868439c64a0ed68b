// The explorer's search and its replays. litmus_test.cc has its memory model.

#include "xrt/verify/explorer/explorer.h"

#include <gtest/gtest.h>

#include "xrt/channel/channel.h"
#include "xrt/verify/explorer/litmus_operations.h"

namespace xrt_verify {
namespace {

// A user's bug.
void CheckThenSend() {
  xchannel* channel = xrtChannelCreate(2);
  for (int i = 0; i < 2; i++) {
    Start([=] {
      if (xrtChannelCount(channel) == 0) xrtChannelSend(channel, nullptr);
    });
  }
  Join();
  Require(xrtChannelCount(channel) == 1, "both sent");
}

void MissAStoreThatHasRun() {
  uint32_t flag = 0;
  bool has_run = false;
  Start([&] {
    litmus_store(&flag, 1, __ATOMIC_RELEASE);
    has_run = true;
  });
  Start([&] { Require(!has_run || litmus_load(&flag, __ATOMIC_ACQUIRE) == 1, "missed"); });
  Join();
}

void ExpectOneDeviationFinds(const Scenario& scenario, const std::string& failure) {
  EXPECT_EQ(Explore(scenario, 0).failure, "");
  for (const Report& report : {Explore(scenario, 1), Sample(scenario, 0, 1000)}) {
    EXPECT_EQ(report.failure, failure);
    EXPECT_EQ(Replay(scenario, report.schedule).failure, failure);
  }
}

TEST(Search, FindsAndReplaysAFailureThatNeedsAPreemption) {
  ExpectOneDeviationFinds(CheckThenSend, "both sent");
}

TEST(Search, FindsAndReplaysAFailureThatNeedsAStaleLoad) {
  ExpectOneDeviationFinds(MissAStoreThatHasRun, "missed");
}

TEST(Replay, TracesEachAtomicOperation) {
  Report report = Replay(MissAStoreThatHasRun, Explore(MissAStoreThatHasRun, 1).schedule);
  ASSERT_EQ(report.trace.size(), 2U);
  EXPECT_EQ(report.trace[0].party, 1);
  EXPECT_EQ(report.trace[0].text.rfind("release store", 0), 0U);
  EXPECT_EQ(report.trace[1].party, 2);
  EXPECT_NE(report.trace[1].text.find("STALE"), std::string::npos);
}

TEST(Replay, RefusesAScheduleThatIsMalformedOrDoesNotFit) {
  Scenario two_choices = [] { Choose(2), Choose(2); };
  EXPECT_EQ(Replay(two_choices, "0.1.0").failure, "");
  for (const char* misfit : {"0.1", "0.1.0.0", "0.1.2"}) {
    EXPECT_NE(Replay(two_choices, misfit).failure.find("does not fit"), std::string::npos)
        << misfit;
  }
  for (const char* malformed : {"", "x", "0.1.x", "0.1.0.", "0,1,0", "0.-1.0", "-1.1.0"}) {
    EXPECT_NE(Replay(two_choices, malformed).failure.find("is numbers"), std::string::npos)
        << malformed;
  }
}

}  // namespace
}  // namespace xrt_verify
