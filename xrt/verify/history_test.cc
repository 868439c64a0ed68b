#include "xrt/verify/history.h"

#include <gtest/gtest.h>

namespace xrt_verify {
namespace {

TEST(Reference, RejectsAHistoryThatLosesOrReordersAValue) {
  auto event = [](int64_t at, bool sends, uintptr_t value, xwaitresult outcome) {
    return Event{Event::kSelect, at, at, {{0, sends, value}}, outcome, 0, true};
  };
  std::vector<Event> sent = {event(1, true, 1, XWAIT_OK), event(2, true, 2, XWAIT_OK)};
  EXPECT_TRUE(IsLinearizable({sent, {event(3, false, 1, XWAIT_OK)}}, {{2}}));
  EXPECT_FALSE(IsLinearizable({sent, {event(3, false, 2, XWAIT_OK)}}, {{2}}));
  EXPECT_FALSE(IsLinearizable({sent, {event(3, false, 0, XWAIT_TIMEOUT)}}, {{2}}));
  EXPECT_FALSE(IsLinearizable({sent}, {{1}}));
}

TEST(Reference, RejectsAHistoryInWhichABlockedCallIsOvertaken) {
  for (size_t capacity : {0, 1}) {
    for (bool sends : {true, false}) {
      // Two calls wait from 1 and from 3. A peer serves the second, and a close ends the first.
      Event first = {Event::kSelect, 1, 9, {{0, sends, sends ? 1U : 0U}}, XWAIT_CLOSED};
      Event second = {Event::kSelect, 3, 9, {{0, sends, 2}}};
      Event peer = {Event::kSelect, 5, 6, {{0, !sends, sends && capacity ? 7U : 2U}}};
      Event close = {Event::kClose, 7, 8, {{0, false}}};
      Model channel = {capacity, std::vector<uintptr_t>(sends ? capacity : 0, 7)};
      first.blocked = 4;
      EXPECT_TRUE(IsLinearizable({{first}, {second}, {peer, close}}, {channel}));
      first.blocked = 2;
      EXPECT_FALSE(IsLinearizable({{first}, {second}, {peer, close}}, {channel}));
    }
  }
}

}  // namespace
}  // namespace xrt_verify
