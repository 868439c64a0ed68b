// The explorer's scenarios for the lock, events, tokens and the scheduler.

#include <unistd.h>

#include "xrt/verify/explorer/shim.h"
#include "xrt/verify/search.h"
#include "xrt/xrt.h"

namespace xrt_verify {
namespace {

// Setting an event that nobody waits for is one atomic load and one plain write, under its lock.
Scenario ContendForALock(int contenders, int times) {
  return [=] {
    xevent* event = xrtEventCreate(true, true);
    for (int i = 0; i < contenders; i++) {
      Start([=] {
        for (int time = 0; time < times; time++) xrtEventSet(event);
      });
    }
    Join();
  };
}

// The explorer lets a sleep on a lock run out only after the race that lock.c describes.
TEST_F(Explorer, NoContenderForALockSleepsForEver) {
  Exhaust("2 twice", 4, ContendForALock(2, 2));
  Exhaust("3 once", 3, ContendForALock(3, 1));
  Exhaust("4 once", 2, ContendForALock(4, 1));
  AtRandom("4 thrice", 0, 10000, ContendForALock(4, 3));
}

TEST(LockTimeLimit, IsNeeded) {
  Scenario without_limit = [] {
    RemoveTheLocksTimeLimit();
    ContendForALock(2, 1)();
  };
  Report report = Explore(without_limit, 2);
  EXPECT_EQ(report.failure, "deadlock or lost wake-up: a party sleeps for ever");
}

TEST_F(Explorer, SettingTheAllocatorAgainstTheFirstAllocations) {
  Exhaust("allocator", 2, [] {
    xrt_verify_reset_allocator(false);
    Start([] {
      xallocator allocator = {
          nullptr, [](void*, size_t size) { return xrt_verify_realloc(nullptr, size); },
          [](void*, void* block, size_t size) { return xrt_verify_realloc(block, size); },
          [](void*, void* block) { xrt_verify_free(block); }};
      xrtSetAllocator(&allocator);
    });
    for (int i = 0; i < 2; i++) {
      Start([] { xrtCancelDestroy(xrtCancelCreate()); });
    }
    Join();
    RequireNoLeak();
  });
}

TEST_F(Explorer, AnEventReleasesAllItsWaitersOrElseTheOldest) {
  Exhaust("two waiters", 2, [] {
    bool manual_reset = Choose(2), is_released[2] = {};
    xevent* event = xrtEventCreate(manual_reset, false);
    for (bool& flag : is_released) {
      Start([&, own = &flag] { *own = xrtEventWait(event) == XWAIT_OK; });
      AwaitQuiet();
    }
    xrtEventSet(event);
    AwaitQuiet();
    Require(is_released[0] && is_released[1] == manual_reset, "a set released the wrong waiters");
    xrtEventSet(event);
    Join();
  });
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

// Posts come while the scheduler's thread gets its descriptor, sleeps on that, or runs it.
TEST_F(Explorer, MailReachesASchedulerInsideAnotherLoop) {
  for (int posts : {1, 2}) {
    Exhaust("embedded " + std::to_string(posts), 5 - posts, [posts] {
      xcosched* sched = xrtCoSchedCreate();
      int left = posts;
      for (int i = 0; i < posts; i++) {
        Start([&] {
          xrtCoSchedPost(
              sched, [](xcosched*, void* count) { --*static_cast<int*>(count); }, &left);
        });
      }
      xrtCoSchedFd(sched);
      bool asks_again = Choose(2);
      while (left) {
        AwaitReadable();
        asks_again ? xrtCoSchedFd(sched) : xrtCoSchedStep(sched);
        asks_again = false;
      }
      Require(xrtCoSchedDestroy(sched), "the scheduler could not be freed");
      Join();
      RequireNoLeak();
    });
  }
}

TEST_F(Explorer, ACancelReachesASchedulerThatWaitsForADescriptor) {
  int silent[2];
  ASSERT_EQ(pipe(silent), 0);
  Exhaust("descriptor", 2, [&] {
    xcancel* token = xrtCancelCreate();
    Start([=] { xrtCancelRequest(token); });
    InCoroutine(token, [&] {
      Require(xrtCoFdWaitReadable(silent[0], XRT_DEADLINE_NEVER) == XWAIT_CANCELLED,
              "not cancelled");
    });
  });
  close(silent[0]);
  close(silent[1]);
}

TEST_F(Explorer, ARecordIsNotReusedWithACancelledToken) {
  Exhaust("reuse", 2, [] {
    xcosched* sched = xrtCoSchedCreate();
    auto give_token_away = [](void*) -> void* {
      Start([token = xrtCoCancelToken(xrtCoCurrent())] {
        xrtCancelRequest(token);
        xrtCancelDestroy(token);
      });
      return nullptr;
    };
    auto look = [](void*) -> void* {
      Require(xrtCoYield() == XWAIT_OK, "a new coroutine was cancelled");
      return nullptr;
    };
    for (xcoroproc proc : {+give_token_away, +look}) {
      Require(xrtCoGo(sched, proc, nullptr, nullptr) && xrtCoSchedRun(sched), "a call failed");
    }
    xrtCoSchedDestroy(sched);
    Join();
    RequireNoLeak();
  });
}

TEST_F(Explorer, WhoeverSeesACancellationSeesWhatCameBeforeIt) {
  Exhaust("published", 2, [] {
    xcancel *root = xrtCancelCreate(), *child = xrtCancelChild(root);
    xcancelwatch* watch = xrtCancelWatch(
        child, [](void*) {}, nullptr);
    Note note;
    Start([&] {
      note.Write();
      xrtCancelRequest(root);
    });
    int look = Choose(3);
    if (look == 0 && xrtCancelRequested(child)) note.Read();
    if (look == 1 && xrtCancelTriggered(watch)) note.Read();
    if (look == 2 && xrtCancelRequested(xrtCancelChild(child))) note.Read();
    Join();
  });
}

TEST_F(Explorer, WhoeverFindsAWaitCancelledSeesTheTokenCancelled) {
  Exhaust("cancelled wait", 2, [] {
    xcancel* token = xrtCancelCreate();
    xchannel* channel = xrtChannelCreate(0);
    Start([=] {
      void* out;
      xrtChannelRecvCancel(channel, &out, token);
    });
    AwaitQuiet();
    Start([=] { xrtCancelRequest(token); });
    Start([=] {
      Require(xrtChannelTrySend(channel, nullptr) == XCHANNEL_OK || xrtCancelRequested(token),
              "the wait had ended for no reason");
    });
  });
}

// The second look is by another thread, which nothing but time orders after the first.
TEST_F(Explorer, ATreeIsCancelledAtOneInstantForAllThreads) {
  Exhaust("two readers", 3, [] {
    xcancel* root = xrtCancelCreate();
    xcancel* tokens[] = {root, xrtCancelChild(root)};
    int first = Choose(2);
    int64_t seen_by = INT64_MAX;
    Start([&] { xrtCancelRequest(root); });
    Start([&] {
      if (xrtCancelRequested(tokens[first])) seen_by = Stamp();
    });
    Start([&] {
      int64_t start = Stamp();
      Require(xrtCancelRequested(tokens[1 - first]) || start < seen_by || !AgreesWithTime(),
              "a token was behind");
    });
    Join();
  });
}

// Store buffering, as for channels.
TEST_F(Explorer, CancellationsOfTwoTreesHaveOneOrder) {
  Exhaust("two trees", 2, [] {
    xcancel* roots[] = {xrtCancelCreate(), xrtCancelCreate()};
    bool by_child = Choose(2), has_seen[2];
    for (int i = 0; i < 2; i++) {
      Start([&, i, other = by_child ? xrtCancelChild(roots[1 - i]) : roots[1 - i]] {
        xrtCancelRequest(roots[i]);
        has_seen[i] = xrtCancelRequested(other);
      });
    }
    Join();
    Require(has_seen[0] || has_seen[1], "each missed the other's request");
  });
}

TEST_F(Explorer, UnwatchAgainstARunningCallback) {
  Exhaust("unwatch", 3, [] {
    xcancel* token = xrtCancelCreate();
    xchannel* used = xrtChannelCreate(5);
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

}  // namespace
}  // namespace xrt_verify
