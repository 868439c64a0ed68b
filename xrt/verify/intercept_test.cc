// Counts the library's retries, and steps in at its system calls. The build routes those through
// the __wrap_ functions here.

#include <sys/eventfd.h>

#include <algorithm>
#include <climits>

#include "xrt/testing/channel.h"
#include "xrt/testing/coroutine.h"
#include "xrt/testing/socket.h"
#include "xrt/xrt.h"

namespace {

thread_local size_t channel_unlocks, accepts;
thread_local int accept_error, accept_failures;
thread_local std::function<void()> before_next_write;

void BeforeWrite() {
  if (auto step_in = std::exchange(before_next_write, nullptr)) step_in();
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" {
void __real_xrt_channel_unlock(void* channel);
decltype(accept4) __real_accept4;
decltype(eventfd_write) __real_eventfd_write;
decltype(write) __real_write;

void __wrap_xrt_channel_unlock(void* channel) {
  channel_unlocks++;
  __real_xrt_channel_unlock(channel);
}

int __wrap_accept4(int listener, sockaddr* address, socklen_t* size, int flags) {
  accepts++;
  if (accept_failures == 0) return __real_accept4(listener, address, size, flags);
  accept_failures--;
  errno = accept_error;
  return -1;
}

// One of these two wakes a scheduler that sleeps on descriptors.

int __wrap_eventfd_write(int fd, eventfd_t value) {
  BeforeWrite();
  int result = __real_eventfd_write(fd, value);
  EXPECT_EQ(result, 0);
  return result;
}

ssize_t __wrap_write(int fd, const void* buffer, size_t size) {
  BeforeWrite();
  return __real_write(fd, buffer, size);
}
}
// NOLINTEND(bugprone-reserved-identifier)

namespace xrt_testing {
namespace {

class Retries : public testing::Test {
 protected:
  static constexpr size_t kCases = 2000;

  Retries() {
    for (size_t i = 0; i < kCases; i++) channels_.emplace_back(8);
    std::sort(channels_.begin(), channels_.end(), std::less<xchannel*>());
  }

  // The most passes over the channels that `select` needs in any of a few calls.
  template <typename Select>
  double MostPasses(bool descending, Select select) {
    void* out;
    std::vector<xchannelcase> cases;
    cases.reserve(channels_.size());
    for (const Channel& channel : channels_) cases.push_back(xrtChannelCaseRecv(channel, &out));
    if (descending) std::reverse(cases.begin(), cases.end());
    size_t most = 0;
    for (int i = 0; i < 100; i++) {
      channel_unlocks = 0;
      EXPECT_NE(select(cases.data(), cases.size()).Wait, XWAIT_ERROR);
      most = std::max(most, channel_unlocks);
    }
    return static_cast<double>(most) / kCases;
  }

  static xchannelselectresult TryByPriority(const xchannelcase* cases, size_t count) {
    return xrtChannelSelectPriority(cases, count, 0, nullptr);
  }

  std::vector<Channel> channels_;
};

TEST_F(Retries, ATryNeedsTwoPassesAtMostBesideABusyChannel) {
  EXPECT_EQ(MostPasses(false, xrtChannelSelectTry), 1);
  std::atomic<bool> done = false;
  Thread busy([&] {
    for (void* out; !done; xrtChannelTryRecv(channels_[0], &out)) {
      xrtChannelTrySend(channels_[0], nullptr);
    }
  });
  for (bool descending : {false, true}) {
    EXPECT_LE(MostPasses(descending, xrtChannelSelectTry), 2.01);
    EXPECT_LE(MostPasses(descending, TryByPriority), 2.01);
  }
  done = true;
}

TEST_F(Retries, TriesByPriorityInOppositeOrdersDoNotKeepRestartingEachOther) {
  std::atomic<bool> done = false;
  Thread ascending([&] {
    while (!done) EXPECT_EQ(MostPasses(false, TryByPriority), 1);
  });
  for (int round = 0; round < 3; round++) EXPECT_LE(MostPasses(true, TryByPriority), 2.01);
  done = true;
}

class Accept : public testing::Test {
 protected:
  ~Accept() override { accept_failures = 0; }

  xwaitresult Take(int listener, xdeadline deadline) {
    int connection = -1;
    xwaitresult result = xrtCoFdAccept(listener, &connection, deadline);
    Descriptor closer(connection);
    return result;
  }

