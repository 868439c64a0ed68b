// The classic tests of a memory model. Each runs with every choice of orders, and expects the
// explorer to find its weak outcome exactly where C11 allows it.

#include <gtest/gtest.h>

#include <array>
#include <set>

#include "xrt/verify/explorer/explorer.h"
#include "xrt/verify/explorer/litmus_operations.h"

namespace xrt_verify {
namespace {

constexpr int kRelaxed = __ATOMIC_RELAXED, kAcquire = __ATOMIC_ACQUIRE, kRelease = __ATOMIC_RELEASE,
              kAcqRel = __ATOMIC_ACQ_REL, kSeqCst = __ATOMIC_SEQ_CST;

using Orders = std::vector<int>;
const Orders kLoads = {kRelaxed, kAcquire, kSeqCst}, kStores = {kRelaxed, kRelease, kSeqCst};
// For updates and fences. A relaxed fence is none.
const Orders kAll = {kRelaxed, kAcquire, kRelease, kAcqRel, kSeqCst};

bool Acquires(int order) { return order == kAcquire || order == kAcqRel || order == kSeqCst; }
bool Releases(int order) { return order == kRelease || order == kAcqRel || order == kSeqCst; }
bool AllSeqCst(const Orders& orders) { return orders == Orders(orders.size(), kSeqCst); }

// Calls `test` with each way to take one order from every list.
void ForEach(const std::vector<Orders>& lists, const std::function<void(const Orders&)>& test,
             Orders chosen = {}) {
  if (chosen.size() == lists.size()) {
    SCOPED_TRACE("orders " + testing::PrintToString(chosen));
    return test(chosen);
  }
  chosen.push_back(0);
  for (int order : lists[chosen.size() - 1]) {
    chosen.back() = order;
    ForEach(lists, test, chosen);
  }
}

// The shared variables, and the registers that make the outcome. All start as 0.
uint32_t x, y;
using Outcome = std::array<uint32_t, 4>;
Outcome r;

using Threads = std::vector<std::function<void()>>;

Report RunAll(const Threads& threads, const std::function<void()>& at_end) {
  Scenario scenario = [&] {
    x = y = 0;
    r = {};
    for (const auto& thread : threads) Start(thread);
    Join();
    at_end();
  };
  // Four threads have too many schedules. No outcome of theirs takes more than two stale loads.
  constexpr int kNoBound = 100;
  return Explore(scenario, threads.size() < 4 ? kNoBound : 2);
}

std::set<Outcome> Outcomes(
    const Threads& threads, const std::function<void()>& at_end = [] {}) {
  std::set<Outcome> outcomes;
  Report report = RunAll(threads, [&] {
    at_end();
    outcomes.insert(r);
  });
  EXPECT_EQ(report.failure, "");
  return outcomes;
}

// The first `registers` come out as every mix of 0 and 1, except perhaps for `weak`.
void ExpectOutcomes(const Threads& threads, int registers, Outcome weak, bool is_allowed) {
  std::set<Outcome> expected;
  for (uint32_t bits = 0; bits < 1U << registers; bits++) {
    expected.insert({bits & 1, bits >> 1 & 1, bits >> 2 & 1, bits >> 3 & 1});
  }
  if (!is_allowed) expected.erase(weak);
  EXPECT_EQ(Outcomes(threads), expected);
}

// ---- Store buffering: each thread stores, and then misses the other's store.

Threads StoreBuffering(const Orders& o, int fence0 = kRelaxed, int fence1 = kRelaxed) {
  return {[=] { litmus_store(&x, 1, o[0]), litmus_fence(fence0), r[0] = litmus_load(&y, o[1]); },
          [=] { litmus_store(&y, 1, o[2]), litmus_fence(fence1), r[1] = litmus_load(&x, o[3]); }};
}

TEST(StoreBuffering, IsForbiddenOnlyIfEachThreadIsSeqCstOrHasSuchAFence) {
  ForEach({kStores, kLoads, kStores, kLoads, kAll, kAll}, [](const Orders& o) {
    bool first_is_ordered = AllSeqCst({o[0], o[1]}) || o[4] == kSeqCst;
    bool second_is_ordered = AllSeqCst({o[2], o[3]}) || o[5] == kSeqCst;
    ExpectOutcomes(StoreBuffering(o, o[4], o[5]), 2, {0, 0},
                   !(first_is_ordered && second_is_ordered));
  });
}

TEST(StoreBuffering, AnUpdateInPlaceOfTheStoreIsNoFence) {
  ForEach({kAll, kLoads, kAll, kLoads}, [](const Orders& o) {
    ExpectOutcomes({[&] { litmus_add(&x, 1, o[0]), r[0] = litmus_load(&y, o[1]); },
                    [&] { litmus_add(&y, 1, o[2]), r[1] = litmus_load(&x, o[3]); }},
                   2, {0, 0}, !AllSeqCst(o));
  });
}

TEST(StoreBuffering, ASwapThatFailsIsOnlyALoad) {
  ExpectOutcomes({[] { litmus_store(&x, 1, kSeqCst), r[0] = litmus_swap(&y, 1, 1, kSeqCst); },
                  [] { litmus_store(&y, 1, kSeqCst), r[1] = litmus_swap(&x, 1, 1, kSeqCst); }},
                 2, {0, 0}, true);
}

// ---- Message passing: a thread sees the flag `y`, and then misses the data `x`.

TEST(MessagePassing, IsForbiddenOnlyByAReleaseWithAnAcquire) {
  ForEach({kStores, kAll, kStores, kLoads, kAll, kLoads}, [](const Orders& o) {
    bool synchronizes = (Releases(o[1]) || Releases(o[2])) && (Acquires(o[3]) || Acquires(o[4]));
    ExpectOutcomes(
        {[&] { litmus_store(&x, 1, o[0]), litmus_fence(o[1]), litmus_store(&y, 1, o[2]); },
         [&] { r[0] = litmus_load(&y, o[3]), litmus_fence(o[4]), r[1] = litmus_load(&x, o[5]); }},
        2, {1, 0}, !synchronizes);
  });
}

TEST(MessagePassing, PlainDataRacesUnlessTheFlagSynchronizes) {
  ForEach({kAll, kStores, kLoads, kAll}, [](const Orders& o) {
    bool synchronizes = (Releases(o[0]) || Releases(o[1])) && (Acquires(o[2]) || Acquires(o[3]));
    Note data;
    Threads threads = {[&] { data.Write(), litmus_fence(o[0]), litmus_store(&y, 1, o[1]); },
                       [&] {
                         if (litmus_load(&y, o[2])) litmus_fence(o[3]), data.Read();
                       }};
    EXPECT_EQ(RunAll(threads, [] {}).failure,
              synchronizes
                  ? ""
                  : "data race: party 1's plain write does not happen before party 2's plain read");
  });
}

// A third thread changes the flag from 1 to 2, and the reader sees the 2.
TEST(MessagePassing, AnUpdateContinuesAReleaseSequenceAndAStoreEndsIt) {
  ForEach({kStores, kAll, kLoads}, [](const Orders& o) {
    auto misses_data = [&](const std::function<void()>& middle) {
      return Outcomes({[&] { litmus_store(&x, 1, kRelaxed), litmus_store(&y, 1, o[0]); }, middle,
                       [&] { r[0] = litmus_load(&y, o[2]), r[1] = litmus_load(&x, kRelaxed); }})
                 .count({2, 0}) == 1;
    };
    bool synchronizes = Releases(o[0]) && Acquires(o[2]);
    EXPECT_EQ(misses_data([&] { litmus_add(&y, 1, o[1]); }), !synchronizes);
    EXPECT_EQ(misses_data([&] { litmus_swap(&y, 1, 2, o[1]); }), !synchronizes);
    EXPECT_TRUE(misses_data([&] {
      if (litmus_load(&y, kRelaxed)) litmus_store(&y, 2, kRelease);
    }));
  });
}

// The data is passed on by a thread that has only seen it.
TEST(MessagePassing, CausalityIsTransitive) {
  ForEach({kStores, kLoads, kStores, kLoads, kLoads}, [](const Orders& o) {
    ExpectOutcomes({[&] { litmus_store(&x, 1, o[0]); },
                    [&] { r[0] = litmus_load(&x, o[1]), litmus_store(&y, 1, o[2]); },
                    [&] { r[1] = litmus_load(&y, o[3]), r[2] = litmus_load(&x, o[4]); }},
                   3, {1, 1, 0}, !(Releases(o[2]) && Acquires(o[3])));
  });
}

// ---- Coherence: all threads agree on the order of one object's stores, whatever the orders.

TEST(Coherence, LoadsNeverGoBack) {
  ForEach({kStores, kStores, kLoads, kLoads}, [](const Orders& o) {
    EXPECT_EQ(Outcomes({[&] { litmus_store(&x, 1, o[0]), litmus_store(&x, 2, o[1]); },
                        [&] { r[0] = litmus_load(&x, o[2]), r[1] = litmus_load(&x, o[3]); }}),
              (std::set<Outcome>{{0, 0}, {0, 1}, {0, 2}, {1, 1}, {1, 2}, {2, 2}}));
  });
}

TEST(Coherence, AThreadsOwnStoreFollowsWhatItHasReadAndPrecedesWhatItWillRead) {
  ForEach({kStores, kLoads, kStores, kLoads}, [](const Orders& o) {
    Threads threads = {[&] { litmus_store(&x, 1, o[0]); },
                       [&] {
                         r[0] = litmus_load(&x, o[1]), litmus_store(&x, 2, o[2]),
                         r[1] = litmus_load(&x, o[3]);
                       }};
    EXPECT_EQ(Outcomes(threads, [] { r[2] = litmus_load(&x, kRelaxed); }),
              (std::set<Outcome>{{0, 1, 1}, {0, 2, 1}, {0, 2, 2}, {1, 2, 2}}));
  });
}

TEST(Coherence, TwoReadersAgreeOnTheOrderOfTwoWriters) {
  std::set<Outcome> outcomes =
      Outcomes({[] { litmus_store(&x, 1, kRelaxed); }, [] { litmus_store(&x, 2, kRelaxed); },
                [] { r[0] = litmus_load(&x, kRelaxed), r[1] = litmus_load(&x, kRelaxed); },
                [] { r[2] = litmus_load(&x, kRelaxed), r[3] = litmus_load(&x, kRelaxed); }});
  EXPECT_EQ(outcomes.count({1, 2, 1, 2}) + outcomes.count({2, 1, 2, 1}), 2U);
  EXPECT_EQ(outcomes.count({1, 2, 2, 1}) + outcomes.count({2, 1, 1, 2}), 0U);
}

TEST(Coherence, NothingComesBetweenTheHalvesOfAnUpdate) {
  ForEach({kAll, kAll, kStores}, [](const Orders& o) {
    Threads threads = {[&] { r[0] = litmus_add(&x, 1, o[0]); },
                       [&] { r[1] = litmus_add(&x, 1, o[1]); }, [&] { litmus_store(&x, 7, o[2]); }};
    EXPECT_EQ(
        Outcomes(threads, [] { r[2] = litmus_load(&x, kRelaxed); }),
        (std::set<Outcome>{{0, 1, 7}, {1, 0, 7}, {0, 7, 8}, {7, 0, 8}, {7, 8, 9}, {8, 7, 9}}));
  });
}

// ---- Independent reads of independent writes: two readers see two stores in opposite orders.

Threads Iriw(const Orders& o, int fence0 = kRelaxed, int fence1 = kRelaxed) {
  return {
      [=] { litmus_store(&x, 1, o[0]); }, [=] { litmus_store(&y, 1, o[1]); },
      [=] { r[0] = litmus_load(&x, o[2]), litmus_fence(fence0), r[1] = litmus_load(&y, o[3]); },
      [=] { r[2] = litmus_load(&y, o[4]), litmus_fence(fence1), r[3] = litmus_load(&x, o[5]); }};
}

// A reader's first load need only acquire: the store then happens before its second load.
TEST(Iriw, IsForbiddenOnlyIfTheTotalOrderReachesAllRound) {
  ForEach({kStores, kLoads, kLoads}, [](const Orders& o) {
    bool is_forbidden = o[0] == kSeqCst && Acquires(o[1]) && o[2] == kSeqCst;
    ExpectOutcomes(Iriw({o[0], o[0], o[1], o[2], o[1], o[2]}), 4, {1, 0, 1, 0}, !is_forbidden);
    ExpectOutcomes(Iriw({o[0], kSeqCst, o[1], o[2], kSeqCst, kSeqCst}), 4, {1, 0, 1, 0},
                   !is_forbidden);
  });
}

TEST(Iriw, IsForbiddenBySeqCstFencesInBothReaders) {
  ForEach({kAll, kAll}, [](const Orders& o) {
    ExpectOutcomes(Iriw(Orders(6, kRelaxed), o[0], o[1]), 4, {1, 0, 1, 0}, !AllSeqCst(o));
  });
}

// ---- Two threads store to two objects in opposite orders, and both first stores come last.

TEST(TwoPlusTwoWrites, IsForbiddenOnlyIfAllAreSeqCst) {
  ForEach({kStores, kStores, kStores, kStores}, [](const Orders& o) {
    std::set<Outcome> outcomes =
        Outcomes({[&] { litmus_store(&x, 1, o[0]), litmus_store(&y, 2, o[1]); },
                  [&] { litmus_store(&y, 1, o[2]), litmus_store(&x, 2, o[3]); }},
                 [] {
                   r = {litmus_load(&x, kRelaxed), litmus_load(&y, kRelaxed)};
                 });
    EXPECT_EQ(outcomes.count({1, 1}), AllSeqCst(o) ? 0U : 1U);
  });
}

// ---- What the explorer leaves out. C11 allows these outcomes for relaxed operations.

TEST(LoadBuffering, IsNeverFound) {
  ExpectOutcomes({[] { r[0] = litmus_load(&x, kRelaxed), litmus_store(&y, 1, kRelaxed); },
                  [] { r[1] = litmus_load(&y, kRelaxed), litmus_store(&x, 1, kRelaxed); }},
                 2, {1, 1}, false);
}

// ---- Time, which the check of histories relies on.

TEST(Time, IsContradictedOnlyByASeqCstLoadThatMissesASeqCstStore) {
  ForEach({kStores, kLoads}, [](const Orders& o) {
    int64_t end = 0, start = 0;
    std::set<Outcome> outcomes = Outcomes({[&] { litmus_store(&x, 1, o[0]), end = Stamp(); },
                                           [&] { start = Stamp(), r[0] = litmus_load(&x, o[1]); }},
                                          [&] { r[1] = end < start, r[2] = AgreesWithTime(); });
    EXPECT_EQ(outcomes.count({0, 1, 0}), AllSeqCst(o) ? 1U : 0U);
    EXPECT_EQ(outcomes.count({0, 1, 1}), AllSeqCst(o) ? 0U : 1U);
  });
}

}  // namespace
}  // namespace xrt_verify
