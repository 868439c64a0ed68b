// A soak with no deadlines, in which a baton goes round a few parties, each time by another means.
//
// Only the baton's holder is at work, so no later wake-up can make up for one that is lost. Whoever
// gets the baton frees what it came by at once.

#include <unistd.h>

#include "xrt/testing/socket.h"
#include "xrt/verify/soak/round.h"
#include "xrt/verify/soak/soak.h"
#include "xrt/xrt.h"

namespace xrt_testing {
namespace {

constexpr size_t kMaxParties = 4, kHops = 24;

using Party = Round::Party;

// One passing of the baton.
struct Hop {
  std::function<void(Party& giver)> give;
  std::function<void(Party& taker)> take;
};

void Send(Party& self, xchannel* channel) {
  self.Begin("a send");
  EXPECT_EQ((self.awaits() ? xrtChannelSendAwait : xrtChannelSend)(channel, nullptr), XWAIT_OK);
}

void Receive(Party& self, xchannel* channel, xwaitresult expected) {
  void* out;
  self.Begin(expected == XWAIT_OK ? "a receive" : "a receive, for the close");
  EXPECT_EQ((self.awaits() ? xrtChannelRecvAwait : xrtChannelRecv)(channel, &out), expected);
}

void Destroy(Party& self, xchannel* channel) {
  self.Begin("the freeing of a channel");
  EXPECT_TRUE(xrtChannelDestroy(channel));
}

Hop BySend(xchannel* channel) {
  return {[=](Party& giver) { Send(giver, channel); },
          [=](Party& taker) {
            Receive(taker, channel, XWAIT_OK);
            Destroy(taker, channel);
          }};
}

// The taker's send finds the channel full.
Hop ByReceive(xchannel* channel) {
  while (xrtChannelTrySend(channel, nullptr) == XCHANNEL_OK) {
  }
  return {[=](Party& giver) { Receive(giver, channel, XWAIT_OK); },
          [=](Party& taker) {
            Send(taker, channel);
            Destroy(taker, channel);
          }};
}

Hop ByClose(xchannel* channel) {
  return {[=](Party& giver) {
            giver.Begin("a close");
            xrtChannelClose(channel);
          },
          [=](Party& taker) {
            Receive(taker, channel, XWAIT_CLOSED);
            Destroy(taker, channel);
          }};
}

// For a thread.
Hop ByEvent(xevent* event) {
  return {[=](Party& giver) {
            giver.Begin("the setting of an event");
            xrtEventSet(event);
          },
          [=](Party& taker) {
            taker.Begin("a wait for an event");
            EXPECT_EQ(xrtEventWait(event), XWAIT_OK);
            EXPECT_TRUE(xrtEventDestroy(event));
          }};
}

// The taker selects on a case that `give` makes ready, and on some that never are.
Hop ByCase(xchannelcase option, const std::function<void()>& give,
           const std::function<void()>& destroy) {
  return {[=](Party& giver) {
            giver.Begin("the readying of a case");
            give();
          },
          [=](Party& taker) {
            Channel idle;
            void* out;
            xchannelcase cases[] = {xrtChannelCaseRecv(idle, &out), option,
                                    xrtChannelCaseDeadline(XRT_DEADLINE_NEVER)};
            taker.Begin("a select on a source");
            EXPECT_EQ((taker.awaits() ? xrtChannelSelectAwait : xrtChannelSelect)(cases, 3).Index,
                      1U);
            destroy();
          }};
}

Hop ByAnyCase(Round* round, const Party* taker) {
  size_t kind = round->Below(taker->awaits() ? 4 : 3);
  if (kind == 0) {
    xcancel* token = xrtCancelCreate();
    return ByCase(
        xrtChannelCaseCancel(token), [=] { xrtCancelRequest(token); },
        [=] { xrtCancelDestroy(token); });
  }
  if (kind == 1) {
    xevent* event = xrtEventCreate(round->Below(2), false);
    return ByCase(
        xrtChannelCaseEvent(event), [=] { xrtEventSet(event); },
        [=] { EXPECT_TRUE(xrtEventDestroy(event)); });
  }
  if (kind == 2) {
    auto* semaphore = new xsemaphore();
    return ByCase(
        xrtSemaphoreCaseAcquire(semaphore, 2), [=] { xrtSemaphoreRelease(semaphore, 2); },
        [=] { delete semaphore; });
  }
  // ThreadSanitizer takes a descriptor as ordering only once it has been read.
  auto pair = std::make_shared<SocketPair>();
  return ByCase(
      xrtChannelCaseReadable(pair->near), [=] { EXPECT_EQ(write(pair->far, "x", 1), 1); },
      [=] {
        char byte;
        EXPECT_EQ(read(pair->near, &byte, 1), 1);
      });
}

// `object` is not ready for `wait` until `release`.
template <typename T, typename Release, typename Wait>
Hop BySync(const char* name, T* object, Release release, Wait wait) {
  return {[=](Party& giver) {
            giver.Begin(name);
            EXPECT_TRUE(release(object));
          },
          [=](Party& taker) {
            taker.Begin(name);
            EXPECT_TRUE(wait(object));
            delete object;
          }};
}

struct Flag {
  static bool Set(Flag* self) {
    xrtMutexLock(&self->mutex);
    self->is_set = xrtCondSignal(&self->cond);
    return xrtMutexUnlock(&self->mutex);
  }
  static bool Wait(Flag* self) {
    xrtMutexLock(&self->mutex);
    return (self->is_set ||
            xrtCondWait(&self->cond, &self->mutex, XRT_DEADLINE_NEVER, nullptr) == XWAIT_OK) &&
           self->is_set;
  }
  xmutex mutex;
  xcond cond;
  bool is_set;
};

Hop ByAnySync(Round* round) {
  size_t kind = round->Below(5);
  if (kind == 0) {
    auto* mutex = new xmutex();
    xrtMutexLock(mutex);
    return BySync("a call on a mutex", mutex, xrtMutexUnlock, xrtMutexLock);
  }
  if (kind == 1) {
    auto* lock = new xrwlock();
    xrtRwLockWrite(lock);
    return BySync("a call on a read-write lock", lock, xrtRwLockUnlockWrite,
                  round->Below(2) ? xrtRwLockRead : xrtRwLockWrite);
  }
  if (kind == 2) {
    auto* group = new xwaitgroup();
    xrtWaitGroupAdd(group, 1);
    return BySync("a call on a wait group", group, xrtWaitGroupDone, xrtWaitGroupWait);
  }
  if (kind == 3) return BySync("a call on a condition", new Flag(), Flag::Set, Flag::Wait);
  return BySync(
      "a call on a semaphore", new xsemaphore(),
      [](xsemaphore* self) { return xrtSemaphoreRelease(self, 1); },
      [](xsemaphore* self) {
        return xrtSemaphoreAcquire(self, 1, XRT_DEADLINE_NEVER, nullptr) == XWAIT_OK;
      });
}

Hop ByTopic(xtopic* topic, size_t capacity) {
  xchannel* channel = xrtTopicSubscribe(topic, capacity, XTOPIC_EVICT);
  return {[=](Party& giver) {
            giver.Begin("a publish");
            EXPECT_TRUE(xrtTopicPublish(topic, &kUntouched));
          },
          [=](Party& taker) {
            Receive(taker, channel, XWAIT_OK);
            Destroy(taker, channel);
            xrtTopicDestroy(topic);
          }};
}

// For a coroutine.
Hop ByWake(const Party* parked, bool by_post) {
  auto wake = [](xcosched*, void* coroutine) { xrtCoWake(static_cast<xcoro*>(coroutine)); };
  return {[=](Party& giver) {
            giver.Begin(by_post ? "a post" : "a wake");
            EXPECT_TRUE(by_post ? xrtCoSchedPost(parked->sched(), wake, parked->coroutine())
                                : xrtCoWake(parked->coroutine()));
          },
          [](Party& taker) {
            taker.Begin("a park");
            EXPECT_EQ(xrtCoPark(), XWAIT_OK);
          }};
}

// A pipe that is never written. A scheduler that waits for it sleeps in its poller.
class SilentPipe {
 public:
  SilentPipe() { EXPECT_EQ(pipe(ends_), 0); }
  ~SilentPipe() {
    close(ends_[0]);
    close(ends_[1]);
  }
  int fd() const { return ends_[0]; }

