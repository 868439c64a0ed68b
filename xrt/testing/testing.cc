#include "xrt/testing/testing.h"

#include <cstdlib>

namespace xrt_testing {
namespace {

std::atomic<int64_t> live_blocks;
thread_local size_t allocation_count, allocation_bytes;
thread_local int64_t until_failure = -1;
// Relaxed, so that they hide no race. The first counts down, and then through the failures.
std::atomic<int64_t> until_any_failure, failures_in_a_row;

bool FailsForAnyThread() {
  int64_t count = failures_in_a_row.load(std::memory_order_relaxed);
  if (count == 0) return false;
  int64_t left = until_any_failure.fetch_sub(1, std::memory_order_relaxed);
  return left <= 0 && left > -count;
}

void* Reallocate(void* /*context*/, void* block, size_t size) {
  // No test needs a terabyte, and the sanitizers' own allocators would stop at such a request.
  if ((until_failure >= 0 && until_failure-- == 0) || size > (size_t{1} << 40)) return nullptr;
  if (FailsForAnyThread()) return nullptr;
  allocation_count++;
  allocation_bytes += size;
  if (!block) live_blocks.fetch_add(1, std::memory_order_relaxed);
  return realloc(block, size);
}

void* Allocate(void* context, size_t size) { return Reallocate(context, nullptr, size); }

void Free(void* /*context*/, void* block) {
  live_blocks.fetch_sub(1, std::memory_order_relaxed);
  free(block);
}

// Before any static initializer can use the library.
__attribute__((constructor(101))) void InstallAllocator() {
  xallocator allocator = {nullptr, Allocate, Reallocate, Free};
  if (!xrtSetAllocator(&allocator)) abort();
}

class LeakCheck : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& /*test*/) override {
    xrtClearError();
    before_ = LiveBlocks();
  }
  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    EXPECT_EQ(LiveBlocks(), before_) << "the case leaked";
  }
  int64_t before_ = 0;
};

[[maybe_unused]] const bool kChecksLeaks = [] {
  testing::UnitTest::GetInstance()->listeners().Append(new LeakCheck);
  return true;
}();

}  // namespace

testing::AssertionResult FailedWith(xerrkind kind) {
  xerrkind actual = xrtErrorKind(xrtGetError());
  std::string message = xrtErrorMessage(xrtGetError());
  xrtClearError();
  if (actual == kind && !message.empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "error " << actual << " (" << message << "), not " << kind;
}

void WaitUntil(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::microseconds(1));
}

Allocations::Allocations() : count_before_(allocation_count), bytes_before_(allocation_bytes) {}
size_t Allocations::count() const { return allocation_count - count_before_; }
size_t Allocations::bytes() const { return allocation_bytes - bytes_before_; }

int64_t LiveBlocks() { return live_blocks; }

FailAllocation::FailAllocation(int64_t nth) { until_failure = nth; }
FailAllocation::~FailAllocation() { until_failure = -1; }
bool FailAllocation::happened() const { return until_failure < 0; }

FailAnyAllocation::FailAnyAllocation(int64_t nth, int64_t count) {
  until_any_failure = nth;
  failures_in_a_row = count;
}
FailAnyAllocation::~FailAnyAllocation() { failures_in_a_row = 0; }
bool FailAnyAllocation::happened() const { return until_any_failure < 0; }

Thread::Thread(std::function<void()> body)
    : id_(std::make_unique<std::atomic<int>>(0)), thread_([id = id_.get(), body = std::move(body)] {
        *id = ThreadId();
        body();
      }) {}

void Thread::Join() {
  if (thread_.joinable()) thread_.join();
}

void Thread::WaitUntilAsleep() const {
  WaitUntil([this] { return ThreadSleeps(*id_); });
}

}  // namespace xrt_testing
