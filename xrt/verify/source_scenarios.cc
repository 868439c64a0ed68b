// The explorer's scenarios for a select's cases that are no channels.

#include <unistd.h>

#include "xrt/verify/search.h"
#include "xrt/xrt.h"

namespace xrt_verify {
namespace {

constexpr xdeadline kNever = XRT_DEADLINE_NEVER;

// A source that another party makes ready.
struct Source {
  xchannelcase option;
  std::function<void()> make_ready;
  std::function<bool()> take;  // A try. Null if a select takes nothing from it.
  std::function<bool()> destroy;
};

const char* const kKinds[] = {"semaphore", "event", "token"};

Source MakeSource(std::string_view kind) {
  if (kind == "semaphore") {
    auto* semaphore = NewZeroed<xsemaphore>();
    return {xrtSemaphoreCaseAcquire(semaphore, 1), [=] { xrtSemaphoreRelease(semaphore, 1); },
            [=] { return xrtSemaphoreAcquire(semaphore, 1, 0, nullptr) == XWAIT_OK; },
            [=] { return xrt_verify_free(semaphore), true; }};
  }
  if (kind == "event") {
    xevent* event = xrtEventCreate(false, false);
    return {xrtChannelCaseEvent(event), [=] { xrtEventSet(event); },
            [=] { return xrtEventTryWait(event) == XWAIT_OK; },
            [=] { return xrtEventDestroy(event); }};
  }
  xcancel* token = xrtCancelCreate();
  return {xrtChannelCaseCancel(token), [=] { xrtCancelRequest(token); }, nullptr,
          [=] { return xrtCancelDestroy(token), true; }};
}

// On a thread or in a coroutine, by the explorer's choice.
xchannelselectresult Select(const std::vector<xchannelcase>& cases, xdeadline deadline,
                            xcancel* token = nullptr) {
  if (Choose(2)) return xrtChannelSelectUntilCancel(cases.data(), cases.size(), deadline, token);
  xchannelselectresult result = {};
  InCoroutine(token,
              [&] { result = xrtChannelSelectAwaitUntil(cases.data(), cases.size(), deadline); });
  return result;
}

TEST_F(Explorer, ASourceRacesAChannelADeadlineOrACancellationForOneSelect) {
  for (const char* kind : kKinds) {
    Exhaust(kind, 2, [kind] {
      Source source = MakeSource(kind);
      xchannel* channel = xrtChannelCreate(1);
      xcancel* token = xrtCancelCreate();
      enum { kBySend, kByDeadline, kByCancellation };
      int rival = Choose(3);
      Start(source.make_ready);
      if (rival == kBySend) Start([=] { xrtChannelTrySend(channel, nullptr); });
      if (rival == kByCancellation) Start([=] { xrtCancelRequest(token); });
      void* out;
      size_t chosen = Select({xrtChannelCaseRecv(channel, &out), source.option},
                             rival == kByDeadline ? kDeadline : kNever,
                             rival == kByCancellation ? token : nullptr)
                          .Index;
      Join();
      Require(xrtChannelCount(channel) == (rival == kBySend && chosen != 0) &&
                  (!source.take || source.take() == (chosen != 1)),
              "a case that was not chosen took something, or the chosen one did not");
      source.make_ready();  // This would meet a node that was left behind.
      Require(source.destroy() && xrtChannelDestroy(channel), "a node was left behind");
      xrtCancelDestroy(token);
      RequireNoLeak();
    });
  }
}

TEST_F(Explorer, ASourceAloneWakesASelectAndIsFreedOnArrival) {
  for (const char* kind : kKinds) {
    Exhaust(kind, 2, [kind] {
      Source source = MakeSource(kind);
      Note note;
      Start([&] {
        note.Write();
        source.make_ready();
      });
      Require(Select({source.option, source.option}, kNever).Result == XCHANNEL_OK, "nothing came");
      note.Read();
      Require(source.destroy(), "it could not be freed");
      Join();
      RequireNoLeak();
    });
  }
}

TEST_F(Explorer, ATrySeesSourcesAndChannelsAtOneInstant) {
  for (const char* kind : {"semaphore", "event"}) {
    // One of the two always has something, but it changes places, again and again.
    Exhaust(kind, 3, [kind] {
      Source source = MakeSource(kind);
      xchannel* channel = xrtChannelCreate(1);
      xrtChannelTrySend(channel, nullptr);
      Start([=] {
        void* item;
        source.make_ready();
        xrtChannelTryRecv(channel, &item);
        xrtChannelTrySend(channel, nullptr);
        source.take();
      });
      void* out;
      xchannelcase cases[] = {source.option, xrtChannelCaseRecv(channel, &out)};
      Require(xrtChannelSelectPriority(cases, 2, 0, nullptr).Wait == XWAIT_OK, "nothing was ready");
    });
  }
}

TEST_F(Explorer, ASelectsOwnTokenAsACaseIsChosen) {
  Exhaust("own token", 2, [] {
    xcancel* root = xrtCancelCreate();
    xcancel* tokens[] = {root, xrtCancelChild(root)};
    xcancel *own = tokens[Choose(2)], *named = tokens[Choose(2)];
    Start([=] { xrtCancelRequest(root); });
    Require(Select({xrtChannelCaseCancel(named)}, kNever, own).Index == 0, "it was not chosen");
  });
}

TEST_F(Explorer, ADeadlineCaseRacesAChannelOrACancellation) {
  Exhaust("deadline", 2, [] {
    xchannel* channel = xrtChannelCreate(1);
    xcancel* token = xrtCancelCreate();
    bool cancels = Choose(2);
    Start([=] {
      cancels ? (void)xrtCancelRequest(token) : (void)xrtChannelTrySend(channel, nullptr);
    });
    void* out;
    xchannelselectresult result =
        Select({xrtChannelCaseRecv(channel, &out), xrtChannelCaseDeadline(kDeadline)},
               Choose(2) ? kDeadline : kNever, token);
    Require(result.Wait == XWAIT_OK || (cancels && result.Wait == XWAIT_CANCELLED), "not chosen");
    Require(result.Index != 1 || TickStamp(), "it was chosen early");
    if (result.Index == 0) Require(xrtChannelDestroy(channel), "it could not be freed");
  });
  Exhaust("deadline alone", 2, [] {
    Require(Select({xrtChannelCaseDeadline(kDeadline)}, kNever).Index == 0, "not chosen");
  });
}

// The explorer's poller finds no descriptor ready, so this is about all else that ends the wait.
TEST_F(Explorer, ASelectOnADescriptorEndsByAChannelACloseADeadlineOrACancellation) {
  int silent[2];
  ASSERT_EQ(pipe(silent), 0);
  int number = dup(silent[0]);
  Exhaust("descriptor", 2, [&] {
    enum { kBySend, kByClose, kByDeadline, kByCancellation };
    int end = Choose(4), fd = dup2(silent[0], number);
    xchannel* channel = xrtChannelCreate(0);
    xcancel* token = xrtCancelCreate();
    auto close_it = [](xcosched*, void* which) { xrtCoFdClose(*static_cast<int*>(which)); };
    InCoroutine(token, [&] {
      Start([&, sched = xrtCoSchedCurrent()] {
        if (end == kBySend) xrtChannelSend(channel, nullptr);
        if (end == kByClose) xrtCoSchedPost(sched, close_it, &fd);
        if (end == kByCancellation) xrtCancelRequest(token);
      });
      void* out;
      xchannelcase cases[] = {xrtChannelCaseRecv(channel, &out), xrtChannelCaseReadable(fd)};
      xchannelselectresult result =
          xrtChannelSelectAwaitUntil(cases, 2, end == kByDeadline ? kDeadline : kNever);
      bool is_right[] = {result.Index == 0, result.Index == 1 && result.Result == XCHANNEL_CLOSED,
                         result.Wait == XWAIT_TIMEOUT, result.Wait == XWAIT_CANCELLED};
      Require(is_right[end], "it ended for the wrong reason");
      Require(xrtChannelDestroy(channel), "the channel could not be freed");

      // A node that was left behind would end this park.
      xrtCoShield(true);
      xrtCoSchedPost(xrtCoSchedCurrent(), close_it, &fd);
      xrtCoSchedPost(
          xrtCoSchedCurrent(), [](xcosched*, void* self) { xrtCoWake(static_cast<xcoro*>(self)); },
          xrtCoCurrent());
      Require(xrtCoPark() == XWAIT_OK, "the descriptor ended a later wait");
    });
    Join();
  });
  close(silent[0]);
  close(silent[1]);
}

}  // namespace
}  // namespace xrt_verify
