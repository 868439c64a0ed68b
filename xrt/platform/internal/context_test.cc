#include "xrt/platform/internal/context.h"

#include <cfenv>

#include "xrt/testing/testing.h"

extern "C" {
#include "xrt/platform/internal/cxx_runtime.h"
#include "xrt/platform/internal/pages.h"
}

namespace xrt_testing {
namespace {

void *ours, *theirs;
std::string trace;

class ContextSwitch : public testing::Test {
 protected:
  static constexpr size_t kSize = 256 << 10;
  // How Valgrind is told about a stack.
  static constexpr uintptr_t kRegister = 0x1501, kDeregister = 0x1502;

  ContextSwitch() {
    uintptr_t request[XRT_VALGRIND_WORDS] = {kRegister, Number(stack_), Number(stack_ + kSize - 1)};
    valgrind_id_ = xrt_valgrind_request(request);
    trace.clear();
  }
  ~ContextSwitch() override {
    uintptr_t request[XRT_VALGRIND_WORDS] = {kDeregister, valgrind_id_};
    xrt_valgrind_request(request);
    xrt_pages_unmap(stack_, kSize);
  }

  void* Make(void (*entry)()) {
    return xrt_context_make(stack_, kSize, entry, xrt_float_controls_get());
  }

  char* stack_ = xrt_pages_map(kSize);
  uintptr_t valgrind_id_;
};

TEST_F(ContextSwitch, GoesBackAndForthAndLeavesForGood) {
  theirs = Make([] {
    for (char letter : {'a', 'b'}) {
      trace += letter;
      xrt_context_switch(&theirs, ours);
    }
    trace += 'c';
    xrt_context_jump(ours);
  });
  for (char digit : {'1', '2', '3'}) {
    trace += digit;
    xrt_context_switch(&ours, theirs);
  }
  EXPECT_EQ(trace, "1a2b3c");
}

TEST_F(ContextSwitch, RunsAlignedOnTheStackThatItWasGiven) {
  static uintptr_t frame;
  xrt_context_switch(&ours, Make([] {
    frame = Number(__builtin_frame_address(0));
    xrt_context_jump(ours);
  }));
  EXPECT_LT(frame - Number(stack_), kSize);
  EXPECT_EQ(frame % 16, 0U);
}

TEST_F(ContextSwitch, StartsWithItsMakersRoundingModeAndKeepsItsOwn) {
  std::fesetround(FE_UPWARD);
  theirs = Make([] {
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    std::fesetround(FE_DOWNWARD);
    xrt_context_switch(&theirs, ours);
    EXPECT_EQ(std::fegetround(), FE_DOWNWARD);
    xrt_context_jump(ours);
  });
  std::fesetround(FE_TONEAREST);
  for (int i = 0; i < 2; i++) {
    xrt_context_switch(&ours, theirs);
    EXPECT_EQ(std::fegetround(), FE_TONEAREST);
  }
}

TEST_F(ContextSwitch, FloatControlsCanBeKeptForLater) {
  std::fesetround(FE_UPWARD);
  xrt_float_controls controls = xrt_float_controls_get();
  std::fesetround(FE_TONEAREST);
  if (controls == XRT_NO_FLOAT_CONTROLS) GTEST_SKIP() << "this back end cannot read them";
  auto entry = [] {
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    xrt_context_jump(ours);
  };
  xrt_context_switch(&ours, xrt_context_make(stack_, kSize, entry, controls));
  xrt_float_controls_set(controls);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
}

TEST(CxxRuntime, IsFoundWithEachThreadsOwnExceptions) {
  xrt_cxx_runtime runtime = xrt_cxx_runtime_find();
  ASSERT_NE(runtime.exceptions, nullptr);
  EXPECT_FALSE(runtime.must_ask);
  EXPECT_EQ(*runtime.next_library, nullptr);
  EXPECT_EQ(runtime.exceptions->caught, nullptr);
  try {
    throw 1;
  } catch (int) {
    EXPECT_NE(runtime.exceptions->caught, nullptr);
    Thread([] { EXPECT_EQ(xrt_cxx_runtime_find().exceptions->caught, nullptr); }).Join();
  }
}

}  // namespace
}  // namespace xrt_testing
