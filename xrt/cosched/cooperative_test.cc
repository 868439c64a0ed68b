// Cooperative schedulers, and tokens with a deadline in a simulation.

#include <unistd.h>

#include "xrt/testing/channel.h"
#include "xrt/testing/coroutine.h"
#include "xrt/testing/dump.h"
#include "xrt/testing/select_cases.h"
#include "xrt/testing/value_cases.h"
#include "xrt/xrt.h"

namespace xrt_testing {
namespace {

static_assert(XRT_FEATURE_COROUTINE_COOPERATIVE);

constexpr xdeadline kNever = XRT_DEADLINE_NEVER;

class Cooperative : public Scheduler {
 public:
  explicit Cooperative(xcosched* sched = xrtCoSchedCreate()) : Scheduler(sched) {
    EXPECT_TRUE(xrtCoSchedSetCooperative(sched, true));
  }
};

// A thread's calls in a coroutine that is cancelled, to which they must pay no heed.
class CooperativeContext : public TokenContext {
 public:
  void Run(const std::function<void()>& body) override {
    Cooperative sched;
    xrtCoCancel(sched.Spawn([&] { TokenContext::Run(body); }));
    sched.Run();
  }
};

constexpr auto kToken = TokenContext::Current;
const ChannelSpelling kPointers = {
    "Pointers", Make<CooperativeContext>,
    Spell<xrtChannelSendCancel, xrtChannelSendForCancel, xrtChannelSendUntilCancel, kToken>,
    Spell<xrtChannelRecvCancel, xrtChannelRecvForCancel, xrtChannelRecvUntilCancel, kToken>};
const SelectSpelling kSelect = {
    "Select", Make<CooperativeContext>,
    Spell<xrtChannelSelectCancel, xrtChannelSelectForCancel, xrtChannelSelectUntilCancel, kToken>};

template <auto call, typename... Arguments>
xwaitresult WithToken(Arguments... arguments) {
  return call(arguments..., kToken());
}

const ValueSpelling kValues = {"Values",
                               Make<CooperativeContext>,
                               WithToken<xrtChannelSendValue>,
                               WithToken<xrtChannelRecvValue>,
                               WithToken<xrtChannelSendMany>,
                               WithToken<xrtChannelRecvMany>};

INSTANTIATE_TEST_SUITE_P(Cooperative, ChannelCases, testing::Values(kPointers), ByName());
INSTANTIATE_TEST_SUITE_P(Cooperative, ChannelCancelCases, testing::Values(kPointers), ByName());
INSTANTIATE_TEST_SUITE_P(Cooperative, SelectCases, testing::Values(kSelect), ByName());
INSTANTIATE_TEST_SUITE_P(Cooperative, FairSelectCases, testing::Values(kSelect), ByName());
INSTANTIATE_TEST_SUITE_P(Cooperative, SelectCancelCases, testing::Values(kSelect), ByName());
INSTANTIATE_TEST_SUITE_P(Cooperative, ValueCases, testing::Values(kValues), ByName());

// Things to wait for, which are all ready once Fill() has been called, until one has been used.
struct Things {
  Channel channel = Channel(8);
  std::unique_ptr<xevent, bool (*)(xevent*)> event = {xrtEventCreate(true, false), xrtEventDestroy};
  void* item = nullptr;
  size_t done = 0;
  xchannelcase receive = xrtChannelCaseRecv(channel, &item);
  xmutex mutex = {};
  xrwlock rwlock = {};
  xsemaphore semaphore = {};
  xwaitgroup none = {};

