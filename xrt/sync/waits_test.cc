// The rules that every wait of xrt/sync/sync.h follows.

#include "xrt/cosched/sim.h"
#include "xrt/testing/coroutine.h"
#include "xrt/testing/dump.h"
#include "xrt/testing/sync.h"

namespace xrt_testing {
namespace {

// Room for any of the types.
union Object {
  xsemaphore semaphore;  // The largest comes first, so that {} is all zeroes.
  xmutex mutex;
  xrwlock rwlock;
  xcond cond;
  xwaitgroup group;
};

// One way to wait. After `hold` it is not ready, and `release` lets one wait through.
struct Way {
  const char* name;
  std::string in_dump;
  bool (*hold)(Object*);
  bool (*release)(Object*);
  xwaitresult (*until)(Object*, xdeadline, xcancel*);
  bool (*plain)(Object*);  // Or null.
};

void PrintTo(const Way& way, std::ostream* out) { *out << way.name; }

// `call`, for an Object.
template <typename T, typename Result, typename... Rest>
T* FirstArgument(Result (*)(T*, Rest...));
template <auto call, typename... Rest>
auto On(Object* object, Rest... rest) {
  return call(reinterpret_cast<decltype(FirstArgument(call))>(object), rest...);
}

bool Nothing(Object* /*object*/) { return true; }

xwaitresult WaitOnCond(Object* object, xdeadline deadline, xcancel* token) {
  xmutex mutex = {};
  xrtMutexLock(&mutex);
  xwaitresult result = On<xrtCondWait>(object, &mutex, deadline, token);
  EXPECT_TRUE(xrtMutexUnlock(&mutex)) << "it returned without the mutex";
  return result;
}

const Way kWays[] = {
    {"Mutex", "lock mutex " + kAddressStart, On<xrtMutexLock>, On<xrtMutexUnlock>,
     On<xrtMutexLockUntil>, On<xrtMutexLock>},
    {"Read", "(held by a writer)", On<xrtRwLockWrite>, On<xrtRwLockUnlockWrite>,
     On<xrtRwLockReadUntil>, On<xrtRwLockRead>},
    {"Write", "(held by 1 reader)", On<xrtRwLockRead>, On<xrtRwLockUnlockRead>,
     On<xrtRwLockWriteUntil>, On<xrtRwLockWrite>},
    {"Cond", "wait on condition " + kAddressStart, Nothing, On<xrtCondSignal>, WaitOnCond, nullptr},
    {"Semaphore", "acquire 2 of semaphore " + kAddressStart, Nothing,
     [](Object* object) { return On<xrtSemaphoreRelease>(object, 2); },
     [](Object* object, xdeadline deadline, xcancel* token) {
       return On<xrtSemaphoreAcquire>(object, 2, deadline, token);
     },
     nullptr},
    {"WaitGroup", "(1 left)", [](Object* object) { return On<xrtWaitGroupAdd>(object, 1); },
     On<xrtWaitGroupDone>, On<xrtWaitGroupWaitUntil>, On<xrtWaitGroupWait>},
};

class Waits : public testing::TestWithParam<Way> {
 protected:
  Waits() { EXPECT_TRUE(GetParam().hold(object_.get())); }
  ~Waits() override { EXPECT_EQ(waiters(), 0U); }

  xwaitresult Wait(xdeadline deadline = kNever, xcancel* token = nullptr) {
    return GetParam().until(object_.get(), deadline, token);
  }
  void Release() { EXPECT_TRUE(GetParam().release(object_.get())); }
  size_t waiters() { return xrt_testing_sync_waiters(object_.get()); }

  // Runs `body` on a thread, and then afresh in a coroutine.
  void InBoth(const std::function<void(Context&)>& body) {
    Context thread;
    CoroutineContext coroutine;
    for (Context* context : {&thread, static_cast<Context*>(&coroutine)}) {
      SCOPED_TRACE(context == &thread ? "on a thread" : "in a coroutine");
      body(*context);
      EXPECT_EQ(waiters(), 0U);
      object_ = std::make_unique<Object>();
      GetParam().hold(object_.get());
    }
  }

