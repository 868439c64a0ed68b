// A soak in which threads and coroutines contend for the same locks, permits and topic. Some of
// their waits have deadlines or tokens, but the rest have none, so a lost wake-up hangs the round.

#include "xrt/verify/soak/round.h"
#include "xrt/verify/soak/soak.h"
#include "xrt/xrt.h"

namespace xrt_testing {
namespace {

constexpr size_t kMaxParties = 8, kCalls = 100, kPermits = 3;

using Party = Round::Party;

// Each lock guards a plain count, for ThreadSanitizer to watch.
struct Shared {
  xmutex mutex;
  xcond cond;
  xrwlock rwlock;
  xsemaphore semaphore;
  xtopic* topic;
  size_t under_mutex, under_rwlock;
  std::atomic<size_t> mutex_sections, write_sections, permits_in_use;
  Token token = Token();
};

xdeadline AnyDeadline(Party& self) {
  return self.Below(2) ? XRT_DEADLINE_NEVER : xrtMonotonicNow() + int64_t(self.Below(50)) * 1000;
}

xcancel* AnyToken(Party& self, Shared& shared) {
  return self.Below(4) ? nullptr : static_cast<xcancel*>(shared.token);
}

void Linger(Party& self) {
  if (self.Below(4) == 0) self.awaits() ? (void)xrtCoYield() : std::this_thread::yield();
}

void Increment(Party& self, size_t* count, std::atomic<size_t>* sections) {
  size_t before = *count;
  Linger(self);
  *count = before + 1;
  sections->fetch_add(1, std::memory_order_relaxed);
}

void UseMutex(Party& self, Shared& shared) {
  self.Begin("the mutex");
  if (xrtMutexLockUntil(&shared.mutex, AnyDeadline(self), AnyToken(self, shared)) != XWAIT_OK)
    return;
  if (self.Below(8) == 0) {
    self.Begin("the condition");
    EXPECT_NE(
        xrtCondWait(&shared.cond, &shared.mutex, xrtMonotonicNow() + 20000, AnyToken(self, shared)),
        XWAIT_ERROR);
  }
  Increment(self, &shared.under_mutex, &shared.mutex_sections);
  EXPECT_TRUE(xrtMutexUnlock(&shared.mutex));
  (self.Below(2) ? xrtCondSignal : xrtCondBroadcast)(&shared.cond);
}

void UseRwLock(Party& self, Shared& shared) {
  bool writes = self.Below(2);
  self.Begin(writes ? "a write lock" : "a read lock");
  auto lock = writes ? xrtRwLockWriteUntil : xrtRwLockReadUntil;
  if (lock(&shared.rwlock, AnyDeadline(self), AnyToken(self, shared)) != XWAIT_OK) return;
  writes ? Increment(self, &shared.under_rwlock, &shared.write_sections) : Linger(self);
  EXPECT_EQ(shared.under_rwlock, shared.write_sections.load(std::memory_order_relaxed));
  EXPECT_TRUE((writes ? xrtRwLockUnlockWrite : xrtRwLockUnlockRead)(&shared.rwlock));
}

void UseSemaphore(Party& self, Shared& shared) {
  size_t count = 1 + self.Below(kPermits);
  xdeadline deadline = AnyDeadline(self);
  xcancel* token = AnyToken(self, shared);
  xchannelcase cases[] = {xrtSemaphoreCaseAcquire(&shared.semaphore, count),
                          xrtChannelCaseDeadline(deadline), xrtChannelCaseCancel(token)};
  self.Begin("the semaphore");
  bool has_them =
      self.Below(2)
          ? xrtSemaphoreAcquire(&shared.semaphore, count, deadline, token) == XWAIT_OK
          : (self.awaits() ? xrtChannelSelectAwait : xrtChannelSelect)(cases, 3).Index == 0;
  if (!has_them) return;
  EXPECT_LE(shared.permits_in_use.fetch_add(count, std::memory_order_relaxed) + count, kPermits);
  Linger(self);
  shared.permits_in_use.fetch_sub(count, std::memory_order_relaxed);
  xrtSemaphoreRelease(&shared.semaphore, count);
}

// Whatever else is published meanwhile, its own value either comes or is counted as missed.
void UseTopic(Party& self, Shared& shared) {
  self.Begin("the topic");
  Channel channel(xrtTopicSubscribe(shared.topic, 1 + self.Below(6), xtopicpolicy(self.Below(2))));
  Linger(self);
  void *own = &self, *out = nullptr;
  EXPECT_TRUE(xrtTopicPublish(shared.topic, &own));
  while (out != own && xrtChannelTryRecv(channel, &out) == XCHANNEL_OK) {
  }
  EXPECT_TRUE(out == own || xrtTopicMissed(channel) > 0);
}

size_t PlayRound(uint64_t seed) {
  Shared shared = {};
  xrtSemaphoreRelease(&shared.semaphore, kPermits);
  shared.topic = xrtTopicCreate(sizeof(void*), false);
  xwaitgroup finished = {};
  Round round(seed);
  size_t parties = 2 + round.Below(kMaxParties - 1);
  xrtWaitGroupAdd(&finished, parties);
  for (size_t number = 0; number < parties; number++) {
    round.AddParty([&, number](Party& self) {
      constexpr void (*kUses[])(Party&, Shared&) = {UseMutex, UseRwLock, UseSemaphore, UseTopic};
      for (size_t call = 0; call < kCalls; call++) {
        kUses[self.Below(std::size(kUses))](self, shared);
        if (number == 0 && call == kCalls / 2) xrtCancelRequest(shared.token);
      }
      self.Begin("the wait group");
      EXPECT_TRUE(xrtWaitGroupDone(&finished) && xrtWaitGroupWait(&finished));
      EXPECT_EQ(shared.under_mutex, shared.mutex_sections) << "in round " << seed;
    });
  }
  round.Start();
  round.Finish();
  EXPECT_EQ(xrtSemaphoreAcquire(&shared.semaphore, kPermits, 0, nullptr), XWAIT_OK);
  xrtTopicDestroy(shared.topic);
  return parties * kCalls;
}

TEST(Locks, TheyExcludeAndLoseNoPermitAndNoWakeUp) { Soak(PlayRound); }

}  // namespace
}  // namespace xrt_testing
