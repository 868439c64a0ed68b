// The explorer's scenarios for channels, selects of them, and topics.

#include <random>

#include "xrt/verify/search.h"
#include "xrt/xrt.h"

namespace xrt_verify {
namespace {

constexpr size_t kRing = 5;  // The smallest capacity of that flavour.
constexpr size_t kCapacities[] = {0, 1, kRing};
const Case kSend = {0, true}, kRecv = {0, false}, kSend1 = {1, true}, kRecv1 = {1, false};
const Call kClose = {Api::kClose, {kRecv}}, kCancel = {Api::kCancel};

Model Holding(size_t capacity, size_t count) {
  return {capacity, std::vector<uintptr_t>(count, 7)};
}
Model Full(size_t capacity) { return Holding(capacity, capacity); }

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
  // Around the end of the buffer.
  for (size_t capacity : {size_t{2}, kRing}) {
    Exhaust(2, {{Holding(capacity, capacity - 1)}, {{send, send, send}, {recv, recv, recv}}});
  }
}

// The second receiver may enter the hand-off slot as soon as the first has left it.
TEST_F(Explorer, AnItemInASlotIsReadBeforeTheNextReplacesIt) {
  Call recv = {Api::kPointer, {kRecv}},
       send = {Api::kPointer, {kSend}, Who::kThread, Timeout::kTry};
  Exhaust(2, {{{0}}, {{recv}, {send}, {recv}, {send}}});
}

// Once another thread has woken it, a coroutine spins for that thread's next item.
TEST_F(Explorer, ACoroutineThatSpinsLosesNothingAndCanBeCancelled) {
  for (size_t capacity : kCapacities) {
    Exhaust("spinning " + std::to_string(capacity), 2, [&] {
      xchannel* channel = xrtChannelCreate(capacity);
      xcancel* token = xrtCancelCreate();
      uintptr_t received = 0;
      Start([&, by_select = Choose(2)] {
        InCoroutine(token, [&] {
          void* out;
          xchannelcase only = xrtChannelCaseRecv(channel, &out);
          while ((by_select ? xrtChannelSelectAwait(&only, 1).Wait
                            : xrtChannelRecvAwait(channel, &out)) == XWAIT_OK) {
            Require(reinterpret_cast<uintptr_t>(out) == ++received, "an item is out of order");
          }
        });
      });
      AwaitQuiet();
      for (uintptr_t item : {1, 2}) xrtChannelSend(channel, reinterpret_cast<void*>(item));
      xrtCancelRequest(token);
      Join();
      Require(received == 2, "an item was lost");
    });
  }
}

TEST_F(Explorer, BlockedCallsAreServedInOrder) {
  for (size_t capacity : kCapacities) {
    for (auto [own, other] : {std::pair{kRecv, kSend}, std::pair{kSend, kRecv}}) {
      Model blocking = own.sends ? Full(capacity) : Model{capacity};
      Call plain = {Api::kPointer, {own}}, peer = {Api::kPointer, {other}};
      for (const Call& call : Kinds(own)) Exhaust(1, {{blocking}, {{plain}, {call}, {peer}}});
    }
  }
}

// Store buffering: each changes one channel and then looks at the other's. They cannot both miss.
TEST_F(Explorer, CallsOnTwoChannelsHaveOneOrder) {
  auto on = [](int channel, Api api, bool sends) {
    return Call{api, {{channel, sends}}, Who::kThread, Timeout::kTry};
  };
  for (size_t capacity : {size_t{1}, kRing}) {
    for (bool sends : {true, false}) {
      Model start = sends ? Model{capacity} : Full(capacity);
      for (Api change : {Api::kPointer, Api::kBatch, Api::kPriority}) {
        for (Api look : {Api::kPointer, Api::kSelect, Api::kCount}) {
          Exhaust(2, {{start, start},
                      {{on(0, change, sends), on(1, look, !sends)},
                       {on(1, change, sends), on(0, look, !sends)}}});
        }
      }
    }
  }
  Exhaust("closed", 2, [] {
    xchannel* channels[] = {xrtChannelCreate(0), xrtChannelCreate(kRing)};
    bool closes = Choose(2), has_seen[2];
    for (xchannel* channel : channels) {
      if (!closes) xrtChannelClose(channel);
    }
    for (int i = 0; i < 2; i++) {
      Start([&, i] {
        closes ? xrtChannelClose(channels[i]) : void(xrtChannelReset(channels[i]));
        has_seen[i] = xrtChannelIsClosed(channels[1 - i]) == closes;
      });
    }
    Join();
    Require(has_seen[0] || has_seen[1], "each missed the other's change");
  });
}

// A sender that finds the select won elsewhere comes after the winner, and after its earlier calls.
TEST_F(Explorer, WhoeverLosesASelectComesAfterItsWinner) {
  Exhaust("loser", 2, [] {
    xchannel *first = xrtChannelCreate(0), *second = xrtChannelCreate(0);
    xchannel *earlier = xrtChannelCreate(1), *decoy = xrtChannelCreate(0);
    xcancel* token = xrtCancelCreate();
    void* out[2];
    Start([&, in_coroutine = Choose(2)] {
      xchannelcase cases[] = {xrtChannelCaseRecv(first, out), xrtChannelCaseRecv(second, out)};
      Quietly([&] {
        if (in_coroutine) return InCoroutine(nullptr, [&] { xrtChannelSelectAwait(cases, 2); });
        xrtChannelSelect(cases, 2);
      });
    });
    AwaitQuiet();
    // A select that tries a lost node on the decoy first goes on to drop the others unclaimed.
    bool by_select = Choose(2);
    if (by_select) Start([&] { Quietly([&] { xrtChannelRecvCancel(decoy, &out[1], token); }); });
    AwaitQuiet();
    Seed(by_select ? Choose(2) : 0);
    Start([=] {
      xrtChannelTrySend(earlier, nullptr);
      xrtChannelTrySend(first, nullptr);
    });
    Start([=] {
      Quietly([=] { xrtCancelRequest(token); });
      xchannelcase sends[] = {xrtChannelCaseSend(decoy, nullptr),
                              xrtChannelCaseSend(second, nullptr)};
      bool has_sent = by_select ? xrtChannelSelectTry(sends, 2).Wait == XWAIT_OK
                                : xrtChannelTrySend(second, nullptr) == XCHANNEL_OK;
      Require(has_sent || xrtChannelCount(earlier) == 1, "the winner's earlier send was missed");
    });
    Join();
  });
}

TEST_F(Explorer, WhoeverSeesAnEffectSeesWhatCameBeforeIt) {
  using Action = std::function<void(xchannel*)>;
  using Look = std::function<bool(xchannel*)>;
  Action send = [](xchannel* channel) { xrtChannelSend(channel, nullptr); };
  Action receive = [](xchannel* channel) {
    void* out;
    xrtChannelRecv(channel, &out);
  };
  Action name = [](xchannel* channel) { xrtChannelSetName(channel, "name"); };
  Look reports_close = [](xchannel* channel) {
    void* out;
    return xrtChannelRecv(channel, &out) == XWAIT_CLOSED;
  };
  Look overfills = [&](xchannel* channel) {
    for (size_t i = 0; i <= xrtChannelCapacity(channel); i++) send(channel);
    return true;
  };
  const std::tuple<const char*, Action, Look> pairs[] = {
      {"close", xrtChannelClose, reports_close},
      {"is closed", xrtChannelClose, xrtChannelIsClosed},
      {"room", receive, overfills},
      {"name", name, xrtChannelName}};
  for (size_t capacity : kCapacities) {
    for (const auto& pair : pairs) {
      Exhaust(std::get<0>(pair) + (" " + std::to_string(capacity)), 2, [&] {
        xchannel* channel = xrtChannelCreate(capacity);
        Note note;
        Start([&] {
          note.Write();
          std::get<1>(pair)(channel);
        });
        if (std::get<2>(pair)(channel)) note.Read();
        Join();
      });
    }
  }
}

TEST_F(Explorer, TheLastOwnerOfAChannelFreesIt) {
  Exhaust("owners", 3, [] {
    xchannel* channel = xrtChannelCreate(kRing);
    for (int i = 0; i < 2; i++) {
      Start([owned = xrtChannelRef(channel)] {
        xrtChannelCount(owned);
        xrtChannelDestroy(owned);
      });
    }
    xrtChannelDestroy(channel);
    Join();
    RequireNoLeak();
  });
}

TEST_F(Explorer, WhatACountHasShownIsThereToTake) {
  Call count = {Api::kCount, {kRecv}};
  for (auto [own, other] : {std::pair{kRecv, kSend}, std::pair{kSend, kRecv}}) {
    Call peer = {Api::kPointer, {other}};
    for (Api api : {Api::kPointer, Api::kBatch, Api::kSelect, Api::kPriority}) {
      Call take = {api, {own}, Who::kThread, Timeout::kTry};
      Exhaust(2, {{own.sends ? Full(kRing) : Model{kRing}}, {{peer, peer}, {count, take, count}}});
    }
  }
}

TEST_F(Explorer, ASenderIsNotCancelledOnceACountHasShownRoom) {
  for (size_t capacity : {size_t{1}, kRing}) {
    for (const Call& recv :
         {Call{Api::kValue, {kRecv}}, Call{Api::kPointer, {kRecv}, Who::kAwait}}) {
      Exhaust(1,
              {{Full(capacity)},
               {{{Api::kValue, {kSend}, Who::kAwait}}, {recv}, {{Api::kCount, {kRecv}}, kCancel}}});
    }
  }
}

// A coroutine's receive takes an item and puts a blocked sender's in its place, in one step.
TEST_F(Explorer, WhoeverCountsARefillSeesItInItsPlace) {
  Exhaust("refill", 2, [] {
    xchannel *ring = xrtChannelCreate(kRing), *other = xrtChannelCreate(1);
    for (size_t i = 0; i < kRing; i++) xrtChannelTrySend(ring, nullptr);
    bool has_seen_send = false, has_seen_refill = false;
    Start([&] {
      Quietly([&] { InCoroutine(nullptr, [&] { xrtChannelSendAwait(ring, nullptr); }); });
      has_seen_send = xrtChannelCount(other) == 1;
    });
    AwaitQuiet();
    Note note;
    Start([&] {
      note.Write();
      void* out;
      InCoroutine(nullptr, [&] { xrtChannelRecvAwait(ring, &out); });
    });
    Start([&] {
      xrtChannelTrySend(other, nullptr);
      has_seen_refill = xrtChannelCount(ring) == kRing;
      if (!has_seen_refill) note.Read();
    });
    Join();
    Require(has_seen_send || has_seen_refill, "each missed the other's send");
  });
}

TEST_F(Explorer, RivalsForTheLastSlotLeaveTheCountRight) {
  for (Case only : {kSend, kRecv}) {
    Call rival = {Api::kPointer, {only}, Who::kThread, Timeout::kTry};
    for (const Call& other : {rival, kClose}) {
      Exhaust(2, {{Holding(kRing, only.sends ? kRing - 1 : 1)},
                  {{rival}, {other}, {{Api::kCount, {kRecv}}}}});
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
    Exhaust(2, {{{0}, {kRing}, {1}}, {{up}, {{Api::kPointer, {kSend1}}, mixed}}});
    Exhaust(1, {{{0}, {kRing}, {1}}, {{up}, {mixed}, {{Api::kPointer, {kSend1}}}}});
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
    Exhaust(2, {{{kRing}, {kRing}}, {{poll}, {send0, send1}}});
    Exhaust(2, {{{kRing}, {kRing, {7}}}, {{poll}, {send0, recv1}}});
  }
  // One value is always there, but it dodges a first look by appearances and a second under locks.
  Call poll = {Api::kSelect, {kRecv, kRecv1}, Who::kThread, Timeout::kTry};
  Program dodge = {{{kRing}, {kRing, {7}}},
                   {{poll}, {send0, recv1}, {send1, recv0}, {send0, recv1}}};
  AtRandom(dodge, 0, 100000);
}

TEST_F(Explorer, APrioritySelectCommitsWhileItsEarlierCasesAreIdle) {
  for (size_t capacity : {size_t{1}, kRing}) {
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
  for (int i = 0; i < (Extra() > 0 ? 20000 * Extra() : 1000); i++) {
    size_t large = 2 + below(5);
    Program program = {{{size_t(below(3))}, Holding(large, below(2) ? large - 1 : 0)}, {}, 4};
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
    AtRandom(program, uint64_t(i) << 32, 20);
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

TEST_F(Explorer, AnEvictionIsOneStep) {
  for (size_t capacity : {size_t{1}, kRing}) {
    Exhaust("evict " + std::to_string(capacity), 2, [&] {
      xchannel* channel = xrtChannelCreate(capacity);
      uintptr_t latest = capacity + 1, evicted = 0, received = 0;
      Quietly([&] {
        for (uintptr_t item = 1; item < latest; item++)
          xrtChannelSendValue(channel, &item, 0, nullptr);
      });
      Start([&] { xrtChannelSendEvict(channel, &latest, &evicted, nullptr); });
      Require(xrtChannelCount(channel) == capacity, "a count showed something else than full");
      Require(xrtChannelTrySend(channel, nullptr) == XCHANNEL_FULL, "a send found room");
      Require(xrtChannelRecvValue(channel, &received, 0, nullptr) == XWAIT_OK, "it was empty");
      Join();
      Require(received == evicted + 1 && evicted <= 1, "an item was lost or came twice");
      Require(xrtChannelCount(channel) == capacity - evicted, "the count is wrong");
    });
  }
  Exhaust("count", 4, [] {
    xchannel* channel = xrtChannelCreateSized(0, kRing);
    auto send = [=] { xrtChannelSendEvict(channel, nullptr, nullptr, nullptr); };
    Quietly([&] {
      for (size_t i = 0; i < kRing; i++) send();
    });
    Start(send);
    Require(xrtChannelCount(channel) == kRing, "a count showed something else than full");
  });
}

void Publish(xtopic* topic, uintptr_t value) { xrtTopicPublish(topic, &value); }

// As the digits of one number.
uintptr_t ReceiveBuffered(xchannel* channel) {
  uintptr_t all = 0;
  for (uintptr_t value; xrtChannelRecvValue(channel, &value, 0, nullptr) == XWAIT_OK;) {
    all = all * 10 + value;
  }
  return all;
}

TEST_F(Explorer, ATopicHasOneOrderWhichANewSubscriberJoins) {
  Exhaust("order", 2, [] {
    xtopic* topic = xrtTopicCreate(sizeof(uintptr_t), true);
    xchannel* early = xrtTopicSubscribe(topic, kRing, XTOPIC_EVICT);
    Quietly([&] { Publish(topic, 1); });
    Start([=] { Publish(topic, 2); });
    Start([=] { Publish(topic, 3); });
    xchannel* late = xrtTopicSubscribe(topic, 3, XTOPIC_EVICT);
    Join();
    uintptr_t all = ReceiveBuffered(early), end = ReceiveBuffered(late);
    Require(all == 123 || all == 132, "a value was lost");
    Require(end == all || end == all % 100 || end == all % 10, "a gap, a repeat or another order");
  });
}

TEST_F(Explorer, ASubscriptionEndsAgainstAPublishAndTheEndOfItsTopic) {
  for (size_t capacity : {size_t{1}, kRing}) {
    Exhaust("leave " + std::to_string(capacity), 2, [&] {
      xtopic* topic = xrtTopicCreate(sizeof(uintptr_t), false);
      xchannel* channel = xrtTopicSubscribe(topic, capacity, xtopicpolicy(Choose(2)));
      Start([=] {
        Publish(topic, 1);
        Publish(topic, 2);
        xrtTopicDestroy(topic);
      });
      uintptr_t value = 0;
      xwaitresult result = xrtChannelRecvValue(channel, &value, kDeadline, nullptr);
      Require(value != 2 || xrtTopicMissed(channel) == 1, "a gap was not counted");
      if (result == XWAIT_TIMEOUT) xrtChannelClose(channel);
      Require(xrtChannelDestroy(channel), "the subscription could not be freed");
      Join();
      RequireNoLeak();
    });
  }
}

TEST_F(Explorer, ATopicIsFreedOnArrival) {
  Exhaust("topic", 2, [] {
    xtopic* topic = xrtTopicCreate(sizeof(uintptr_t), false);
    xchannel* channel = xrtTopicSubscribe(topic, Choose(2) ? 1 : kRing, XTOPIC_EVICT);
    Start([=, closes = Choose(2)] { closes ? (void)xrtTopicClose(topic) : Publish(topic, 1); });
    void* out;
    xrtChannelRecv(channel, &out);
    Require(xrtChannelDestroy(channel) && xrtTopicDestroy(topic), "they could not be freed");
    Join();
    RequireNoLeak();
  });
}

}  // namespace
}  // namespace xrt_verify
