// The explorer's scenarios. Two variables in the environment steer them:
//
//   XRT_EXPLORE_EXTRA      so many more preemptions everywhere (or fewer), and more random runs
//   XRT_EXPLORE_REPLAY     "SCENARIO @ SCHEDULE", as a failure prints it: runs only that

#include <gtest/gtest.h>

#include <random>

#include "xrt/testing/sources.h"
#include "xrt/verify/explorer.h"
#include "xrt/verify/program.h"
#include "xrt/xrt.h"

namespace xrt_verify {
namespace {

const int kExtra = getenv("XRT_EXPLORE_EXTRA") ? std::stoi(getenv("XRT_EXPLORE_EXTRA")) : 0;

class Explorer : public testing::Test {
 protected:
  void TearDown() override { std::cout << scenarios_ << " scenarios, " << runs_ << " schedules\n"; }

  void Check(const std::string& name, const Scenario& scenario,
             const std::function<Report()>& search) {
    if (HasFailure()) return;
    Report report;
    std::string prefix = name + " @ ";
    if (const char* replay = getenv("XRT_EXPLORE_REPLAY"); !replay) {
      report = search();
    } else if (std::string(replay).rfind(prefix, 0) == 0) {
      report = Replay(scenario, replay + prefix.size());
    }
    scenarios_++;
    runs_ += report.runs;
    EXPECT_TRUE(report.failure.empty()) << "found: " << report.failure << "\nXRT_EXPLORE_REPLAY='"
                                        << prefix << report.schedule << "'";
  }

  void Exhaust(const std::string& name, int preemptions, const Scenario& scenario) {
    Check(name, scenario, [&] { return Explore(scenario, std::max(0, preemptions + kExtra)); });
  }

  void Exhaust(int preemptions, const Program& program) {
    Exhaust(program.Name(), preemptions, [&] { program.Run(); });
  }

