#include "xrt/cosched/io.h"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "xrt/testing/coroutine.h"
#include "xrt/testing/socket.h"

namespace xrt_testing {
namespace {

constexpr xdeadline kNever = XRT_DEADLINE_NEVER;

int LowestFreeDescriptor() {
  int fd = open("/dev/null", O_RDONLY);
  close(fd);
  return fd;
}

class Io : public testing::Test {
 protected:
  Io() { Connect(); }
  ~Io() override {
    for (int fd : ends_) close(fd);
  }
  void Connect() { ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends_), 0); }
  void Poke() { ASSERT_EQ(write(ends_[1], "x", 1), 1); }
  xwaitresult Read(xdeadline deadline = kNever) {
    char byte;
    size_t done;
    return xrtCoFdRead(ends_[0], &byte, 1, &done, deadline);
  }
  xwaitresult Flood(size_t* done) {
    return xrtCoFdWrite(ends_[0], big_.data(), big_.size(), done, kNever);
  }

  int ends_[2];
  std::string big_ = std::string(4 << 20, 'b');
  Scheduler sched_;
};

TEST_F(Io, CarriesMoreThanFitsThroughASocketAndAPipe) {
  int pipe_ends[2];
  ASSERT_EQ(pipe(pipe_ends), 0);
  for (size_t i = 0; i < big_.size(); i += 97) big_[i] = static_cast<char>(i);
  for (int* ends : {ends_, pipe_ends}) {
    std::string received(big_.size() + 1, 0);
    size_t total = 0;
    sched_.Spawn([&] {
      for (size_t done; xrtCoFdRead(ends[0], &received[total], received.size() - total, &done,
                                    kNever) == XWAIT_OK;)
        total += done;
    });
    sched_.Spawn([&] {
      size_t done;
      EXPECT_EQ(xrtCoFdWrite(ends[1], big_.data(), big_.size(), &done, kNever), XWAIT_OK);
      EXPECT_TRUE(xrtCoFdClose(std::exchange(ends[1], -1)));
    });
    sched_.Run();
    EXPECT_TRUE(received.substr(0, total) == big_);
  }
  close(pipe_ends[0]);
}

TEST_F(Io, ReadyBeatsCancelledBeatsTheDeadline) {
  xcoro* reader = sched_.Spawn([&] {
    EXPECT_EQ(Read(), XWAIT_CANCELLED);
    EXPECT_EQ(Read(0), XWAIT_CANCELLED);
    Poke();
    EXPECT_EQ(xrtCoFdWaitReadable(ends_[0], 0), XWAIT_OK);
    EXPECT_EQ(xrtCoFdWaitWritable(ends_[0], 0), XWAIT_OK);
    EXPECT_EQ(Read(0), XWAIT_OK);
    xrtCoShield(true);
    xdeadline deadline = xrtDeadlineAfter(2);
    EXPECT_EQ(xrtCoFdWaitReadable(ends_[0], deadline), XWAIT_TIMEOUT);
    EXPECT_GE(xrtMonotonicNow(), deadline);
  });
  sched_.Settle();
  Thread canceller([&] { xrtCoCancel(reader); });
  sched_.Run();
}

TEST_F(Io, OneReaderAndOneWriterWaitAtOnceAndCloseWakesBoth) {
  size_t written = 0;
  sched_.Spawn([&] {
    EXPECT_EQ(Read(), XWAIT_OK);
    EXPECT_EQ(Read(), XWAIT_CLOSED);
  });
  sched_.Spawn([&] { EXPECT_EQ(Flood(&written), XWAIT_CLOSED); });
  sched_.Spawn([&] { EXPECT_FAILS(Read(), XWAIT_ERROR, XERR_STATE); });
  sched_.Settle();
  Poke();
  sched_.Settle();
  EXPECT_EQ(xrtCoSchedAlive(sched_), 2U);
  EXPECT_TRUE(xrtCoFdClose(std::exchange(ends_[0], -1)));
  sched_.Run();
  EXPECT_TRUE(written > 0 && written < big_.size());
}

TEST_F(Io, AReusedNumberInheritsNothing) {
  int number = ends_[0], old_peer = ends_[1], copy = dup(number);
  sched_.Spawn([&] { EXPECT_EQ(Read(), XWAIT_CLOSED); });
  sched_.Settle();
  sched_.Spawn([&] {  // Runs after the reader has been readied, and before it.
    EXPECT_TRUE(xrtCoFdClose(number));
    Connect();
    EXPECT_EQ(ends_[0], number);
    EXPECT_EQ(xrtCoFdWaitReadable(number, xrtDeadlineAfter(2)), XWAIT_TIMEOUT);
  });
  Poke();
  sched_.Run();
  close(old_peer);
  close(copy);
}