  std::unique_ptr<Object> object_ = std::make_unique<Object>();
  Token token_;
};

INSTANTIATE_TEST_SUITE_P(, Waits, testing::ValuesIn(kWays), ByName());

TEST_P(Waits, AnotherThreadEndsItAndNeitherAllocates) {
  InBoth([&](Context& context) {
    Thread releaser([&] {
      AwaitWaiters(object_.get(), 1);
      Allocations allocations;
      Release();
      EXPECT_EQ(allocations.count(), 0U);
    });
    context.Run([&] {
      Allocations allocations;
      EXPECT_EQ(Wait(xrtDeadlineAfter(kHour), token_), XWAIT_OK);
      EXPECT_EQ(allocations.count(), 0U);
    });
  });
}

TEST_P(Waits, ItMayBeFreedOnArrival) {
  InBoth([&](Context& context) {
    Thread releaser([object = object_.get(), release = GetParam().release] {
      AwaitWaiters(object, 1);
      release(object);
    });
    context.Run([&] {
      EXPECT_EQ(Wait(), XWAIT_OK);
      object_ = std::make_unique<Object>();
    });
  });
}

TEST_P(Waits, ItTimesOutAndNeverEarly) {
  InBoth([&](Context& context) {
    context.Run([&] {
      xdeadline deadline = xrtDeadlineAfter(2);
      EXPECT_EQ(Wait(deadline, token_), XWAIT_TIMEOUT);
      EXPECT_GE(xrtMonotonicNow(), deadline);
      EXPECT_EQ(xrtGetError(), nullptr);
    });
  });
}

TEST_P(Waits, TheGivenTokenEndsItAndBeatsTheDeadline) {
  InBoth([&](Context& context) {
    Token parent, token(xrtCancelChild(parent));
    Thread canceller([&] {
      AwaitWaiters(object_.get(), 1);
      xrtCancelRequest(parent);
    });
    context.Run([&] {
      EXPECT_EQ(Wait(XRT_WAIT_FOREVER, token), XWAIT_CANCELLED);
      EXPECT_EQ(Wait(kNever, token), XWAIT_CANCELLED);
      EXPECT_EQ(Wait(0, token), XWAIT_CANCELLED);
      EXPECT_FALSE(xrtCoStopping());
    });
  });
}

TEST_P(Waits, BeingReadyBeatsTheTokenAndTheDeadline) {
  if (GetParam().until == WaitOnCond) GTEST_SKIP() << "a condition keeps no signal";
  xrtCancelRequest(token_);
  InBoth([&](Context& context) {
    Release();
    context.Run([&] { EXPECT_EQ(Wait(0, token_), XWAIT_OK); });
  });
}

TEST_P(Waits, ANullOrMisalignedObjectIsRefused) {
  auto* misaligned = reinterpret_cast<Object*>(reinterpret_cast<char*>(object_.get()) + 1);
  InBoth([&](Context& context) {
    context.Run([&] {
      for (Object* bad : {static_cast<Object*>(nullptr), misaligned}) {
        EXPECT_FAILS(GetParam().until(bad, 0, nullptr), XWAIT_ERROR, XERR_ARGUMENT);
        EXPECT_FAILS(GetParam().release(bad), false, XERR_ARGUMENT);
        if (GetParam().plain) {
          EXPECT_FAILS(GetParam().plain(bad), false, XERR_ARGUMENT);
          EXPECT_FAILS(GetParam().hold(bad), false, XERR_ARGUMENT);
        }
      }
    });
  });
}

TEST_P(Waits, ItSuspendsOnlyItsCoroutineAndADumpShowsIt) {
  Scheduler sched;
  sched.Spawn([&] { EXPECT_EQ(Wait(), XWAIT_OK); });
  sched.Spawn([&] {
    std::string dump = Dump(sched);
    EXPECT_PRED2(Contains, dump, GetParam().in_dump);
    EXPECT_PRED2(Contains, dump, Address(object_.get()));
    Release();
  });
  sched.Run();
}

TEST_P(Waits, ATryAndAReleaseNeverSuspend) {
  Scheduler sched;
  bool neighbour_has_run = false;
  sched.Spawn([&] {
    for (xdeadline past : {xdeadline{0}, xdeadline{-5}, xrtMonotonicNow()}) {
      EXPECT_EQ(Wait(past), XWAIT_TIMEOUT);
    }
    Release();
    EXPECT_FALSE(neighbour_has_run);
  });
  sched.Spawn([&] { neighbour_has_run = true; });
  sched.Run();
}

TEST_P(Waits, ACoroutineAnswersToItsOwnTokenAsWellAsTheGivenOne) {
  Scheduler sched;
  xcoro* waiter = sched.Spawn([&] {
    EXPECT_EQ(Wait(kNever, token_), XWAIT_CANCELLED);
    EXPECT_EQ(Wait(), XWAIT_CANCELLED);
  });
  sched.Settle();
  xrtCoCancel(waiter);
  sched.Run();
  EXPECT_FALSE(xrtCancelRequested(token_));
}

TEST_P(Waits, AShieldHidesOnlyTheCoroutinesOwnToken) {
  Scheduler sched;
  xcoro* waiter = sched.Spawn([&] {
    xrtCoShield(true);
    EXPECT_EQ(Wait(kNever, token_), XWAIT_CANCELLED);
    EXPECT_EQ(Wait(kNever, Token(xrtCoCancelToken(xrtCoCurrent()))), XWAIT_CANCELLED);
    EXPECT_TRUE(xrtCoShield(false));
  });
  sched.Settle();
  xrtCoCancel(waiter);
  sched.Settle();
  EXPECT_EQ(waiters(), 1U);
  xrtCancelRequest(token_);
  sched.Run();
}

TEST_P(Waits, ACancellationStandsAlthoughAReleaseFollowsBeforeItRuns) {
  Scheduler sched;
  sched.Spawn([&] { EXPECT_EQ(Wait(kNever, token_), XWAIT_CANCELLED); });
  sched.Settle();
  xrtCancelRequest(token_);
  Release();
  sched.Run();
}

TEST_P(Waits, AGivenTokenThatWasNotCancelledInTimeEndsNoLaterWait) {
  Scheduler sched;
  xcoro* waiter = sched.Spawn([&] {
    EXPECT_EQ(Wait(kNever, token_), XWAIT_OK);
    EXPECT_EQ(xrtCoPark(), XWAIT_OK);
  });
  sched.Settle();
  Release();
  sched.Settle();
  xrtCancelRequest(token_);
  sched.Settle();
  xrtCoWake(waiter);
  sched.Run();
}

TEST_P(Waits, TheFormThatReturnsBoolIgnoresCancellation) {
  if (!GetParam().plain) GTEST_SKIP() << "it has no such form";
  for (bool cancels_first : {true, false}) {
    Scheduler sched;
    xcoro* waiter = sched.Spawn([&] {
      EXPECT_TRUE(GetParam().plain(object_.get()));
      EXPECT_EQ(xrtCoPark(), XWAIT_CANCELLED);
    });
    if (!cancels_first) sched.Settle();
    xrtCoCancel(waiter);
    sched.Settle();
    EXPECT_EQ(waiters(), 1U);
    Release();
    sched.Run();
    *object_ = {};
    GetParam().hold(object_.get());
  }
}

TEST_P(Waits, InACallbackItBlocksTheThreadAndNeverYields) {
  Scheduler sched;
  bool neighbour_has_run = false;
  std::function<void()> callback = [&] {
    EXPECT_EQ(Wait(xrtDeadlineAfter(1)), XWAIT_TIMEOUT);
    EXPECT_FALSE(neighbour_has_run);
  };
  auto call = [](void* function) { (*static_cast<std::function<void()>*>(function))(); };
  sched.Spawn([&] {
    xcancelwatch* watch = xrtCancelWatch(token_, call, &callback);
    xrtCancelRequest(token_);
    xrtCancelUnwatch(watch);
    xrtCancelUnwatch(xrtCancelWatch(token_, call, &callback));  // This one runs at once.
    EXPECT_EQ(Wait(), XWAIT_OK);
  });
  sched.Spawn([&] {
    neighbour_has_run = true;
    Release();
  });
  sched.Run();
}

TEST_P(Waits, ACallbackThatAwaitsLeavesOtherCoroutinesFreeToSuspend) {
  Scheduler sched;
  xrtCancelRequest(token_);
  xcoro* parked = sched.Spawn([&] {
    xrtCancelUnwatch(xrtCancelWatch(
        token_, [](void*) { EXPECT_EQ(xrtCoPark(), XWAIT_OK); }, nullptr));
  });
  sched.Spawn([&] { EXPECT_EQ(Wait(), XWAIT_OK); });
  sched.Settle();
  Release();
  xrtCoWake(parked);
  sched.Run();
}

TEST_P(Waits, InASimulationItFollowsTheVirtualClockAndADeadlockIsReported) {
  Scheduler sched(xrtCoSchedCreateSim(1));
  sched.Spawn([&] {
    xdeadline deadline = xrtDeadlineAfter(kHour);
    EXPECT_EQ(Wait(deadline), XWAIT_TIMEOUT);
    EXPECT_EQ(xrtMonotonicNow(), deadline);
    EXPECT_EQ(Wait(), XWAIT_OK);
  });
  EXPECT_FAILS(xrtCoSchedRun(sched), false, XERR_STATE);
  Release();
  sched.Run();
}

}  // namespace
}  // namespace xrt_testing
