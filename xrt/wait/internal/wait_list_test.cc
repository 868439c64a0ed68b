#include "xrt/testing/testing.h"
#include "xrt/testing/wait_internals.h"

namespace xrt_testing {
namespace {

using List = Owned<test_list, test_list_create>;
using Flag = Owned<test_flag, test_flag_create>;
using Waiter = Owned<test_waiter, test_waiter_create>;

xwaitresult Wait(test_list* list, xdeadline deadline = XRT_DEADLINE_NEVER,
                 test_flag* cancel = nullptr, uintptr_t data = 1) {
  test_list_lock(list);
  return test_list_wait(list, Item(data), deadline, cancel);
}

void* WakeOne(test_list* list, xwaitresult outcome = XWAIT_OK) {
  test_list_lock(list);
  void* data = test_list_claim(list, outcome);
  test_list_unlock(list);
  return data;
}

bool IsIdle(test_list* list) {
  test_list_lock(list);
  bool is_idle = test_list_is_idle(list);
  test_list_unlock(list);
  return is_idle;
}

// Returns once the thread has registered.
Thread StartWaiting(test_list* list, std::function<void()> body) {
  size_t before = test_list_registered(list);
  Thread thread(std::move(body));
  WaitUntil([&] { return test_list_registered(list) > before; });
  return thread;
}

TEST(WaitList, AWakeWithNobodyWaitingIsNotKept) {
  List list;
  EXPECT_EQ(WakeOne(list), nullptr);
  test_list_wake_all(list, XWAIT_OK);
  EXPECT_EQ(Wait(list, 0), XWAIT_TIMEOUT);
  EXPECT_TRUE(IsIdle(list));
}

TEST(WaitList, ServesTheOldestFirstWithItsWinnersOutcome) {
  constexpr uintptr_t kWaiters = 4;
  auto outcome = [](uintptr_t number) { return number % 2 ? XWAIT_OK : XWAIT_CLOSED; };
  List list;
  std::vector<Thread> threads;
  for (uintptr_t i = 1; i <= kWaiters; i++) {
    threads.push_back(StartWaiting(
        list, [&, i] { EXPECT_EQ(Wait(list, XRT_DEADLINE_NEVER, nullptr, i), outcome(i)); }));
  }
  for (uintptr_t i = 1; i <= kWaiters; i++) {
    EXPECT_FALSE(IsIdle(list));
    EXPECT_EQ(WakeOne(list, outcome(i)), Item(i));
  }
  EXPECT_TRUE(IsIdle(list));
}

TEST(WaitList, WakesAllExactlyOnce) {
  List list;
  Waiter waiters[3];
  for (Waiter& waiter : waiters) test_waiter_register(waiter, 0, list);
  test_list_wake_all(list, XWAIT_CLOSED);
  test_list_wake_all(list, XWAIT_OK);
  for (Waiter& waiter : waiters) {
    EXPECT_EQ(test_waiter_peek(waiter).wakes, 1);
    EXPECT_EQ(test_waiter_peek(waiter).outcome, XWAIT_CLOSED);
  }
  EXPECT_TRUE(IsIdle(list));
}

TEST(WaitList, WakesOnlyAfterTheUnlock) {
  List list;
  Waiter waiter;
  test_waiter_register(waiter, 0, list);
  test_list_lock(list);
  EXPECT_EQ(test_list_claim(list, XWAIT_OK), waiter);
  EXPECT_EQ(test_waiter_peek(waiter).wakes, 0);
  test_list_unlock(list);
  EXPECT_EQ(test_waiter_peek(waiter).wakes, 1);
}

TEST(WaitList, PassesOverALostNodeButCountsItUntilItsOwnerComes) {
  List list, other;
  Waiter select, next;
  test_waiter_register(select, 0, list);
  test_waiter_register(select, 1, other);
  test_waiter_register(next, 0, list);
  EXPECT_EQ(WakeOne(other), select);
  EXPECT_EQ(WakeOne(list, XWAIT_CLOSED), next);

  test_waiter_state state = test_waiter_peek(select);
  EXPECT_EQ(state.wakes, 1);
  EXPECT_EQ(state.node, 1);
  EXPECT_EQ(state.outcome, XWAIT_OK);
  EXPECT_TRUE(IsIdle(other));
  EXPECT_FALSE(IsIdle(list));
  test_waiter_unregister(select, 0, list);
  EXPECT_TRUE(IsIdle(list));
}

TEST(WaitList, KeepsItsOrderWhicheverNodeLeaves) {
  constexpr int kQueued = 3;
  for (int leaver = 0; leaver < kQueued; leaver++) {
    List list;
    Waiter waiters[kQueued + 1];
    for (int i = 0; i < kQueued; i++) test_waiter_register(waiters[i], 0, list);
    test_waiter_unregister(waiters[leaver], 0, list);
    test_waiter_register(waiters[kQueued], 0, list);
    for (int i = 0; i <= kQueued; i++) {
      if (i == leaver) continue;
      EXPECT_EQ(WakeOne(list), waiters[i]);
    }
    EXPECT_EQ(WakeOne(list), nullptr);
    EXPECT_TRUE(IsIdle(list));
  }
}

TEST(WaitList, AWaitEndsNoEarlierThanItsDeadlineAndLeavesNothingBehind) {
  List list;
  Flag flag;
  xdeadline deadline = xrtDeadlineAfter(2);
  EXPECT_EQ(Wait(list, deadline, flag), XWAIT_TIMEOUT);
  EXPECT_GE(xrtMonotonicNow(), deadline);
  EXPECT_TRUE(IsIdle(list));
  EXPECT_EQ(WakeOne(list), nullptr);
  test_flag_set(flag);
}

TEST(WaitList, ACancellationEndsAWaitAndBeatsTheDeadline) {
  List list;
  Flag flag;
  Thread thread =
      StartWaiting(list, [&] { EXPECT_EQ(Wait(list, XRT_DEADLINE_NEVER, flag), XWAIT_CANCELLED); });
  test_flag_set(flag);
  EXPECT_EQ(WakeOne(list), nullptr);
  thread.Join();
  EXPECT_EQ(Wait(list, XRT_DEADLINE_NEVER, flag), XWAIT_CANCELLED);
  EXPECT_EQ(Wait(list, 0, flag), XWAIT_CANCELLED);
  EXPECT_TRUE(IsIdle(list));
}

TEST(WaitList, AClaimBeatsACancellationAndADeadlineThatComeBeforeItsWake) {
  List list;
  Flag flag;
  for (bool claimed = false; !claimed;) {
    xdeadline deadline = xrtDeadlineAfter(20);
    std::atomic<xwaitresult> result = XWAIT_ERROR;
    Thread thread([&] { result = Wait(list, deadline, flag); });
    WaitUntil([&] { return test_list_registered(list) || result != XWAIT_ERROR; });
    test_list_lock(list);
    claimed = test_list_claim(list, XWAIT_OK);
    if (claimed) {
      Thread([&] { test_flag_set(flag); }).Join();
      WaitUntil([&] { return xrtMonotonicNow() > deadline + 5 * kMillisecond; });
      EXPECT_EQ(result, XWAIT_ERROR) << "it has returned before its wake";
    }
    test_list_unlock(list);
    thread.Join();
    EXPECT_EQ(result, claimed ? XWAIT_OK : XWAIT_TIMEOUT);
  }
}

// The sanitizers and Valgrind report it if either side touches the list too late.
TEST(WaitList, EitherSideMayFreeItOnArrival) {
  for (int round = 0; round < 200; round++) {
    bool waiter_frees = round % 2;
    test_list* list = test_list_create();
    Thread thread = StartWaiting(list, [&] {
      EXPECT_EQ(Wait(list), XWAIT_OK);
      if (waiter_frees) free(list);
    });
    WakeOne(list);
    if (!waiter_frees) free(list);
  }
}

TEST(WaitListDeathTest, WhichLocksAreHeldIsAsserted) {
  if (!test_has_assertions()) GTEST_SKIP();
  List list, other;
  Waiter waiter;
  test_waiter_register(waiter, 0, list);
  EXPECT_DEATH(test_list_claim(list, XWAIT_OK), "lock_is_held");
  test_list_lock(other);
  EXPECT_DEATH(WakeOne(list), "xrt_locks_held == 0");
  EXPECT_DEATH(Wait(list), "xrt_locks_held == 0");
  test_list_unlock(other);
}

}  // namespace
}  // namespace xrt_testing