 private:
  int64_t scenarios_ = 0, runs_ = 0;
};

constexpr size_t kCapacities[] = {0, 1, 2};
const Case kSend = {0, true}, kRecv = {0, false}, kSend1 = {1, true}, kRecv1 = {1, false};
const Call kClose = {Api::kClose, {kRecv}}, kCancel = {Api::kCancel};

Model Full(size_t capacity) { return {capacity, std::vector<uintptr_t>(capacity, 7)}; }

// Each kind of send, or of receive.
std::vector<Call> Kinds(Case only) {
  return {{Api::kPointer, {only}},
          {Api::kPointer, {only}, Who::kThread, Timeout::kTry},
          {Api::kPointer, {only}, Who::kWithToken, Timeout::kDeadline},
          {Api::kPointer, {only}, Who::kAwait},
          {Api::kValue, {only}, Who::kAwait, Timeout::kDeadline},
          {Api::kBatch, {only}, Who::kWithToken},
          {Api::kSelect, {only}, Who::kWithToken},
          {Api::kPriority, {only}, Who::kAwait}};
}

TEST_F(Explorer, EachSendAgainstEachReceive) {
  for (size_t capacity : kCapacities) {
    for (const Call& send : Kinds(kSend)) {
      for (const Call& recv : Kinds(kRecv)) {
        Exhaust(2, {{{capacity}}, {{send}, {recv}}});
        if (capacity) Exhaust(1, {{Full(capacity)}, {{send}, {recv}}});
      }
    }
  }
}

TEST_F(Explorer, EachCallAgainstCloseCancelAndTimeout) {
  for (size_t capacity : kCapacities) {
    for (Case only : {kSend, kRecv}) {
      Model blocking = only.sends ? Full(capacity) : Model{capacity};
      for (Call call : Kinds(only)) {
        for (const Call& ending : {kClose, kCancel}) Exhaust(2, {{blocking}, {{call}, {ending}}});
        call.timeout = Timeout::kDeadline;
        Exhaust(2, {{blocking}, {{call}, {kCancel, kClose}}});
      }
    }
  }
}

TEST_F(Explorer, APairAgainstCloseOrCancel) {
  for (size_t capacity : kCapacities) {
    for (const Call& ending : {kClose, kCancel}) {
      for (Who who : {Who::kWithToken, Who::kAwait}) {
        Call send = {Api::kPointer, {kSend}, Who::kWithToken}, recv = {Api::kPointer, {kRecv}, who};
        Exhaust(who == Who::kAwait || capacity ? 1 : 2, {{{capacity}}, {{send}, {recv}, {ending}}});
        Exhaust(2, {{{capacity}}, {{send, ending}, {recv, recv}}});
      }
    }
  }
}

TEST_F(Explorer, StreamsKeepTheirOrderAndTheirCount) {
  Call send = {Api::kPointer, {kSend}}, recv = {Api::kPointer, {kRecv}},
       count = {Api::kCount, {kRecv}};
  for (size_t capacity : kCapacities) {
    Exhaust(2, {{{capacity}}, {{send, send, send}, {recv, recv, recv}}});
    Exhaust(3, {{{capacity}}, {{send}, {recv}}});
    Exhaust(2, {{Full(capacity)}, {{recv, send, recv}, {count}}});
    Exhaust(1, {{Full(capacity)}, {{send}, {send}, {recv, recv}}});
    Exhaust(1, {{{capacity}}, {{send}, {send}, {recv}, {recv}}});
  }
}

TEST_F(Explorer, WhatACountHasShownIsThereToTake) {
  Call count = {Api::kCount, {kRecv}};
  for (auto [own, other] : {std::pair{kRecv, kSend}, std::pair{kSend, kRecv}}) {
    Call peer = {Api::kPointer, {other}};
    for (Api api : {Api::kPointer, Api::kBatch, Api::kSelect, Api::kPriority}) {
      Call take = {api, {own}, Who::kThread, Timeout::kTry};
      Exhaust(2, {{own.sends ? Full(2) : Model{2}}, {{peer, peer}, {count, take, count}}});
    }
  }
}

TEST_F(Explorer, ASenderIsNotCancelledOnceACountHasShownRoom) {
  for (size_t capacity : {1, 2}) {
    Exhaust(1, {{Full(capacity)},
                {{{Api::kValue, {kSend}, Who::kAwait}},
                 {{Api::kValue, {kRecv}}},
                 {{Api::kCount, {kRecv}}, kCancel}}});
  }
}

TEST_F(Explorer, RivalsForTheLastSlotLeaveTheCountRight) {
  for (Case only : {kSend, kRecv}) {
    Call rival = {Api::kPointer, {only}, Who::kThread, Timeout::kTry};
    for (const Call& other : {rival, kClose}) {
      Exhaust(2, {{{2, {7}}}, {{rival}, {other}, {{Api::kCount, {kRecv}}}}});
    }
  }
}

TEST_F(Explorer, CrossedSelects) {
  for (size_t capacity : kCapacities) {
    for (Who who : {Who::kThread, Who::kAwait}) {
      for (Api api : {Api::kSelect, Api::kPriority}) {
        Exhaust(2, {{{capacity}, {0}}, {{{api, {kSend, kRecv1}}}, {{api, {kSend1, kRecv}, who}}}});
        Exhaust(2, {{{capacity}}, {{{api, {kSend, kRecv}}}, {{api, {kRecv, kSend}, who}}}});
      }
    }
  }
}

TEST_F(Explorer, SelectsThatLockInOppositeOrders) {
  const Case recv2 = {2, false};
  for (Api api : {Api::kSelect, Api::kPriority}) {
    Call up = {api, {kRecv, kRecv1, recv2}, Who::kThread, Timeout::kTry},
         mixed = {api, {recv2, kRecv, kRecv1}, Who::kThread, Timeout::kTry};
    Exhaust(2, {{{0}, {2}, {1}}, {{up}, {{Api::kPointer, {kSend1}}, mixed}}});
    Exhaust(1, {{{0}, {2}, {1}}, {{up}, {mixed}, {{Api::kPointer, {kSend1}}}}});
  }
}

TEST_F(Explorer, TwoSendersRaceForOneSelect) {
  for (size_t capacity : kCapacities) {
    Exhaust(1, {{{capacity}, {capacity}},
                {{{Api::kPointer, {kSend}}},
                 {{Api::kPointer, {kSend1}}},
                 {{Api::kSelect, {kRecv, kRecv1}}}},
                2});
  }
}

TEST_F(Explorer, ATryAndAPrioritySelectSeeOneInstant) {
  Call send0 = {Api::kPointer, {kSend}}, send1 = {Api::kPointer, {kSend1}};
  Call recv0 = {Api::kPointer, {kRecv}, Who::kThread, Timeout::kTry},
       recv1 = {Api::kPointer, {kRecv1}, Who::kThread, Timeout::kTry};
  for (Api api : {Api::kSelect, Api::kPriority}) {
    Call poll = {api, {kRecv, kRecv1}, Who::kThread, Timeout::kTry};
    Exhaust(2, {{{2}, {2}}, {{poll}, {send0, send1}}});
    Exhaust(2, {{{2}, {2, {7}}}, {{poll}, {send0, recv1}}});
  }
  // One value is always there, but it dodges a first look by appearances and a second under locks.
  Call poll = {Api::kSelect, {kRecv, kRecv1}, Who::kThread, Timeout::kTry};
  Program dodge = {{{2}, {2, {7}}}, {{poll}, {send0, recv1}, {send1, recv0}, {send0, recv1}}};
  Scenario scenario = [&] { dodge.Run(); };
  Check(dodge.Name(), scenario, [&] { return Sample(scenario, 0, 100000); });
}

TEST_F(Explorer, APrioritySelectCommitsWhileItsEarlierCasesAreIdle) {
  for (size_t capacity : {1, 2}) {
    // Each one's second case would make the other's first ready.
    Exhaust(2, {{Full(capacity), {capacity}},
                {{{Api::kPriority, {kSend, kSend1}}}, {{Api::kPriority, {kRecv1, kRecv}}}}});
    Exhaust(2, {{{capacity}, Full(capacity)},
                {{{Api::kPriority, {kRecv, kRecv1}}},
                 {{Api::kPointer, {kSend}}, {Api::kCount, {kRecv1}}}}});
  }
}

TEST_F(Explorer, RandomProgramsUnderRandomSchedules) {
  std::mt19937 random(1);
  auto below = [&](unsigned bound) { return static_cast<int>(random() % bound); };
  for (int i = 0; i < (kExtra > 0 ? 20000 * kExtra : 1000); i++) {
    Program program = {{{size_t(below(3))}, {size_t(below(5))}}, {}, 4};
    program.parties.resize(3 + below(2));
    for (std::vector<Call>& calls : program.parties) {
      for (int left = 1 + below(3); left > 0; left--) {
        Call call = {Api(below(8) ? below(5) : 5 + below(3)),
                     {},
                     Who(below(3)),
                     Timeout(below(2) ? 0 : below(3))};
        int cases = call.api == Api::kSelect || call.api == Api::kPriority ? 1 + below(3) : 1;
        while (cases--) call.cases.push_back({below(2), below(2) == 0});
        calls.push_back(call);
      }
    }
    Scenario scenario = [&] { program.Run(); };
    Check(program.Name(), scenario, [&] { return Sample(scenario, uint64_t(i) << 32, 20); });
  }
}

TEST_F(Explorer, AChannelIsFreedOnArrival) {
  for (size_t capacity : kCapacities) {
    Exhaust("free " + std::to_string(capacity), 2, [&] {
      xchannel *channel = xrtChannelCreate(capacity), *idle = xrtChannelCreate(0);
      void* out = nullptr;
      int effect = Choose(capacity ? 3 : 5);
      Start([=] {
        void* item = nullptr;
        xchannelcase cases[] = {xrtChannelCaseRecv(idle, &item),
                                xrtChannelCaseSend(channel, nullptr)};
        if (effect == 0) xrtChannelSend(channel, nullptr);
        if (effect == 1) xrtChannelClose(channel);
        if (effect == 2) xrtChannelSelect(cases, 2);
        if (effect == 3) xrtChannelRecv(channel, &item);
        if (effect == 4) InCoroutine(nullptr, [&] { xrtChannelRecvAwait(channel, &item); });
      });
      effect < 3 ? xrtChannelRecv(channel, &out) : xrtChannelSend(channel, nullptr);
      Require(xrtChannelDestroy(channel), "the channel could not be freed");
      Join();
      xrtChannelDestroy(idle);
      RequireNoLeak();
    });
  }
}

TEST_F(Explorer, AChannelThatASelectNamesTwiceIsFreedOnArrival) {
  for (size_t capacity : kCapacities) {
    Exhaust("free twice " + std::to_string(capacity), 2, [&] {
      xchannel *channel = xrtChannelCreate(capacity), *idle = xrtChannelCreate(0);
      bool by_priority = Choose(2), also_receives = Choose(2);
      Start([=] {
        void* item = nullptr;
        xchannelcase send = xrtChannelCaseSend(channel, nullptr);
        xchannelcase cases[] = {xrtChannelCaseRecv(idle, &item),
                                also_receives ? xrtChannelCaseRecv(channel, &item) : send, send};
        by_priority ? xrtChannelSelectPriority(cases, 3, XRT_DEADLINE_NEVER, nullptr)
                    : xrtChannelSelect(cases, 3);
      });
      void* out = nullptr;
      xrtChannelRecv(channel, &out);
      Require(xrtChannelDestroy(channel), "the channel could not be freed");
      Join();
      xrtChannelDestroy(idle);
      RequireNoLeak();
    });
  }
}

TEST_F(Explorer, ASourceAndAChannelRaceForOneSelect) {
  Exhaust("source", 2, [] {
    xchannel* channel = xrtChannelCreate(2);
    xrt_tickets* box = xrt_tickets_create();
    bool in_coroutine = Choose(2);
    xdeadline deadline = Choose(2) ? kDeadline : XRT_DEADLINE_NEVER;
    Start([=] { xrt_tickets_add(box); });
    Start([=] { xrtChannelTrySend(channel, nullptr); });
    void* out;
    xchannelcase cases[] = {xrtChannelCaseRecv(channel, &out), xrt_tickets_case(box)};
    size_t chosen = XCHANNEL_SELECT_NONE;
    if (in_coroutine) {
      InCoroutine(nullptr, [&] { chosen = xrtChannelSelectAwaitUntil(cases, 2, deadline).Index; });
    } else {
      chosen = xrtChannelSelectUntil(cases, 2, deadline).Index;
    }
    Join();
    Require(xrtChannelCount(channel) == (chosen != 0) && xrt_tickets_count(box) == (chosen != 1),
            "a case that was not chosen took something");
    Require(xrt_tickets_destroy(box) && xrtChannelDestroy(channel), "a node was left behind");
    RequireNoLeak();
  });
}

TEST_F(Explorer, ASourceAloneWakesASelectAndIsFreedOnArrival) {
  Exhaust("source alone", 3, [] {
    xrt_tickets* box = xrt_tickets_create();
    Start([=] { xrt_tickets_add(box); });
    xchannelcase only = xrt_tickets_case(box);
    Require(xrtChannelSelect(&only, 1).Index == 0 && xrt_tickets_destroy(box), "no ticket came");
  });
}

TEST_F(Explorer, ATrySeesSourcesAndChannelsAtOneInstant) {
  // One of the two always has something, but it changes places, again and again.
  Scenario dodge = [] {
    xchannel* channel = xrtChannelCreate(1);
    xrt_tickets* box = xrt_tickets_create();
    xrtChannelTrySend(channel, nullptr);
    void* out;
    Start([=] {
      for (int round = 0; round < 2; round++) {
        void* item;
        xrt_tickets_add(box);
        xrtChannelTryRecv(channel, &item);
        xrtChannelTrySend(channel, nullptr);
        xrt_tickets_take(box, 0);
      }
    });
    xchannelcase cases[] = {xrt_tickets_case(box), xrtChannelCaseRecv(channel, &out)};
    Require(xrtChannelSelectPriority(cases, 2, 0, nullptr).Wait == XWAIT_OK, "nothing was ready");
  };
  Exhaust("dodging source", 4, dodge);
}

TEST_F(Explorer, AnEventOrATokenIsFreedOnArrival) {
  Exhaust("event", 3, [] {
    xevent* event = xrtEventCreate(Choose(2), false);
    Start([=] { xrtEventSet(event); });
    if (xrtEventWaitUntil(event, kDeadline) != XWAIT_OK) xrtEventWait(event);
    Require(xrtEventDestroy(event), "the event could not be freed");
  });
  Exhaust("token", 3, [] {
    xcancel* token = xrtCancelCreate();
    xchannelcase none = xrtChannelCaseNone();
    Start([=] { xrtCancelRequest(token); });
    Require(xrtChannelSelectCancel(&none, 1, token).Wait == XWAIT_CANCELLED, "not cancelled");
    xrtCancelDestroy(token);
    Join();
    RequireNoLeak();
  });
}

TEST_F(Explorer, WakeCancelPostAndCloseAgainstParkAndTheEndOfTheScheduler) {
  Exhaust("park", 3, [] {
    xcosched* sched = xrtCoSchedCreate();
    auto park = [](void* data) -> void* {
      xwaitresult result = data ? xrtCoParkUntil(kDeadline) : XWAIT_TIMEOUT;
      return reinterpret_cast<void*>(result == XWAIT_TIMEOUT ? xrtCoPark() : result);
    };
    xcoro* parked = xrtCoSpawn(sched, park, Choose(2) ? sched : nullptr, nullptr);
    int effect = Choose(4);
    Start([=] {
      if (effect == 0) xrtCoWake(parked);
      if (effect == 1) xrtCoCancel(parked);
      if (effect == 2)
        xrtCoSchedPost(
            sched, [](xcosched*, void* data) { xrtCoWake(static_cast<xcoro*>(data)); }, parked);
      if (effect == 3) xrtCoSchedClose(sched);
    });
    xrtCoSchedRun(sched);
    Require(xrtCoResult(parked) == reinterpret_cast<void*>(effect % 2 ? XWAIT_CANCELLED : XWAIT_OK),
            "the park ended for the wrong reason");
    Require(xrtCoSchedDestroy(sched), "the scheduler could not be freed");
    Join();
    RequireNoLeak();
  });
}

TEST_F(Explorer, UnwatchAgainstARunningCallback) {
  Exhaust("unwatch", 3, [] {
    xcancel* token = xrtCancelCreate();
    xchannel* used = xrtChannelCreate(2);
    auto use = [](void* channel) { xrtChannelTrySend(static_cast<xchannel*>(channel), nullptr); };
    Start([=] { xrtCancelRequest(token); });
    xrtCancelUnwatch(xrtCancelWatch(token, use, used));
    Require(xrtChannelCount(used) <= 1, "the callback ran twice");
    xrtChannelDestroy(used);
    Join();
    xrtCancelDestroy(token);
    RequireNoLeak();
  });
}

TEST_F(Explorer, RequestsAgainstEachOtherAndAChangingTree) {
  Exhaust("tree", 2, [] {
    xcancel *root = xrtCancelCreate(), *middle = xrtCancelChild(root);
    xcancel *released = xrtCancelChild(middle), *leaf = xrtCancelChild(middle), *late = nullptr;
    for (xcancel* token : {root, middle}) {
      Start([=] {
        xrtCancelRequest(token);
        Require(xrtCancelRequested(leaf), "a request returned before a descendant was cancelled");
      });
    }
    xrtCancelDestroy(released);
    late = xrtCancelChild(leaf);
    Join();
    Require(xrtCancelRequested(late), "a new child was missed");
    for (xcancel* token : {root, middle, leaf, late}) xrtCancelDestroy(token);
    RequireNoLeak();
  });
}

TEST_F(Explorer, ARequestReturnsOnceEveryWaitBelowItHasEnded) {
  Exhaust("waits", 2, [] {
    xcancel *root = xrtCancelCreate(), *middle = xrtCancelChild(root);
    xcancel* leaf = xrtCancelChild(middle);
    xchannel* channel = xrtChannelCreate(0);
    Start([=] {
      void* out;
      xrtChannelRecvCancel(channel, &out, leaf);
    });
    AwaitQuiet();
    Start([=] { xrtCancelRequest(middle); });
    xrtCancelRequest(root);
    Require(xrtChannelTrySend(channel, nullptr) == XCHANNEL_FULL, "a wait outlived the request");
  });
}

TEST_F(Explorer, ATreeIsCancelledAtOneInstant) {
  Exhaust("instant", 2, [] {
    xcancel *root = xrtCancelCreate(), *middle = xrtCancelChild(root);
    xcancel *sibling = xrtCancelChild(root), *leaf = xrtCancelChild(middle);
    Start([=] { xrtCancelRequest(root); });
    bool also_middle = Choose(2);
    if (also_middle) Start([=] { xrtCancelRequest(middle); });
    xcancel* late = xrtCancelChild(leaf);
    xchannelcase none = xrtChannelCaseNone();
    auto is_seen = [&, by_waiting = Choose(2)](xcancel* token) {
      return by_waiting ? xrtChannelSelectForCancel(&none, 1, 0, token).Wait == XWAIT_CANCELLED
                        : xrtCancelRequested(token);
    };
    if (is_seen(root)) Require(is_seen(late) && is_seen(sibling), "a descendant was behind");
    if (is_seen(middle)) Require(is_seen(late), "a descendant was behind");
    if (is_seen(also_middle ? sibling : late)) Require(is_seen(root), "the ancestor was behind");
    Join();
    for (xcancel* token : {root, middle, sibling, leaf, late}) xrtCancelDestroy(token);
    RequireNoLeak();
  });
}

TEST_F(Explorer, ADumpAgainstAPeerThatFreesTheChannel) {
  FILE* sink = fopen("/dev/null", "w");
  Exhaust("dump", 2, [sink] {
    xcosched* sched = xrtCoSchedCreate();
    xchannel* channel = xrtChannelCreate(0);
    auto send = [](void* to) {
      return reinterpret_cast<void*>(xrtChannelSendAwait(static_cast<xchannel*>(to), nullptr));
    };
    xrtCoGo(sched, send, channel, nullptr);
    xrtCoSchedStep(sched);
    Start([=] {
      void* out;
      xrtChannelRecv(channel, &out);
      xrtChannelDestroy(channel);
    });
    Require(xrtCoSchedDump(sched, sink) && xrtCoSchedRun(sched) && xrtCoSchedDestroy(sched),
            "a call failed");
  });
  fclose(sink);
}

// The explorer itself: it finds a user's bug, and the schedule that it gives replays.
TEST(ExplorerItself, FindsAndReplaysAFailureThatNeedsAPreemption) {
  Scenario check_then_act = [] {
    xchannel* channel = xrtChannelCreate(2);
    for (int i = 0; i < 2; i++) {
      Start([=] {
        if (xrtChannelCount(channel) == 0) xrtChannelSend(channel, nullptr);
      });
    }
    Join();
    Require(xrtChannelCount(channel) == 1, "both sent");
  };
  EXPECT_EQ(Explore(check_then_act, 0).failure, "");
  for (const Report& report : {Explore(check_then_act, 1), Sample(check_then_act, 0, 1000)}) {
    EXPECT_EQ(report.failure, "both sent");
    EXPECT_EQ(Replay(check_then_act, report.schedule).failure, "both sent");
  }
}

TEST(ExplorerItself, RejectsAHistoryThatLosesOrReordersAValue) {
  auto event = [](int64_t at, bool sends, uintptr_t value, xwaitresult outcome) {
    return Event{Event::kSelect, at, at, {{0, sends, value}}, outcome, 0, true};
  };
  std::vector<Event> sent = {event(1, true, 1, XWAIT_OK), event(2, true, 2, XWAIT_OK)};
  EXPECT_TRUE(IsLinearizable({sent, {event(3, false, 1, XWAIT_OK)}}, {{2}}));
  EXPECT_FALSE(IsLinearizable({sent, {event(3, false, 2, XWAIT_OK)}}, {{2}}));
  EXPECT_FALSE(IsLinearizable({sent, {event(3, false, 0, XWAIT_TIMEOUT)}}, {{2}}));
  EXPECT_FALSE(IsLinearizable({sent}, {{1}}));
}

}  // namespace
}  // namespace xrt_verify