TEST_F(Io, AWriteToADeadPeerIsAnErrorAndNoSignal) {
  int pipe_ends[2];
  ASSERT_EQ(pipe(pipe_ends), 0);
  close(pipe_ends[0]);
  close(std::exchange(ends_[1], -1));
  sched_.Spawn([&] {
    for (int fd : {ends_[0], pipe_ends[1]}) {
      size_t done;
      xwaitresult result = xrtCoFdWrite(fd, "x", 1, &done, kNever);
      EXPECT_EQ(errno, EPIPE);
      EXPECT_EQ(result, XWAIT_ERROR);
      EXPECT_EQ(xrtErrorCode(xrtGetError()), EPIPE);
      EXPECT_STREQ(xrtErrorMessage(xrtGetError()), "write: Broken pipe");
      EXPECT_TRUE(FailedWith(XERR_IO));
    }
  });
  sched_.Run();
  close(pipe_ends[1]);
}

TEST_F(Io, AcceptsAndConnects) {
  Loopback address;
  socklen_t size = sizeof address;
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  ASSERT_TRUE(bind(listener, address.get(), size) == 0 && listen(listener, 1) == 0 &&
              getsockname(listener, address.get(), &size) == 0);
  xcoro* server = sched_.Spawn([&] {
    int connection;
    EXPECT_EQ(xrtCoFdAccept(listener, &connection, kNever), XWAIT_OK);
    EXPECT_TRUE(xrtCoFdClose(connection) && xrtCoFdClose(listener));
  });
  sched_.Spawn([&] {
    for (xwaitresult expected : {XWAIT_OK, XWAIT_ERROR}) {
      int fd = socket(AF_INET, SOCK_STREAM, 0);
      EXPECT_EQ(xrtCoFdConnect(fd, address.get(), size, kNever), expected);
      xrtCoJoin(server);
      close(fd);
    }
    EXPECT_EQ(xrtErrorCode(xrtGetError()), ECONNREFUSED);
  });
  sched_.Run();
}

TEST_F(Io, BusyCoroutinesStarveNoDescriptor) {
  bool done = false;
  sched_.Spawn([&] { done = Read() == XWAIT_OK; });
  sched_.Spawn([&] {
    Poke();
    while (!done) xrtCoYield();
  });
  sched_.Run();
}

TEST_F(Io, OtherThreadsWakeASchedulerThatSleepsOnDescriptors) {
  std::atomic<xcoro*> parked = nullptr;
  Thread owner([&] {
    Scheduler sched;
    sched.Spawn([&] { EXPECT_EQ(Read(), XWAIT_OK); });
    sched.Spawn([&] {
      for (int i = 0; i < 3; i++) {
        parked = xrtCoCurrent();
        EXPECT_EQ(xrtCoPark(), XWAIT_OK);
      }
      Poke();
    });
    sched.Run();
  });
  for (int i = 0; i < 3; i++) {
    WaitUntil([&] { return parked != nullptr; });
    owner.WaitUntilAsleep();
    xrtCoWake(parked.exchange(nullptr));
  }
}

TEST_F(Io, ASchedulerThatWaitsForNoDescriptorOpensNone) {
  int lowest = LowestFreeDescriptor();
  sched_.Spawn([&] {
    xrtCoSleep(1);
    Poke();
    EXPECT_EQ(Read(), XWAIT_OK);
  });
  sched_.Run();
  EXPECT_EQ(LowestFreeDescriptor(), lowest);
}

TEST_F(Io, RunningOutOfMemoryIsAnError) {
  sched_.Spawn([&] {
    for (int nth = 0;; nth++) {
      FailAllocation failure(nth);
      xwaitresult result = Read(xrtDeadlineAfter(5));
      EXPECT_TRUE(failure.happened() ? result == XWAIT_ERROR && FailedWith(XERR_MEMORY)
                                     : result == XWAIT_TIMEOUT);
      if (!failure.happened()) break;
    }
  });
  sched_.Run();
}

TEST_F(Io, RefusesBadArguments) {
  EXPECT_FAILS(Read(), XWAIT_ERROR, XERR_STATE);
  EXPECT_FAILS(xrtCoFdClose(-1), false, XERR_ARGUMENT);
  int closed = LowestFreeDescriptor(), connection;
  EXPECT_FAILS(xrtCoFdClose(closed), false, XERR_IO);
  sched_.Spawn([&] {
    size_t done;
    EXPECT_FAILS(xrtCoFdWaitReadable(-1, kNever), XWAIT_ERROR, XERR_ARGUMENT);
    EXPECT_FAILS(xrtCoFdWaitWritable(closed, kNever), XWAIT_ERROR, XERR_IO);
    EXPECT_FAILS(xrtCoFdAccept(closed, &connection, kNever), XWAIT_ERROR, XERR_IO);
    EXPECT_FAILS(xrtCoFdRead(ends_[0], nullptr, 1, &done, kNever), XWAIT_ERROR, XERR_ARGUMENT);
    EXPECT_FAILS(xrtCoFdWrite(ends_[0], "x", 1, nullptr, kNever), XWAIT_ERROR, XERR_ARGUMENT);
    EXPECT_FAILS(xrtCoFdConnect(ends_[0], nullptr, 0, kNever), XWAIT_ERROR, XERR_ARGUMENT);
  });
  sched_.Run();
}

}  // namespace
}  // namespace xrt_testing
