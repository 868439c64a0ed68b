#include "xrt/testing/value_cases.h"

#include "xrt/channel/value.h"
#include "xrt/testing/channel.h"

namespace xrt_testing {
namespace {

constexpr xdeadline kNever = XRT_DEADLINE_NEVER;

// `count` items, no two alike, after one byte that makes them misaligned.
std::string Items(size_t size, size_t count) {
  std::string bytes(1 + size * count, '.');
  for (size_t i = 1; i < bytes.size(); i++) bytes[i] = static_cast<char>(i % 251);
  return bytes;
}

TEST_P(ValueCases, ItemsOfAnySizeArriveWholeInOrderAndWithoutAllocating) {
  constexpr size_t kCount = 40;
  for (size_t size : {0, 1, 3, 8, 64, 65536}) {
    for (size_t capacity : {0, 1, 3, 7}) {
      for (int batched = 0; batched < 4; batched++) {
        Channel channel(xrtChannelCreateSized(size, capacity));
        std::string sent = Items(size, kCount), received(sent.size(), '.');
        Thread sender = Start([&] {
          Allocations allocations;
          for (size_t i = 0, done = 1; i < kCount; i += done) {
            const char* next = &sent[1 + i * size];
            ASSERT_EQ(batched & 1 ? GetParam().send_many(channel, next, 10, &done, kNever)
                                  : GetParam().send(channel, next, kNever),
                      XWAIT_OK);
            ASSERT_EQ(done, batched & 1 ? 10U : 1U);
          }
          EXPECT_EQ(allocations.count(), 0U);
        });
        Run([&] {
          for (size_t i = 0, done = 1; i < kCount; i += done) {
            char* next = &received[1 + i * size];
            ASSERT_EQ(batched & 2
                          ? GetParam().recv_many(channel, next, std::min<size_t>(4, kCount - i),
                                                 &done, kNever)
                          : GetParam().recv(channel, next, kNever),
                      XWAIT_OK);
          }
        });
        EXPECT_TRUE(sent == received) << size << " bytes, capacity " << capacity;
        EXPECT_EQ(xrtChannelCount(channel), 0U);
      }
    }
  }
}

TEST_P(ValueCases, ASignalHasAnExactCapacityAndNeedsNoValue) {
  for (int capacity : {2, 5}) {
    Channel channel(xrtChannelCreateSized(0, capacity));
    Run([&] {
      for (int i = 0; i <= capacity; i++) {
        EXPECT_EQ(GetParam().send(channel, nullptr, 0), i < capacity ? XWAIT_OK : XWAIT_TIMEOUT);
      }
      EXPECT_EQ(GetParam().recv(channel, nullptr, 0), XWAIT_OK);
    });
    EXPECT_EQ(xrtChannelCount(channel), size_t(capacity - 1));
  }
}

TEST_P(ValueCases, ANullOutputDiscardsAndClosedZeroesTheOutput) {
  for (size_t size : {3, 8}) {
    Channel channel(xrtChannelCreateSized(size, 0));
    std::string out(size + 1, 'x');
    Thread receiver = Start([&] {
      EXPECT_EQ(GetParam().recv(channel, nullptr, kNever), XWAIT_OK);
      EXPECT_EQ(GetParam().recv(channel, out.data(), 0), XWAIT_TIMEOUT);
      EXPECT_EQ(out, std::string(size + 1, 'x'));
      EXPECT_EQ(GetParam().recv(channel, out.data(), kNever), XWAIT_CLOSED);
      EXPECT_EQ(GetParam().recv(channel, nullptr, kNever), XWAIT_CLOSED);
    });
    Run([&] { EXPECT_EQ(GetParam().send(channel, "12345678", kNever), XWAIT_OK); });
    channel.AwaitWaiters(1);
    xrtChannelClose(channel);
    receiver.Join();
    EXPECT_EQ(out, std::string(size, '\0') + 'x');
  }
}

TEST_P(ValueCases, ABatchThatEndsEarlySaysHowManyWent) {
  // The token stays cancelled, so that ending comes last.
  for (auto [ending, capacity] : {std::pair{XWAIT_TIMEOUT, 3},
                                  {XWAIT_TIMEOUT, 5},
                                  {XWAIT_CLOSED, 3},
                                  {XWAIT_CLOSED, 5},
                                  {XWAIT_CANCELLED, 5}}) {
    Channel channel(capacity);
    Numbers items = {1, 2, 3, 4, 5, 6, 7};
    size_t done = 99;
    Thread sender = Start([&, ending = ending] {
      xdeadline deadline = ending == XWAIT_TIMEOUT ? xrtDeadlineAfter(1) : kNever;
      EXPECT_EQ(GetParam().send_many(channel, items.data(), 7, &done, deadline), ending);
    });
    if (ending != XWAIT_TIMEOUT) channel.AwaitWaiters(1);
    if (ending == XWAIT_CLOSED) xrtChannelClose(channel);
    if (ending == XWAIT_CANCELLED) Cancel();
    sender.Join();
    EXPECT_EQ(done, size_t(capacity));
    EXPECT_EQ(channel.Drain(), Numbers(items.begin(), items.begin() + capacity));
  }
}

TEST_P(ValueCases, RecvManyWaitsForOneAndTakesWhatIsThere) {
  for (int capacity : {4, 5}) {
    Channel channel(capacity);
    Numbers items = {1, 2, 3}, out(5, 9);
    size_t sent = 0, done = 0;
    Thread receiver = Start(
        [&] { EXPECT_EQ(GetParam().recv_many(channel, out.data(), 5, &done, kNever), XWAIT_OK); });
    channel.AwaitWaiters(1);
    Run([&] {
      EXPECT_EQ(GetParam().send_many(channel, items.data(), 3, &sent, kNever), XWAIT_OK);
    });
    receiver.Join();
    EXPECT_EQ(done, 3U);
    EXPECT_EQ(out, (Numbers{1, 2, 3, 9, 9}));
    xrtChannelClose(channel);
    Run([&] {
      EXPECT_EQ(GetParam().recv_many(channel, out.data(), 4, &done, kNever), XWAIT_CLOSED);
    });
    EXPECT_EQ(done, 0U);
    EXPECT_EQ(out, (Numbers{0, 0, 0, 0, 9}));
  }
}

TEST_P(ValueCases, BadArgumentsAreRefusedAndMoveNothing) {
  Channel channel(4, {7});
  Numbers items(2);
  size_t done = 99;
  const ValueSpelling& calls = GetParam();
  Run([&] {
    EXPECT_FAILS(calls.send(channel, nullptr, 0), XWAIT_ERROR, XERR_ARGUMENT);
    EXPECT_FAILS(calls.send(channel, channel, 0), XWAIT_ERROR, XERR_ARGUMENT);
    EXPECT_FAILS(calls.send_many(channel, nullptr, 2, &done, 0), XWAIT_ERROR, XERR_ARGUMENT);
    EXPECT_EQ(done, 0U);
    EXPECT_FAILS(calls.send_many(nullptr, items.data(), 2, &done, 0), XWAIT_ERROR, XERR_ARGUMENT);
    EXPECT_FAILS(calls.send_many(channel, items.data(), SIZE_MAX, &done, 0), XWAIT_ERROR,
                 XERR_RANGE);
    EXPECT_FAILS(calls.recv_many(channel, items.data(), 2, nullptr, 0), XWAIT_ERROR, XERR_ARGUMENT);
    EXPECT_FAILS(calls.recv_many(channel, items.data(), 0, &done, 0), XWAIT_ERROR, XERR_ARGUMENT);
    EXPECT_EQ(calls.send_many(channel, nullptr, 0, &done, 0), XWAIT_OK);
  });
  EXPECT_EQ(channel.Drain(), Numbers{7});
}

}  // namespace
}  // namespace xrt_testing