  Server server_;
  Scheduler sched_;
};

TEST_F(Accept, PassesOverConnectionsWithAPendingNetworkError) {
  sched_.Spawn([&] {
    for (int error : {ENETDOWN, EPROTO, ENOPROTOOPT, EHOSTDOWN, ENONET, EHOSTUNREACH, EOPNOTSUPP,
                      ENETUNREACH, ECONNABORTED, EINTR}) {
      Descriptor client = server_.Dial();
      ASSERT_EQ(xrtCoFdWaitReadable(server_, XRT_DEADLINE_NEVER), XWAIT_OK);
      accept_error = error, accept_failures = 3, accepts = 0;
      EXPECT_EQ(Take(server_, 0), XWAIT_OK) << error;
      EXPECT_EQ(accepts, 4U);
    }
  });
  sched_.Run();
}

TEST_F(Accept, DoesNotRetryOnASocketThatHasNoConnections) {
  sched_.Spawn([&] {
    accepts = 0;
    EXPECT_EQ(Take(Server(SOCK_DGRAM), XRT_DEADLINE_NEVER), XWAIT_ERROR);
    EXPECT_EQ(xrtErrorCode(xrtGetError()), EOPNOTSUPP);
    EXPECT_EQ(accepts, 1U);
  });
  sched_.Run();
}

TEST_F(Accept, LetsOthersRunAndHeedsItsTokenWhileErrorsKeepComing) {
  Descriptor client = server_.Dial();
  accept_error = ENETDOWN, accept_failures = INT_MAX;
  xcoro* acceptor =
      sched_.Spawn([&] { EXPECT_EQ(Take(server_, XRT_DEADLINE_NEVER), XWAIT_CANCELLED); });
  sched_.Spawn([&] { xrtCoCancel(acceptor); });
  sched_.Run();
  // A round of attempts before the pause in which it is cancelled, another if the pause was already
  // over by then, and a last one after it has seen the cancellation.
  constexpr int kAttemptsInARound = 4096;
  EXPECT_LE(INT_MAX - accept_failures, 3 * kAttemptsInARound);
}

// A scheduler on a thread of its own, which sleeps on a descriptor until its coroutine is
// cancelled, and is then freed at once.
class Notifying : public testing::Test {
 protected:
  Notifying() {
    WaitUntil([&] { return reader_ != nullptr; });
    owner_.WaitUntilAsleep();
  }

  SocketPair pair_;
  std::atomic<xcosched*> sched_ = nullptr;
  std::atomic<xcoro*> reader_ = nullptr;
  std::atomic<bool> has_run_ = false, is_freed_ = false;
  Thread owner_{[&] {
    {
      Scheduler sched;
      sched_ = sched;
      xcoro* reader = sched.Spawn([&] { xrtCoFdWaitReadable(pair_.near, XRT_DEADLINE_NEVER); });
      sched.Settle();
      reader_ = reader;
      sched.Run();
      has_run_ = true;
    }
    is_freed_ = true;
  }};

  // Posts until one post has had to notify, which shows that the scheduler slept in the poller.
  void PostUntilOneNotifies(std::function<void()> step_in) {
    before_next_write = std::move(step_in);
    WaitUntil([&] {
      Post();
      return !before_next_write;
    });
  }

  void Post() {
    xrtCoSchedPost(
        sched_, [](xcosched*, void*) {}, nullptr);
  }
};

TEST_F(Notifying, HappensWithNoLockHeldAndIsNoCancellationPoint) {
  int cancel_state = PTHREAD_CANCEL_ENABLE;
  PostUntilOneNotifies([&] {
    Post();  // Needs the mailbox's lock.
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  });
  EXPECT_EQ(cancel_state, PTHREAD_CANCEL_DISABLE);
  pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, &cancel_state);
  EXPECT_EQ(cancel_state, PTHREAD_CANCEL_ENABLE);
  xrtCoCancel(reader_);
}

TEST_F(Notifying, KeepsTheSchedulerAliveUntilItIsOver) {
  PostUntilOneNotifies([&] {
    pair_.far.Reset();  // Wakes it by other means.
    WaitUntil([&] { return has_run_.load(); });
    owner_.WaitUntilAsleep();
    EXPECT_FALSE(is_freed_);
  });
}

}  // namespace
}  // namespace xrt_testing
