// What Windows expects of a stack, and of a switch.

#ifdef _WIN32

#include <csetjmp>

#include "xrt/testing/coroutine.h"

namespace xrt_testing {
namespace {

constexpr size_t kKiB = 1024;

void InCoroutine(std::function<void()> body, size_t stack_size = 0) {
  Scheduler sched;
  sched.Spawn(std::move(body), WithStack(stack_size));
  sched.Run();
}

struct Bounds {
  Bounds() { GetCurrentThreadStackLimits(&low, &high); }
  bool operator==(const Bounds& other) const { return low == other.low && high == other.high; }
  ULONG_PTR low, high;
};

TEST(WindowsStack, TheThreadKnowsTheBoundsOfWhicheverItIsOn) {
  Bounds of_thread;
  Scheduler sched;
  for (size_t size : {64 * kKiB, 64 * kKiB, 1024 * kKiB}) {
    sched.Spawn(
        [=] {
          Bounds own;
          auto* block = reinterpret_cast<NT_TIB*>(NtCurrentTeb());
          EXPECT_LT(own.high - Number(&own), 8 * kKiB);
          EXPECT_NEAR(own.high - Number(block->StackLimit), size, kKiB);
          EXPECT_LT(own.low, Number(block->StackLimit));
          xrtCoYield();
          EXPECT_TRUE(Bounds() == own);
        },
        WithStack(size));
  }
  sched.Run();
  EXPECT_TRUE(Bounds() == of_thread);
}

TEST(WindowsStack, ALongjmpUnwindsWithinIt) {
  int landings = 0;
  InCoroutine([&] {
    static std::jmp_buf target;
    if (setjmp(target) == 0) {
      xrtCoYield();
      std::longjmp(target, 1);
    }
    landings++;
  });
  EXPECT_EQ(landings, 1);
}

TEST(WindowsStack, EachCoroutineKeepsItsVectorRegisters) {
  Scheduler sched;
  for (uint64_t own : {100, 200}) {
    sched.Spawn([own] {
      uint64_t sum = own;
      asm volatile(R"(
          .irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
          movq %0, %%xmm\n
          pshufd $0x44, %%xmm\n, %%xmm\n
          .endr
          subq $32, %%rsp
          call xrtCoYield
          addq $32, %%rsp
          .irp n, 7, 8, 9, 10, 11, 12, 13, 14, 15
          paddq %%xmm\n, %%xmm6
          .endr
          pshufd $0xee, %%xmm6, %%xmm6
          movq %%xmm6, %0)"
                   : "+b"(sum)
                   :
                   : "rax", "rcx", "rdx", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2", "xmm3",
                     "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12",
                     "xmm13", "xmm14", "xmm15", "memory");
      EXPECT_EQ(sum, 10 * own);
    });
  }
  sched.Run();
}

// Has the process end with status 7 if its filter gets an exception with that code.
template <DWORD kCode>
void ExitOn() {
  SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* what) -> LONG {
    return TerminateProcess(GetCurrentProcess(),
                            what->ExceptionRecord->ExceptionCode == kCode ? 7 : 8);
  });
}

TEST(WindowsStackDeathTest, AFaultReachesTheProgramsFilter) {
  auto fault = [] { *static_cast<volatile char*>(Item(16)) = 1; };
  EXPECT_EXIT((ExitOn<EXCEPTION_ACCESS_VIOLATION>(), InCoroutine(fault)),
              testing::ExitedWithCode(7), "");
}

TEST(WindowsStackDeathTest, AnOverflowIsReportedAsOneBeforeItReachesANeighbour) {
  auto overflow = [] {
    for (size_t used = 0; used < 96 * kKiB; used += 256) {
      *static_cast<volatile char*>(__builtin_alloca(256)) = 1;
    }
  };
  auto run = [&] {
    Scheduler sched;
    for (int i = 0; i < 7; i++) sched.Spawn([] { xrtCoYield(); }, WithStack(64 * kKiB));
    sched.Spawn(overflow, WithStack(64 * kKiB));
    sched.Run();
  };
  EXPECT_EXIT((ExitOn<EXCEPTION_STACK_OVERFLOW>(), run()), testing::ExitedWithCode(7), "");
}

TEST(WindowsStackDeathTest, AnExceptionThatNobodyCatchesTerminates) {
  auto run = [] {
    std::set_terminate([] { _exit(7); });
    InCoroutine([] { throw 1; });
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(7), "");
}

}  // namespace
}  // namespace xrt_testing

#endif  // _WIN32
