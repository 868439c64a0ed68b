// The explorer's scenarios for the locks and counters of xrt/sync.

#include "xrt/verify/search.h"
#include "xrt/xrt.h"

namespace xrt_verify {
namespace {

constexpr xdeadline kNever = XRT_DEADLINE_NEVER;

// Something that is not ready, until `release` lets one wait through.
struct Gate {
  void* object;
  std::function<void()> release;
  std::function<xwaitresult(xdeadline, xcancel*)> wait;
  bool is_exclusive;  // Whoever gets through has to release it for the next.
};

const char* const kKinds[] = {"mutex", "read", "write", "semaphore", "wait group"};

Gate MakeGate(std::string_view kind) {
  if (kind == "mutex") {
    auto* mutex = NewZeroed<xmutex>();
    xrtMutexLock(mutex);
    return {mutex, [=] { xrtMutexUnlock(mutex); },
            [=](auto... limits) { return xrtMutexLockUntil(mutex, limits...); }, true};
  }
  if (kind == "read" || kind == "write") {
    auto* lock = NewZeroed<xrwlock>();
    auto wait = kind == "read" ? xrtRwLockReadUntil : xrtRwLockWriteUntil;
    xrtRwLockWrite(lock);
    return {lock, [=] { xrtRwLockUnlockWrite(lock); },
            [=](auto... limits) { return wait(lock, limits...); }, kind == "write"};
  }
  if (kind == "semaphore") {
    auto* semaphore = NewZeroed<xsemaphore>();
    return {semaphore, [=] { xrtSemaphoreRelease(semaphore, 2); },
            [=](auto... limits) { return xrtSemaphoreAcquire(semaphore, 2, limits...); }, true};
  }
  auto* group = NewZeroed<xwaitgroup>();
  xrtWaitGroupAdd(group, 1);
  return {group, [=] { xrtWaitGroupDone(group); },
          [=](auto... limits) { return xrtWaitGroupWaitUntil(group, limits...); }, false};
}

// Runs `wait` in one of the ways in which it may give up, with a party to cancel it if need be.
xwaitresult MayGiveUp(const std::function<xwaitresult(xdeadline, xcancel*)>& wait) {
  enum { kThreadLate, kThreadCancelled, kCoroutineLate, kGivenToken, kOwnToken };
  int how = Choose(5);
  bool is_late = how == kThreadLate || how == kCoroutineLate;
  xcancel* token = is_late ? nullptr : xrtCancelCreate();
  if (token) Start([=] { xrtCancelRequest(token); });
  xwaitresult result;
  auto call = [&] {
    result = wait(is_late ? kDeadline : kNever, how == kOwnToken ? nullptr : token);
  };
  how < kCoroutineLate ? call() : InCoroutine(how == kOwnToken ? token : nullptr, call);
  Require(result == XWAIT_OK || result == (is_late ? XWAIT_TIMEOUT : XWAIT_CANCELLED),
          "it gave up for the wrong reason");
  return result;
}

TEST_F(Explorer, AReleaseRacesADeadlineOrACancellation) {
  for (const char* kind : kKinds) {
    Exhaust(kind, 2, [kind] {
      Gate gate = MakeGate(kind);
      Note note;
      Start([&] {
        note.Write();
        gate.release();
      });
      bool is_through = MayGiveUp(gate.wait) == XWAIT_OK;
      if (is_through) note.Read();
      Join();
      Require((gate.wait(0, nullptr) == XWAIT_OK) == !(is_through && gate.is_exclusive),
              "a wait that gave up took something, or one that got through did not");
    });
  }
}

TEST_F(Explorer, AWaitEndsByItsDeadlineOrEitherTokenAlone) {
  for (const char* kind : kKinds) {
    Exhaust(kind, 2, [kind] { Require(MayGiveUp(MakeGate(kind).wait) != XWAIT_OK, "not held"); });
  }
}

TEST_F(Explorer, AWaiterThatGivesUpLetsTheNextProceed) {
  for (const char* kind : {"mutex", "write"}) {
    Exhaust(kind, 2, [kind] {
      Gate gate = MakeGate(kind);
      xcancel* token = xrtCancelCreate();
      for (xcancel* given : {token, static_cast<xcancel*>(nullptr)}) {
        Start([&, given] {
          if (gate.wait(kNever, given) == XWAIT_OK) gate.release();
        });
        AwaitQuiet();
      }
      Start([=] { xrtCancelRequest(token); });
      gate.release();
      if (gate.wait(0, nullptr) == XWAIT_OK) gate.release();
      Join();
    });
  }
  Exhaust("the next frees it", 2, [] {
    auto* semaphore = NewZeroed<xsemaphore>();
    xcancel* token = xrtCancelCreate();
    xrtSemaphoreRelease(semaphore, 1);
    for (size_t count : {2, 1}) {
      Start([=] {
        xcancel* given = count == 2 ? token : nullptr;
        if (xrtSemaphoreAcquire(semaphore, count, kNever, given) == XWAIT_OK)
          xrt_verify_free(semaphore);
      });
      AwaitQuiet();
    }
    xrtCancelRequest(token);
    Join();
  });
  Exhaust("a large demand", 2, [] {
    auto* semaphore = NewZeroed<xsemaphore>();
    xrtSemaphoreRelease(semaphore, 1);
    xchannelcase large = xrtSemaphoreCaseAcquire(semaphore, 2);
    Start(
        [=] { Require(xrtSemaphoreAcquire(semaphore, 1, kNever, nullptr) == XWAIT_OK, "failed"); });
    if (Choose(2)) {
      xrtChannelSelectUntil(&large, 1, kDeadline);
    } else {
      MayGiveUp([=](auto... limits) { return xrtSemaphoreAcquire(semaphore, 2, limits...); });
    }
    Join();
  });
}

TEST_F(Explorer, ALockOrACounterIsFreedOnArrival) {
  for (const char* kind : kKinds) {
    Exhaust(kind, 3, [kind] {
      Gate gate = MakeGate(kind);
      Start(gate.release);
      InEither(Choose(2), [&] {
        Require(gate.wait(kNever, nullptr) == XWAIT_OK, "failed");
        if (gate.is_exclusive) gate.release();
        xrt_verify_free(gate.object);
      });
      Join();
    });
  }
}

// Locks so many times. Whoever does so last of all frees the mutex.
void Visit(xmutex* mutex, const std::function<void()>& inside, int times, int* visits_left) {
  while (times--) {
    xrtMutexLock(mutex);
    inside();
    bool is_last = --*visits_left == 0;
    Require(xrtMutexUnlock(mutex), "the mutex was not held");
    if (is_last) xrt_verify_free(mutex);
  }
}

Scenario Contend(int parties, int times) {
  return [=] {
    auto* mutex = NewZeroed<xmutex>();
    Note note;
    int visits_left = parties * times, coroutines = Choose(2);
    for (int i = 0; i < parties; i++) {
      Start([&, i] {
        InEither(i < coroutines, [&] {
          Visit(
              mutex, [&] { note.Write(); }, times, &visits_left);
        });
      });
    }
    Join();
  };
}

TEST_F(Explorer, AMutexExcludesAndLeavesNobodyAsleep) {
  Exhaust("2 twice", 3, Contend(2, 2));
  Exhaust("3 once", 2, Contend(3, 1));
  AtRandom("4 thrice", 0, 5000, Contend(4, 3));
}

TEST_F(Explorer, AMutexIsHandedToAStarvingWaiterThatMayGiveUp) {
  Exhaust("starving", 2, [] {
    auto* mutex = NewZeroed<xmutex>();
    xcancel* token = xrtCancelCreate();
    Note note;
    bool cancels = Choose(2), has_had_it = false;
    xrtMutexLock(mutex);
    // It runs as a coroutine of this party, so that its losses need no choices.
    xcosched* sched = xrtCoSchedCreate();
    std::function<void()> wait = [&] {
      has_had_it = xrtMutexLockUntil(mutex, kNever, token) == XWAIT_OK;
      if (has_had_it) note.Write(), xrtMutexUnlock(mutex);
    };
    auto call = [](void* body) -> void* {
      return (*static_cast<std::function<void()>*>(body))(), nullptr;
    };
    Quietly([&] {
      xrtCoGo(sched, call, &wait, nullptr);
      for (int losses = 0; xrtCoSchedStep(sched), losses < 16; losses++) {
        xrtMutexUnlock(mutex);
        xrtMutexLock(mutex);
      }
    });
    if (cancels) Start([=] { xrtCancelRequest(token); });
    Start([&] {
      note.Write();
      xrtMutexUnlock(mutex);
      xrtMutexLock(mutex);
      Require(cancels || has_had_it, "a newcomer went ahead of a starving waiter");
      note.Write();
    });
    xrtCoSchedRun(sched);
    Join();
  });
}

TEST_F(Explorer, ReadersAndWritersExcludeEachOther) {
  Exhaust("two readers, one writer", 2, [] {
    auto* lock = NewZeroed<xrwlock>();
    Note note;
    for (int i = 0; i < 2; i++) {
      Start([&] {
        xrtRwLockRead(lock);
        note.Read();
        xrtRwLockUnlockRead(lock);
      });
    }
    xrtRwLockWrite(lock);
    note.Write();
    xrtRwLockUnlockWrite(lock);
    Join();
  });
}

TEST_F(Explorer, ASignalIsNotMissedAndItsConditionIsFreedOnArrival) {
  Exhaust("signal", 3, [] {
    auto* mutex = NewZeroed<xmutex>();
    auto* cond = NewZeroed<xcond>();
    auto signal = Choose(2) ? xrtCondSignal : xrtCondBroadcast;
    InEither(Choose(2), [&] {
      xrtMutexLock(mutex);
      Start([=] {
        xrtMutexLock(mutex);
        xrtMutexUnlock(mutex);
        signal(cond);
      });
      Require(xrtCondWait(cond, mutex, kNever, nullptr) == XWAIT_OK && xrtMutexUnlock(mutex),
              "failed");
      xrt_verify_free(cond);
      xrt_verify_free(mutex);
    });
    Join();
  });
}

TEST_F(Explorer, ASignalIsNotSpentOnAWaitThatGivesUp) {
  Exhaust("give up", 1, [] {
    auto* mutex = NewZeroed<xmutex>();
    auto* cond = NewZeroed<xcond>();
    xwaitresult first = MayGiveUp([&](auto... limits) {
      xrtMutexLock(mutex);
      Start([=] {
        xrtMutexLock(mutex);
        Start([=] {
          xrtMutexLock(mutex);
          xrtCondSignal(cond);
          xrtMutexUnlock(mutex);
        });
        Require(xrtCondWait(cond, mutex, kNever, nullptr) == XWAIT_OK, "failed");
        xrtMutexUnlock(mutex);
      });
      xwaitresult result = xrtCondWait(cond, mutex, limits...);
      Require(xrtMutexUnlock(mutex), "it returned without the mutex");
      return result;
    });
    if (first == XWAIT_OK) xrtCondSignal(cond);
    Join();
  });
}

}  // namespace
}  // namespace xrt_verify
