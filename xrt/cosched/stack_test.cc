// What a coroutine's stack holds, and what a switch has to preserve.

#include "xrt/testing/system.h"
// On Windows this includes <windows.h>, which has to come after the above.
#include <unwind.h>

#include <cfenv>
#include <csignal>
#include <cstring>
#include <exception>

#include "xrt/cosched/cosched.h"
#include "xrt/testing/coroutine.h"

#ifndef _WIN32
#include "xrt/testing/overflow.h"
#endif

namespace xrt_testing {
namespace {

class Stack : public testing::Test {
 protected:
  Scheduler sched_;
};

#ifndef _WIN32
TEST_F(Stack, HasItsSizeRoundedUpAndAGuardRightBelow) {
  constexpr size_t kKiB = 1024;
  size_t page = PageSize();
  for (auto [asked, given] : {std::pair<size_t, size_t>{0, 128 * kKiB},
                              {1, 16 * kKiB},
                              {64 * kKiB + 1, 64 * kKiB + page}}) {
    size_t room = RoomAboveGuard(asked);
    EXPECT_LE(room, given);
    EXPECT_GT(room, given - 8 * kKiB);
  }
}
#endif

TEST_F(Stack, IsAtMostOneGibibyte) {
  xcoroargs args = WithStack(size_t{1} << 30);
  EXPECT_TRUE(xrtCoGo(sched_, Return, nullptr, &args));
  for (size_t size : {args.StackSize + 1, SIZE_MAX}) {
    args.StackSize = size;
    EXPECT_FAILS(xrtCoGo(sched_, Return, nullptr, &args), false, XERR_RANGE);
  }
  sched_.Run();
}

TEST_F(Stack, IsAlignedForVectorCodeAtAnySize) {
  for (size_t size = 65536 - 20; size < 65536 + 20; size++) {
    sched_.Spawn([] { EXPECT_EQ(Number(__builtin_frame_address(0)) % 16, 0U); }, WithStack(size));
  }
  sched_.Run();
}

TEST_F(Stack, IsNotSharedAndRaisesNoAlarmWhenReused) {
  for (size_t wave = 1; wave <= 3; wave++) {
    for (int i = 0; i < 80; i++) {
      sched_.Spawn([=] {
        size_t size = wave * 9000;
        auto* bytes = static_cast<char*>(memset(__builtin_alloca(size), i, size));
        xrtCoYield();
        EXPECT_EQ(std::string(bytes, size), std::string(size, char(i)));
      });
    }
    sched_.Run();
  }
}

TEST_F(Stack, UnwindsToACleanEnd) {
  sched_.Spawn([] {
    int frames = 0;
    auto count = [](_Unwind_Context*, void* total) {
      return ++*static_cast<int*>(total) < 50 ? _URC_NO_REASON : _URC_NORMAL_STOP;
    };
    EXPECT_EQ(_Unwind_Backtrace(count, &frames), _URC_END_OF_STACK);
    EXPECT_GT(frames, 2);
  });
  sched_.Run();
}

TEST_F(Stack, EachCoroutineKeepsItsRoundingMode) {
  for (int mode : {FE_UPWARD, FE_DOWNWARD}) {
    sched_.Spawn([mode] {
      volatile double one = 1, three = 3;
      EXPECT_EQ(std::fegetround(), FE_TONEAREST);
      std::fesetround(mode);
      volatile double before = one / three;
      xrtCoYield();
      EXPECT_EQ(std::fegetround(), mode);
      EXPECT_EQ(one / three, before);
    });
  }
  sched_.Run();
  EXPECT_EQ(std::fegetround(), FE_TONEAREST);
}

TEST_F(Stack, ACoroutineStartsWithItsSpawnersRoundingModeWhoeverRanBefore) {
  for (int mode : {FE_UPWARD, FE_TONEAREST, FE_DOWNWARD}) {
    std::fesetround(mode);
    sched_.Spawn([mode] {
      EXPECT_EQ(std::fegetround(), mode);
      std::fesetround(FE_TOWARDZERO);
    });
  }
  std::fesetround(FE_TONEAREST);
  sched_.Run();
  EXPECT_EQ(std::fegetround(), FE_TONEAREST);
}

TEST_F(Stack, IsOfItsOwnSizeWhoeverRanBefore) {
  constexpr size_t kSmall = 16 << 10, kLarge = 1 << 20;
  for (size_t size : {kSmall, kLarge, kLarge, kSmall, kLarge}) {
    sched_.Spawn(
        [size] {
          if (size == kSmall) return;
          auto* bytes = static_cast<volatile char*>(__builtin_alloca(size / 2));
          for (size_t i = size / 2; i > 0; i -= 1024) bytes[i - 1] = 1;
          EXPECT_EQ(bytes[1023], 1);
        },
        WithStack(size));
  }
  sched_.Run();
}

TEST_F(Stack, CoroutinesSuspendedInCatchBlocksKeepTheirOwnExceptions) {
  for (int own : {1, 2}) {
    sched_.Spawn([own] {
      EXPECT_FALSE(std::current_exception());
      try {
        try {
          throw own;
        } catch (int) {
          xrtCoYield();
          throw;
        }
      } catch (int caught) {
        xrtCoYield();
        EXPECT_EQ(caught, own);
      }
    });
  }
  sched_.Run();
}

TEST_F(Stack, UnwindingInOneCoroutineIsNotSeenByAnother) {
  struct Yielder {
    ~Yielder() {
      xrtCoYield();
      EXPECT_EQ(std::uncaught_exceptions(), 1);
    }
  };
  auto unwind = [] {
    Yielder yielder;
    throw 1;
  };
  sched_.Spawn([&] { EXPECT_THROW(unwind(), int); });
  sched_.Spawn([] { EXPECT_EQ(std::uncaught_exceptions(), 0); });
  sched_.Run();
}

#ifndef _WIN32
std::atomic<int> signals_seen;

TEST_F(Stack, SurvivesSignalsInMidSwitch) {
  struct sigaction action = {};
  action.sa_handler = [](int) {
    volatile char scribble[1024];
    for (volatile char& each : scribble) each = -1;
    signals_seen++;
  };
  ASSERT_EQ(sigaction(SIGUSR1, &action, nullptr), 0);
  signals_seen = 0;
  constexpr int kSignals = 300;
  for (int step : {3, 5}) {
    sched_.Spawn([step] {
      int64_t turns = 0, sum = 0;
      for (; signals_seen < kSignals; turns++, sum += step) xrtCoYield();
      EXPECT_EQ(sum, turns * step);
    });
  }
  Thread signaller([target = pthread_self()] {
    WaitUntil([&] { return signals_seen >= kSignals || pthread_kill(target, SIGUSR1) != 0; });
  });
  sched_.Run();
}

TEST_F(Stack, TheSignalMaskIsTheThreads) {
  sigset_t only, before;
  sigemptyset(&only);
  sigaddset(&only, SIGUSR2);
  sched_.Spawn([&] { pthread_sigmask(SIG_BLOCK, &only, nullptr); });
  sched_.Run();
  pthread_sigmask(SIG_UNBLOCK, &only, &before);
  EXPECT_TRUE(sigismember(&before, SIGUSR2));
}
#endif

}  // namespace
}  // namespace xrt_testing