  void Fill() {
    xrtChannelTrySend(channel, nullptr);
    xrtEventSet(event.get());
    xrtSemaphoreRelease(&semaphore, 1);
  }
};

using Call = xwaitresult (*)(Things&, xdeadline);

const Call kBlockingCalls[] = {
    [](Things& t, xdeadline end) { return xrtChannelRecvUntil(t.channel, &t.item, end); },
    [](Things& t, xdeadline end) { return xrtChannelRecvValue(t.channel, &t.item, end, nullptr); },
    [](Things& t, xdeadline end) {
      return xrtChannelRecvMany(t.channel, &t.item, 1, &t.done, end, nullptr);
    },
    [](Things& t, xdeadline end) { return xrtChannelSelectUntil(&t.receive, 1, end).Wait; },
    [](Things& t, xdeadline end) {
      return xrtChannelSelectPriority(&t.receive, 1, end, nullptr).Wait;
    },
    [](Things& t, xdeadline end) { return xrtEventWaitUntil(t.event.get(), end); },
};

const Call kSuspendingCalls[] = {
    [](Things& t, xdeadline end) { return xrtChannelRecvAwaitUntil(t.channel, &t.item, end); },
    [](Things& t, xdeadline end) { return xrtChannelRecvValueAwait(t.channel, &t.item, end); },
    [](Things& t, xdeadline end) {
      return xrtChannelRecvManyAwait(t.channel, &t.item, 1, &t.done, end);
    },
    [](Things& t, xdeadline end) { return xrtChannelSelectAwaitUntil(&t.receive, 1, end).Wait; },
    [](Things& t, xdeadline end) { return xrtChannelSelectPriorityAwait(&t.receive, 1, end).Wait; },
    [](Things& t, xdeadline end) { return xrtSemaphoreAcquire(&t.semaphore, 1, end, nullptr); },
    [](Things& t, xdeadline end) { return xrtWaitGroupWaitUntil(&t.none, end, nullptr); },
    [](Things& t, xdeadline end) {
      bool has_it = end == kNever ? xrtMutexLock(&t.mutex)
                                  : xrtMutexLockUntil(&t.mutex, end, nullptr) == XWAIT_OK;
      return has_it && xrtMutexUnlock(&t.mutex) ? XWAIT_OK : XWAIT_ERROR;
    },
    [](Things& t, xdeadline end) { return xrtRwLockReadUntil(&t.rwlock, end, nullptr); },
    [](Things& /*t*/, xdeadline end) { return xrtCoWake(xrtCoCurrent()), xrtCoParkUntil(end); },
    [](Things& /*t*/, xdeadline end) {  // One with no time left would always yield.
      bool is_try = end <= xrtMonotonicNow();
      return is_try || xrtCoSleepUntil(end) == XWAIT_CANCELLED ? XWAIT_OK : XWAIT_ERROR;
    },
#ifndef _WIN32
    [](Things& /*t*/, xdeadline end) { return xrtCoFdWaitWritable(STDERR_FILENO, end); },
#endif
};

TEST(Cooperative, ABlockingCallSuspendsOnlyItsCoroutineAndIgnoresThatOnesToken) {
  for (Call call : kBlockingCalls) {
    Cooperative sched;
    Things things;
    xcoro* waiter = sched.Spawn([&] {
      EXPECT_EQ(call(things, xrtDeadlineAfter(1)), XWAIT_TIMEOUT);
      sched.Spawn([&] {
        xrtCoCancel(waiter);
        xrtCoYield();
        things.Fill();
      });
      EXPECT_EQ(call(things, kNever), XWAIT_OK);
      EXPECT_EQ(xrtCoSleep(kHour), XWAIT_CANCELLED);
    });
    sched.Run();
  }
}

// Makes the call while it is ready, in a coroutine that is cancelled. Returns how many it had made
// before its neighbour ran, or 0 if that never did.
int CallsBeforeYield(Scheduler& sched, Call call, xdeadline deadline, bool in_callback = false) {
  Things things;
  bool has_neighbour_run = false;
  int calls = 0;
  std::function<void()> flood = [&] {
    for (; !has_neighbour_run && calls < 1000; calls++) {
      things.Fill();
      ASSERT_EQ(call(things, deadline), XWAIT_OK);
    }
    if (!has_neighbour_run) calls = 0;
  };
  xrtCoCancel(sched.Spawn([&] {
    auto run = [](void* body) { (*static_cast<std::function<void()>*>(body))(); };
    if (!in_callback) return flood();
    xrtCancelUnwatch(xrtCancelWatch(Token(xrtCoCancelToken(xrtCoCurrent())), run, &flood));
  }));
  sched.Spawn([&] { has_neighbour_run = true; });
  sched.Run();
  return calls;
}

TEST(Cooperative, AFloodOfReadyCallsYieldsUnlessTheyAreTriesOrInACallback) {
  std::vector<Call> calls(std::begin(kBlockingCalls), std::end(kBlockingCalls));
  calls.insert(calls.end(), std::begin(kSuspendingCalls), std::end(kSuspendingCalls));
  for (const Call& call : calls) {
    SCOPED_TRACE(&call - calls.data());
    Cooperative sched;
    EXPECT_EQ(CallsBeforeYield(sched, call, kNever), 257);
    EXPECT_EQ(CallsBeforeYield(sched, call, xrtDeadlineAfter(kHour)), 257);
    EXPECT_EQ(CallsBeforeYield(sched, call, 0), 0);
    EXPECT_EQ(CallsBeforeYield(sched, call, xrtMonotonicNow()), 0);
    EXPECT_EQ(CallsBeforeYield(sched, call, kNever, true), 0);
    EXPECT_TRUE(xrtCoSchedSetCooperative(sched, false));
    EXPECT_EQ(CallsBeforeYield(sched, call, kNever), 0);
  }
}

TEST(Cooperative, AFloodStarvesNoTimer) {
  Cooperative sched;
  Things things;
  bool has_slept = false;
  sched.Spawn([&] { has_slept = xrtCoSleep(2) == XWAIT_OK; });
  sched.Spawn([&] {
    while (!has_slept) {
      xrtChannelSend(things.channel, nullptr);
      xrtChannelRecv(things.channel, &things.item);
    }
  });
  sched.Run();
  EXPECT_TRUE(has_slept);
}

TEST(Cooperative, IsOffUnlessSetAndLeavesPostsAndCallbacksToBlock) {
  Scheduler sched;
  Channel empty;
  bool has_neighbour_run = false;
  std::function<void()> suspends = [&] {
    has_neighbour_run = false;
    sched.Spawn([&] { has_neighbour_run = true; });
    void* item;
    EXPECT_EQ(xrtChannelRecvFor(empty, &item, 20), XWAIT_TIMEOUT);
  };
  sched.Spawn([&] {
    suspends();
    EXPECT_FALSE(has_neighbour_run);
    EXPECT_TRUE(xrtCoSchedSetCooperative(sched, true));
    Token token;
    xcancelwatch* watch = xrtCancelWatch(
        token, [](void* body) { (*static_cast<std::function<void()>*>(body))(); }, &suspends);
    xrtCancelRequest(token);
    xrtCancelUnwatch(watch);
    EXPECT_FALSE(has_neighbour_run);
    sched.Post([&] {
      suspends();
      EXPECT_FALSE(has_neighbour_run);
    });
  });
  sched.Run();
  Thread([&] { EXPECT_FAILS(xrtCoSchedSetCooperative(sched, true), false, XERR_STATE); }).Join();
  EXPECT_FAILS(xrtCoSchedSetCooperative(nullptr, true), false, XERR_ARGUMENT);
}

#ifndef _WIN32
TEST(Cooperative, AnySelectMayHaveADescriptorAndADumpShowsIt) {
  Cooperative sched;
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  sched.Spawn([&] {
    xchannelcase readable = xrtChannelCaseReadable(ends[0]);
    EXPECT_EQ(xrtChannelSelect(&readable, 1).Wait, XWAIT_OK);
  });
  sched.Settle();
  EXPECT_EQ(Dump(sched), "1 coroutine\n#1: descriptor " + std::to_string(ends[0]) +
                             " readable; no deadline; shielded\n");
  close(ends[1]);
  sched.Run();
  close(ends[0]);
}
#endif

TEST(Simulation, ATokensDeadlineFollowsTheVirtualClock) {
  for (bool is_cooperative : {false, true}) {
    Scheduler sched(xrtCoSchedCreateSim(1));
    xrtCoSchedSetCooperative(sched, is_cooperative);
    sched.Spawn([] {
      xdeadline deadline = xrtDeadlineAfter(kHour);
      Token token(xrtCancelChildUntil(nullptr, deadline));
      Token later(xrtCancelChildUntil(nullptr, deadline + kMillisecond));
      EXPECT_EQ(xrtCoSleepUntil(deadline - 1), XWAIT_OK);
      EXPECT_FALSE(xrtCancelRequested(token));
      void* item;
      EXPECT_EQ(xrtChannelRecvCancel(Channel(), &item, token), XWAIT_CANCELLED);
      EXPECT_EQ(xrtMonotonicNow(), deadline);
      EXPECT_EQ(xrtCancelCause(token), XRT_CAUSE_DEADLINE);
      EXPECT_FALSE(xrtCancelRequested(later));
      while (!xrtCancelRequested(later)) xrtCoYield();
      EXPECT_TRUE(xrtCancelRequested(Token(xrtCancelChildUntil(nullptr, deadline))));
    });
    sched.Run();
  }
}

TEST(Simulation, AReleasedTokenHasNoTimerAndAnotherMayOutliveTheScheduler) {
  xcancel* survivor = nullptr;
  {
    Scheduler sched(xrtCoSchedCreateSim(1));
    sched.Spawn([&] {
      xdeadline start = xrtMonotonicNow();
      xrtCancelDestroy(xrtCancelChildUntil(nullptr, xrtDeadlineAfter(kHour)));
      EXPECT_EQ(xrtCoPark(), XWAIT_CANCELLED);
      EXPECT_EQ(xrtMonotonicNow(), start);
      survivor = xrtCancelChildUntil(nullptr, xrtDeadlineAfter(kHour));
    });
    EXPECT_FAILS(xrtCoSchedRun(sched), false, XERR_STATE);
    xrtCoSchedClose(sched);
    sched.Run();
  }
  EXPECT_FALSE(xrtCancelRequested(Token(survivor)));
}

}  // namespace
}  // namespace xrt_testing
