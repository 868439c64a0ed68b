// Causes, and the tokens that a deadline or a signal cancels. Simulations and forks are tested in
// xrt/cosched and xrt/verify.

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <random>

#include "xrt/cancel/cancel.h"
#include "xrt/testing/token.h"

namespace xrt_testing {
namespace {

static_assert(XRT_FEATURE_CANCEL_CAUSE);

void AwaitCancelled(xcancel* token) {
  WaitUntil([=] { return xrtCancelRequested(token); });
}

// Owns a watch that calls a lambda.
class Watch {
 public:
  Watch(xcancel* token, std::function<void()> body)
      : body_(std::move(body)), watch_(xrtCancelWatch(token, Call, this)) {}
  ~Watch() { xrtCancelUnwatch(watch_); }

 private:
  static void Call(void* self) { static_cast<Watch*>(self)->body_(); }
  std::function<void()> body_;
  xcancelwatch* watch_;
};

TEST(Cause, IsThatOfWhateverCancelledFirst) {
  Token root, early(xrtCancelChild(root)), late(xrtCancelChild(root)), below(xrtCancelChild(early));
  EXPECT_EQ(xrtCancelCause(root), nullptr);
  EXPECT_TRUE(xrtCancelRequestCause(early, Item(1)));
  EXPECT_EQ(xrtCancelCause(root), nullptr);
  EXPECT_TRUE(xrtCancelRequestCause(root, Item(2)));
  EXPECT_FALSE(xrtCancelRequestCause(root, Item(3)));
  EXPECT_FALSE(xrtCancelRequestCause(late, Item(4)));
  EXPECT_TRUE(xrtCancelRequest(below)) << "the first request on this very token";
  EXPECT_EQ(xrtCancelCause(below), Item(1));
  EXPECT_EQ(xrtCancelCause(early), Item(1));
  EXPECT_EQ(xrtCancelCause(late), Item(2));
  EXPECT_EQ(xrtCancelCause(root), Item(2));
  EXPECT_EQ(xrtCancelCause(Token(xrtCancelChild(late))), Item(2));
  EXPECT_EQ(xrtCancelSignal(root), 0);
}

TEST(Cause, IsNullAfterAPlainRequestAndForNoToken) {
  Token token;
  xrtCancelRequest(token);
  EXPECT_FALSE(xrtCancelRequestCause(token, Item(1)));
  EXPECT_EQ(xrtCancelCause(token), nullptr);
  EXPECT_EQ(xrtCancelCause(nullptr), nullptr);
  EXPECT_EQ(xrtCancelSignal(nullptr), 0);
  EXPECT_FAILS(xrtCancelRequestCause(nullptr, Item(1)), false, XERR_ARGUMENT);
}

TEST(Cause, IsSeenByACallbackAndAtTheEndOfALongChain) {
  std::vector<Token> chain(1);
  for (int i = 0; i < 20000; i++) chain.emplace_back(xrtCancelChild(chain.back()));
  void* seen = nullptr;
  Watch watch(chain.back(), [&] { seen = xrtCancelCause(chain.back()); });
  xrtCancelRequestCause(chain[0], Item(7));
  EXPECT_EQ(seen, Item(7));
  for (Token& token : chain) ASSERT_EQ(xrtCancelCause(token), Item(7));
}

using Deadline = LeavesNothingInTheEnd;

TEST_F(Deadline, IsTheEarliestOfTheTokensAndItsAncestors) {
  xdeadline hour = xrtDeadlineAfter(kHour);
  Token root, parent(xrtCancelChildUntil(root, hour)), plain(xrtCancelChild(parent));
  EXPECT_EQ(xrtCancelDeadline(root), XRT_DEADLINE_NEVER);
  EXPECT_EQ(xrtCancelDeadline(nullptr), XRT_DEADLINE_NEVER);
  EXPECT_EQ(xrtCancelDeadline(plain), hour);
  EXPECT_EQ(xrtCancelDeadline(Token(xrtCancelChildUntil(plain, hour + 1))), hour);
  EXPECT_EQ(xrtCancelDeadline(Token(xrtCancelChildUntil(plain, hour - 1))), hour - 1);
  for (xdeadline never : {XRT_DEADLINE_NEVER, XRT_WAIT_FOREVER}) {
    Token token(xrtCancelChildUntil(nullptr, never));
    EXPECT_EQ(xrtCancelDeadline(token), XRT_DEADLINE_NEVER);
    EXPECT_FALSE(xrtCancelRequested(token));
  }
  xrtCancelRequestCause(root, Item(1));
  EXPECT_EQ(xrtCancelCause(plain), Item(1));
}

TEST_F(Deadline, OneThatHasPassedGivesACancelledToken) {
  for (xdeadline deadline : {xdeadline{-5}, xdeadline{0}, xrtMonotonicNow()}) {
    EXPECT_EQ(xrtCancelCause(Token(xrtCancelChildUntil(nullptr, deadline))), XRT_CAUSE_DEADLINE);
  }
  Token parent;
  xrtCancelRequestCause(parent, Item(1));
  EXPECT_EQ(xrtCancelCause(Token(xrtCancelChildUntil(parent, 0))), Item(1));
}

TEST_F(Deadline, CancelsItsTokenNeverEarlyAlthoughNobodyWaits) {
  Token root, far(xrtCancelChildUntil(root, xrtDeadlineAfter(kHour)));
  for (int64_t milliseconds : {30, 1, 5}) {
    xdeadline deadline = xrtDeadlineAfter(milliseconds);
    Token token(xrtCancelChildUntil(root, deadline)), child(xrtCancelChild(token));
    AwaitCancelled(child);
    EXPECT_GE(xrtMonotonicNow(), deadline);
    EXPECT_EQ(xrtCancelCause(child), XRT_CAUSE_DEADLINE);
  }
  EXPECT_FALSE(xrtCancelRequested(far));
}

TEST_F(Deadline, ManyThreadsMakeAndReleaseThemInAnyOrder) {
  Token root;
  std::vector<Thread> threads;
  threads.reserve(4);
  for (int seed = 0; seed < 4; seed++) {
    threads.emplace_back([&, seed] {
      std::minstd_rand random(seed + 1);
      std::vector<Token> tokens;
      for (int i = 0; i < 2000; i++) {
        int64_t milliseconds = random() % 3 ? int64_t(random() % 20) : kHour + i;
        tokens.emplace_back(xrtCancelChildUntil(root, xrtDeadlineAfter(milliseconds)));
        std::swap(tokens.back(), tokens[random() % tokens.size()]);
        if (random() % 2) tokens.pop_back();
      }
      for (Token& token : tokens) {
        if (xrtCancelDeadline(token) < xrtDeadlineAfter(kHour / 2)) AwaitCancelled(token);
        bool is_cancelled = xrtCancelRequested(token);
        ASSERT_EQ(is_cancelled, xrtCancelDeadline(token) <= xrtMonotonicNow());
      }
    });
  }
}

TEST_F(Deadline, ReleasingTheTokenLeavesNothingBehind) {
  Token root;
  int64_t before = LiveBlocks();
  for (int i = 0; i < 100; i++)
    xrtCancelDestroy(xrtCancelChildUntil(root, xrtDeadlineAfter(kHour)));
  EXPECT_EQ(LiveBlocks(), before);
  FailAllocation failure;
  EXPECT_FAILS(xrtCancelChildUntil(root, xrtDeadlineAfter(kHour)), nullptr, XERR_MEMORY);
}

// The thread that ran a callback of a deadline.
int TokenThread(const std::function<void()>& there = [] {}) {
  std::atomic<int> thread = 0;
  for (int64_t milliseconds = 1; thread == 0 || thread == ThreadId(); milliseconds *= 2) {
    thread = 0;
    Token token(xrtCancelChildUntil(nullptr, xrtDeadlineAfter(milliseconds)));
    Watch watch(token, [&, caller = ThreadId()] {
      if (ThreadId() != caller) there();
      thread = ThreadId();
    });
    WaitUntil([&] { return thread != 0; });
  }
  return thread;
}

TEST_F(Deadline, TheOneThreadBlocksSignalsAndEndsAfterTheLastToken) {
  int thread = 0;
  {
    Token keeps_it(xrtCancelChildUntil(nullptr, xrtDeadlineAfter(kHour)));
#ifdef _WIN32
    thread = TokenThread();
#else
    sigset_t mask;
    thread = TokenThread([&] { pthread_sigmask(SIG_BLOCK, nullptr, &mask); });
    EXPECT_TRUE(sigismember(&mask, SIGINT) && sigismember(&mask, kOneSignal));
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    EXPECT_FALSE(sigismember(&mask, SIGINT));
#endif
    Thread([&] { EXPECT_EQ(TokenThread(), thread); }).Join();
  }
  WaitUntil([&] { return !ThreadExists(thread); });
  EXPECT_NE(TokenThread(), thread);
}

std::atomic<int> handled;

void Count(int number) {
  signal(number, Count);  // Windows forgets a handler when it calls it.
  handled++;
}

class Signal : public LeavesNothingInTheEnd {
 protected:
  Signal() {
    handled = 0;
    for (int number : {kOneSignal, kOtherSignal}) signal(number, Count);
  }

