// Counts what operator new and the library's allocator are asked for, and has the first fail.

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <new>

#include "xrt/cxx/cxx.h"
#include "xrt/cxx/testing/testing.h"
#include "xrt/testing/testing.h"

namespace {

thread_local size_t news = 0;
thread_local bool is_out_of_memory = false;

}  // namespace

void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  news++;
  return is_out_of_memory ? nullptr : std::malloc(size ? size : 1);
}

void* operator new(size_t size) {
  void* block = operator new(size, std::nothrow);
  if (!block) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { std::free(block); }
void operator delete(void* block, const std::nothrow_t& /*tag*/) noexcept { std::free(block); }

namespace xrt_testing {
namespace {

using namespace std::chrono_literals;
using xrt::Status;
using AllocationTest = CxxTest;

template <typename Work>
size_t AllocationsOf(Work work) {
  const Allocations in_library;
  const size_t before = news;
  work();
  return in_library.count() + news - before;
}

template <typename T>
void ExpectNoAllocation() {
  const xrt::Channel<T> channel(2);
  const xrt::Topic<T> topic;
  const xrt::Subscription<T> subscription = topic.subscribe(1);
  const xrt::Token token;
  int handled = 0;
  const auto work = [&] {
    xrt::Sender<T> copy;
    copy = channel;
    handled += channel.recv({1us, token}).status() == Status::timeout;
    handled += copy.send(T{}) && channel.try_send(T{}) && channel.send_evict(T{});
    handled += channel.recv() && channel.try_recv();
    xrt::select(xrt::on_recv(channel, [] {}), xrt::on_deadline(1us, [&] { handled++; }));
    xrt::select(xrt::on_send(channel, T{}, [&] { handled++; }), xrt::on_cancel(token, [] {}));
    channel.close();
    for ([[maybe_unused]] const T& value : channel) handled++;
    handled += topic.publish(T{}) && subscription.recv();
  };
  EXPECT_EQ(AllocationsOf(work), 0u);
  EXPECT_EQ(handled, 7);
}

TEST_F(AllocationTest, NoneForTriviallyCopyableValues) {
  struct Large {
    char bytes[1000];
  };
  const auto check = [] {
    ExpectNoAllocation<uintptr_t>();
    ExpectNoAllocation<Large>();
  };
  check();
  xrt::Pool(1).go(check);
}

TEST_F(AllocationTest, OneForAnyOtherValue) {
  const xrt::Channel<Tracked> channel(1);
  EXPECT_EQ(AllocationsOf([&] { channel.send(Tracked(1)), channel.recv(); }), 1u);
}

TEST_F(AllocationTest, RunningOutLeavesTheValueWithTheSender) {
  const xrt::Channel<Tracked> channel(1);
  Tracked value(1);
  is_out_of_memory = true;
  const Status sent = channel.send(std::move(value));
  // NOLINTNEXTLINE(bugprone-use-after-move)
  const Status selected = xrt::select(xrt::on_send(channel, std::move(value), [] {}));
  is_out_of_memory = false;
  EXPECT_EQ(sent.error_kind(), XERR_MEMORY);
  EXPECT_EQ(selected.error_kind(), XERR_MEMORY);
  EXPECT_EQ(value.number(), 1);  // NOLINT(bugprone-use-after-move)
}

}  // namespace
}  // namespace xrt_testing