 private:
  int ends_[2];
};

void WaitForCancellation(Party& self, xcancel* token) {
  if (!self.awaits()) {
    void* out;
    self.Begin("a receive, for the cancellation");
    EXPECT_EQ(xrtChannelRecvCancel(Channel(int(self.Below(3))), &out, token), XWAIT_CANCELLED);
    return;
  }
  auto wait = [](void* on_descriptor) {
    return Item(on_descriptor ? xrtCoFdWaitReadable(SilentPipe().fd(), XRT_DEADLINE_NEVER)
                              : xrtCoPark());
  };
  bool on_descriptor = self.Below(2);
  self.Begin(on_descriptor ? "a join of a child that waits for a descriptor, for the cancellation"
                           : "a join of a child that parks, for the cancellation");
  xcoroargs args = ChildOf(token);
  xcoro* child = xrtCoSpawn(self.sched(), wait, Item(on_descriptor), &args);
  EXPECT_EQ(xrtCoJoin(child), XWAIT_OK);
  EXPECT_EQ(xrtCoResult(child), Item(XWAIT_CANCELLED));
}

Hop ByCancellation(xcancel* token) {
  return {[=](Party& giver) {
            giver.Begin("a cancellation");
            xrtCancelRequest(token);
          },
          [=](Party& taker) {
            WaitForCancellation(taker, token);
            xrtCancelDestroy(token);
          }};
}

Hop AnyHop(Round* round, const Party* taker) {
  switch (round->Below(10)) {
    case 0:
      return BySend(xrtChannelCreate(round->Below(3)));
    case 1:
      return ByReceive(xrtChannelCreate(round->Below(3)));
    case 2:
      return ByClose(xrtChannelCreate(round->Below(3)));
    case 3:
      return ByCancellation(xrtCancelCreate());
    case 4:
    case 5:
      return ByAnyCase(round, taker);
    case 6:
    case 7:
      return ByAnySync(round);
    case 8:
      return ByTopic(xrtTopicCreate(sizeof(void*), false), 1 + round->Below(8));
    default:
      return taker->awaits() ? ByWake(taker, round->Below(2))
                             : ByEvent(xrtEventCreate(round->Below(2), false));
  }
}

size_t PlayRound(uint64_t seed) {
  Round round(seed);
  std::vector<const Party*> parties(2 + round.Below(kMaxParties - 1));
  std::vector<Hop> hops;
  size_t baton = 0;  // Counts the hops. Only they order the accesses to it.
  for (size_t number = 0; number < parties.size(); number++) {
    parties[number] = &round.AddParty([&, number](Party& self) {
      for (size_t turn = number; turn <= kHops; turn += parties.size()) {
        if (turn > 0) hops[turn - 1].take(self);
        EXPECT_EQ(baton++, turn) << "in round " << seed;
        if (turn < kHops) hops[turn].give(self);
      }
    });
  }
  for (size_t turn = 1; turn <= kHops; turn++) {
    hops.push_back(AnyHop(&round, parties[turn % parties.size()]));
  }
  round.Start();
  round.Finish();
  return baton - 1;
}

TEST(WithoutDeadlines, TheBatonGoesAllTheWayRound) { Soak(PlayRound); }

}  // namespace
}  // namespace xrt_testing