  static xcancel* On(std::vector<int> signals, xcancel* parent = nullptr) {
    return xrtCancelOnSignal(parent, signals.data(), signals.size());
  }

  static bool HasEarlierHandler(int number) {
#ifdef _WIN32
    auto present = signal(number, SIG_IGN);
    signal(number, present);
    return present == Count;
#else
    struct sigaction present;
    sigaction(number, nullptr, &present);
    return present.sa_handler == Count;
#endif
  }
};

TEST_F(Signal, CancelsTheTokensThatListItAndGetsItsHandlerBack) {
  Token one(On({kOneSignal})), both(On({kOtherSignal, kOneSignal, kOneSignal})),
      other(On({kOtherSignal}));
  Token child(xrtCancelChild(both));
  raise(kOneSignal);
  EXPECT_TRUE(HasEarlierHandler(kOneSignal));
  for (xcancel* token : std::initializer_list<xcancel*>{one, both, child}) {
    AwaitCancelled(token);
    EXPECT_EQ(xrtCancelCause(token), XRT_CAUSE_SIGNAL);
    EXPECT_EQ(xrtCancelSignal(token), kOneSignal);
  }
  EXPECT_EQ(handled, 0);
  raise(kOneSignal);
  EXPECT_EQ(handled, 1);
  EXPECT_FALSE(xrtCancelRequested(other));
  raise(kOtherSignal);
  AwaitCancelled(other);
  EXPECT_EQ(xrtCancelSignal(other), kOtherSignal);
  EXPECT_EQ(xrtCancelSignal(both), kOneSignal);
}

TEST_F(Signal, ReleasingTheLastTokenPutsTheHandlerBack) {
  {
    Token first(On({kOneSignal}));
    xrtCancelDestroy(On({kOneSignal, kOtherSignal}));
    EXPECT_FALSE(HasEarlierHandler(kOneSignal));
    EXPECT_TRUE(HasEarlierHandler(kOtherSignal));
  }
  EXPECT_TRUE(HasEarlierHandler(kOneSignal));
}

TEST_F(Signal, ALaterTokenWaitsForTheNextArrival) {
  for (int round = 0; round < 50; round++) {
    Token first(On({kOneSignal}));
    raise(kOneSignal);
    Token second(On({kOneSignal}));
    AwaitCancelled(first);
    EXPECT_FALSE(xrtCancelRequested(second));
    raise(kOneSignal);
    AwaitCancelled(second);
  }
  EXPECT_EQ(handled, 0);
}

#ifndef _WIN32
TEST_F(Signal, MayArriveOnAThreadThatWasAlreadyRunning) {
  std::atomic<bool> is_over = false;
  std::atomic<int> looks = 0;
  Thread other([&] { WaitUntil([&] { return looks++, is_over.load(); }); });
  // Older versions of ThreadSanitizer lose a signal that comes as a thread begins its first sleep.
  WaitUntil([&] { return looks > 1; });
  sigset_t mask;
  sigemptyset(&mask);
  sigaddset(&mask, kOneSignal);
  pthread_sigmask(SIG_BLOCK, &mask, nullptr);
  Token token(On({kOneSignal}));
  kill(getpid(), kOneSignal);
  AwaitCancelled(token);
  pthread_sigmask(SIG_UNBLOCK, &mask, nullptr);
  is_over = true;
  EXPECT_EQ(xrtCancelSignal(token), kOneSignal);
}
#endif

#ifdef _WIN32
// A console does this by starting such a thread in each of its processes.
HANDLE SendConsoleEvent(DWORD event) {
  auto* routine = GetProcAddress(GetModuleHandleA("kernel32"), "CtrlRoutine");
  return CreateThread(nullptr, 0,
                      reinterpret_cast<LPTHREAD_START_ROUTINE>(Item(uintptr_t(routine))),
                      Item(event), 0, nullptr);
}

TEST_F(Signal, ComesFromCtrlCAndCtrlBreak) {
  for (auto [event, number] : {std::pair{CTRL_C_EVENT, SIGINT}, {CTRL_BREAK_EVENT, SIGBREAK}}) {
    Token token(On({SIGINT, SIGBREAK}));
    HANDLE handler = SendConsoleEvent(event);
    WaitForSingleObject(handler, INFINITE);
    CloseHandle(handler);
    WaitUntil([&] { return xrtCancelSignal(token) != 0; });
    EXPECT_EQ(xrtCancelSignal(token), number);
  }
}

using SignalDeathTest = Signal;

TEST_F(SignalDeathTest, ClosingTheConsoleIsSigtermAndLeavesTimeToEnd) {
  auto run = [] {
    Token token(On({SIGTERM}));
    HANDLE handler = SendConsoleEvent(CTRL_CLOSE_EVENT);
    WaitUntil([&] { return xrtCancelSignal(token) == SIGTERM; });
    _exit(WaitForSingleObject(handler, 20) == WAIT_TIMEOUT ? 7 : 8);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(7), "");
}

TEST_F(SignalDeathTest, ASecondCtrlCEndsTheProcess) {
  auto run = [] {
    Token token(On({SIGINT}));
    for (int i = 0; i < 2; i++) {
      WaitForSingleObject(SendConsoleEvent(CTRL_C_EVENT), INFINITE);
      fputs("survived\n", stderr);
      fflush(stderr);
    }
    _exit(7);
  };
  EXPECT_EXIT(
      run(), [](int status) { return status != 7; }, "^survived\\s*$");
}
#endif

TEST_F(Signal, IsNotTheCauseOfATokenThatItsParentCancelled) {
  Token parent, token(On({kOneSignal}, parent)), witness(On({kOneSignal}));
  xrtCancelRequestCause(parent, Item(1));
  raise(kOneSignal);
  AwaitCancelled(witness);
  EXPECT_EQ(xrtCancelCause(token), Item(1));
  EXPECT_EQ(xrtCancelSignal(token), 0);
}

TEST_F(Signal, RefusesABadListAndChangesNothing) {
#ifdef _WIN32
  const int kUncatchable[] = {0, -1, SIGSEGV, SIGABRT, 100, 1000};
#else
  const int kUncatchable[] = {0, -1, SIGKILL, SIGSTOP, 100, 1000};
#endif
  for (int bad : kUncatchable) {
    EXPECT_FAILS(On({kOneSignal, bad}), nullptr, XERR_ARGUMENT);
  }
  int one = kOneSignal;
  EXPECT_FAILS(xrtCancelOnSignal(nullptr, &one, 0), nullptr, XERR_ARGUMENT);
  EXPECT_FAILS(xrtCancelOnSignal(nullptr, nullptr, 1), nullptr, XERR_ARGUMENT);
  EXPECT_FAILS(On(std::vector<int>(129, kOneSignal)), nullptr, XERR_RANGE);
  FailAllocation failure;
  EXPECT_FAILS(On({kOneSignal}), nullptr, XERR_MEMORY);
  EXPECT_TRUE(HasEarlierHandler(kOneSignal));
}

}  // namespace
}  // namespace xrt_testing
