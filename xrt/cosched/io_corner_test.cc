// The descriptor calls in the kernel's corner cases, in crowds, and at its limits.

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/un.h>

#include "xrt/cosched/io.h"
#include "xrt/testing/coroutine.h"
#include "xrt/testing/socket.h"

namespace xrt_testing {
namespace {

constexpr xdeadline kNever = XRT_DEADLINE_NEVER;

xwaitresult Read(int fd, xdeadline deadline = kNever, std::string* text = nullptr) {
  char buffer[16];
  size_t done;
  xwaitresult result = xrtCoFdRead(fd, buffer, sizeof buffer, &done, deadline);
  if (text) text->assign(buffer, done);
  return result;
}

xwaitresult Write(int fd, const std::string& text, xdeadline deadline = kNever) {
  size_t done;
  return xrtCoFdWrite(fd, text.data(), text.size(), &done, deadline);
}

void Send(int fd, const std::string& text) {
  EXPECT_EQ(send(fd, text.data(), text.size(), 0), static_cast<ssize_t>(text.size()));
}

std::string TakeAll(int fd) {
  std::string text;
  char buffer[4096];
  for (ssize_t count; (count = recv(fd, buffer, sizeof buffer, MSG_DONTWAIT)) > 0;) {
    text.append(buffer, count);
  }
  return text;
}

void AwaitKernel(int fd, short events) {
  pollfd query = {fd, events, 0};
  ASSERT_EQ(poll(&query, 1, -1), 1);
}

void Fill(int fd) {
  while (send(fd, "filling", 7, MSG_DONTWAIT) > 0) {
  }
}

class IoCorner : public testing::Test {
 protected:
  // Runs the scheduler for 50 ms, and returns how many turns it gave.
  int TurnsWhileIdle() {
    int turns = 0;
    for (xdeadline end = xrtDeadlineAfter(50); xrtMonotonicNow() < end;) {
      turns += xrtCoSchedPollUntil(sched_, end) == XWAIT_OK;
    }
    return turns;
  }

  Scheduler sched_;
};

// The order of checks.

TEST_F(IoCorner, WhatWasReadyInTimeIsNotLateOrCancelledHoweverManyAreReady) {
  for (bool cancels : {true, false}) {
    std::vector<SocketPair> pairs(400);  // More than one poll reports.
    Token token;
    xdeadline deadline = cancels ? kNever : xrtDeadlineAfter(200);
    size_t in_time = 0, succeeded = 0;
    for (size_t i = 0; i < pairs.size(); i++) {
      int fd = pairs[i].near;
      sched_.Spawn(
          [&, i, fd] {
            xwaitresult result = i % 2 ? Read(fd, deadline) : xrtCoFdWaitReadable(fd, deadline);
            succeeded += i < in_time && result == XWAIT_OK;
          },
          ChildOf(token));
    }
    sched_.Settle();
    for (const SocketPair& pair : pairs) {
      Send(pair.far, "x");
      in_time += xrtMonotonicNow() < deadline;
    }
    if (cancels) xrtCancelRequest(token);
    WaitUntil([&] { return cancels || xrtMonotonicNow() >= deadline; });
    sched_.Run();
    EXPECT_EQ(succeeded, in_time);
    if (in_time == 0) GTEST_SKIP() << "too slow to send anything before the deadline";
  }
}

TEST_F(IoCorner, AWriteAndAnAcceptThatBecameReadyBeatACancellation) {
  SocketPair pair;
  Server server;
  Token token;
  Fill(pair.near);
  int connection = -1;
  sched_.Spawn([&] { EXPECT_EQ(Write(pair.near, "x"), XWAIT_OK); }, ChildOf(token));
  sched_.Spawn([&] { EXPECT_EQ(xrtCoFdAccept(server, &connection, kNever), XWAIT_OK); },
               ChildOf(token));
  sched_.Settle();
  TakeAll(pair.far);
  Descriptor client = server.Dial();
  AwaitKernel(server, POLLIN);
  xrtCancelRequest(token);
  sched_.Run();
  close(connection);
}

TEST_F(IoCorner, ACancelledCallEndsAsCancelledAfterAPlainClose) {
  SocketPair pair;
  xcoro* reader = sched_.Spawn([&] { EXPECT_EQ(Read(pair.near), XWAIT_CANCELLED); });
  sched_.Spawn([&] {
    xrtCoCancel(reader);
    pair.near.Reset();
  });
  sched_.Run();
}

TEST_F(IoCorner, CancelledCallsDoNotTouchTheNextFileWithTheirNumber) {
  enum { kReads = 1, kWrites = 2, kNaps = 4, kWasReady = 8, kNewcomerWaits = 16, kAll = 32 };
  for (int way = 0; way < kAll; way++) {
    SCOPED_TRACE(way);
    Scheduler sched;
    SocketPair first, second;
    Token token;
    Fill(first.near);
    Send(second.far, "private");
    if (way & kReads) {
      sched.Spawn([&] { EXPECT_EQ(Read(first.near), XWAIT_CANCELLED); }, ChildOf(token));
    }
    if (way & kWrites) {
      sched.Spawn([&] { EXPECT_EQ(Write(first.near, "stale"), XWAIT_CANCELLED); }, ChildOf(token));
    }
    xcoro* closer = sched.Spawn([&] {
      xrtCoPark();
      xrtCancelRequest(token);
      dup2(second.near, first.near);
      if (!(way & kNewcomerWaits)) return;
      EXPECT_EQ(TakeAll(first.near), "private");
      EXPECT_EQ(Read(first.near, xrtDeadlineAfter(2)), XWAIT_TIMEOUT);
      Send(second.far, "private");
    });
    {
      FewDescriptors few(way & kNaps ? 0 : 8);
      sched.Settle();
    }
    // The closer is readied first, so it runs between the others' wake-up and their turn.
    sched.Post([&] {
      xrtCoWake(closer);
      if (!(way & kWasReady)) return;
      first.far.Reset();
      usleep(1000);  // Time for the scheduler to poll again.
    });
    sched.Run();
    EXPECT_EQ(TakeAll(second.near), "private");
    EXPECT_EQ(TakeAll(second.far), "");
  }
}

TEST_F(IoCorner, AReaderAndAWriterThatWereReadyBothBeatACancellation) {
  for (bool only_one_is_seen : {false, true}) {
    SocketPair pair;
    Token token;
    Fill(pair.near);
    sched_.Spawn([&] { EXPECT_EQ(Read(pair.near), XWAIT_OK); }, ChildOf(token));
    sched_.Spawn([&] { EXPECT_EQ(Write(pair.near, "x"), XWAIT_OK); }, ChildOf(token));
    sched_.Settle();
    Send(pair.far, "x");
    if (only_one_is_seen) sched_.Settle();
    TakeAll(pair.far);
    xrtCancelRequest(token);
    usleep(1000);  // So the scheduler polls before they run.
    sched_.Run();
  }
}

// Corner cases.

TEST_F(IoCorner, AFailedConnectNamesItsCauseThoughAReadTookTheError) {
  Server server(SOCK_STREAM, 0);
  Descriptor queued = server.Dial(), client(socket(AF_INET, SOCK_STREAM, 0));
  AwaitKernel(server, POLLIN);  // The backlog is full, so the next connect stays pending.
  sched_.Spawn([&] {
    EXPECT_EQ(xrtCoFdConnect(client, server.address.get(), sizeof server.address, kNever),
              XWAIT_ERROR);
    EXPECT_EQ(xrtErrorCode(xrtGetError()), ECONNREFUSED);
  });
  sched_.Spawn([&] {
    shutdown(server, SHUT_RDWR);  // It keeps the port, and refuses the next try.
    AwaitKernel(client, POLLOUT);
    EXPECT_EQ(Read(client), XWAIT_ERROR);
  });
  sched_.Run();
}

TEST_F(IoCorner, NobodyWritesIntoTheMiddleOfAMessage) {
  SocketPair pair;
  std::string message(1 << 20, 'm'), arrived;
  bool is_sent = false;
  sched_.Spawn([&] { is_sent = Write(pair.near, message) == XWAIT_OK; });
  sched_.Spawn([&] {
    while (!is_sent) {
      arrived += TakeAll(pair.far);  // Now there is room.
      EXPECT_FAILS(Write(pair.near, "!"), XWAIT_ERROR, XERR_STATE);
      xrtCoYield();
    }
    arrived += TakeAll(pair.far);
    EXPECT_EQ(Write(pair.near, "!"), XWAIT_OK);
  });
  sched_.Run();
  EXPECT_TRUE(arrived + TakeAll(pair.far) == message + "!");
}

TEST_F(IoCorner, ACancelledWriterGivesWayAtOnceAndWritesNoMore) {
  enum { kWaiting, kNapping, kWoken };
  for (int state : {kWaiting, kNapping, kWoken}) {
    SCOPED_TRACE(state);
    Scheduler sched;
    SocketPair pair;
    xcoro* writer = sched.Spawn(
        [&] { EXPECT_EQ(Write(pair.near, std::string(1 << 20, 'm')), XWAIT_CANCELLED); });
    {
      FewDescriptors few(state == kNapping ? 0 : 8);
      sched.Settle();
    }
    sched.Spawn([&] {
      xrtCoCancel(writer);
      TakeAll(pair.far);
      EXPECT_EQ(Write(pair.near, "bye"), XWAIT_OK);
    });
    if (state == kWoken) {
      TakeAll(pair.far);
      usleep(1000);  // So the scheduler polls first, and queues the writer second.
    }
    sched.Run();
    EXPECT_EQ(TakeAll(pair.far), "bye");
  }
}

TEST_F(IoCorner, AConnectDoesNotReadItsAddressAfterSuspending) {
  Server server(SOCK_STREAM, 0);
  Descriptor queued = server.Dial(), client(socket(AF_INET, SOCK_STREAM, 0));
  AwaitKernel(server, POLLIN);  // The backlog is full, so the next connect stays pending.
  Loopback shared = server.address;
  xcoro* dialer = sched_.Spawn([&] {
    EXPECT_EQ(xrtCoFdConnect(client, shared.get(), sizeof shared, kNever), XWAIT_CANCELLED);
  });
  sched_.Settle();
  shared.sin_family = AF_UNSPEC;  // With this, connect() disconnects, and succeeds.
  xrtCoCancel(dialer);
  sched_.Run();
}

TEST_F(IoCorner, AnEmptyMessageIsNotTheEnd) {
  Server udp(SOCK_DGRAM);
  Descriptor client = udp.Dial(SOCK_DGRAM);
  SocketPair datagrams(SOCK_DGRAM), packets(SOCK_SEQPACKET);
  sched_.Spawn([&] {
    std::string text;
    for (auto [to, from] : {std::pair<int, int>{client, udp},
                            {datagrams.far, datagrams.near},
                            {packets.far, packets.near}}) {
      Send(to, "");
      EXPECT_EQ(Read(from, 0), XWAIT_TIMEOUT);
      for (const char* message : {"", "", "hi"}) Send(to, message);
      if (to == packets.far) packets.far.Reset();
      EXPECT_EQ(Read(from, kNever, &text), XWAIT_OK);
      EXPECT_EQ(text, "hi");
    }
    EXPECT_EQ(Read(packets.near), XWAIT_CLOSED);
  });
  sched_.Run();
}

TEST_F(IoCorner, AShutdownEndsTheInputOfADatagramSocketAndOfAUnixListener) {
  Server udp(SOCK_DGRAM);
  SocketPair pair(SOCK_DGRAM);
  Descriptor listener(socket(AF_UNIX, SOCK_STREAM, 0));
  sockaddr_un any_name = {AF_UNIX, {}};
  ASSERT_EQ(bind(listener, reinterpret_cast<sockaddr*>(&any_name), sizeof any_name.sun_family), 0);
  ASSERT_EQ(listen(listener, 1), 0);
  int connection;
  sched_.Spawn([&] { EXPECT_EQ(Read(udp), XWAIT_CLOSED); });
  sched_.Spawn([&] { EXPECT_EQ(xrtCoFdAccept(listener, &connection, kNever), XWAIT_CLOSED); });
  sched_.Spawn([&] {
    Send(pair.far, "last");
    for (int fd : {int(udp), int(pair.near), int(listener)}) shutdown(fd, SHUT_RD);
    EXPECT_EQ(Read(pair.near, 0), XWAIT_OK);
    EXPECT_EQ(Read(pair.near, 0), XWAIT_CLOSED);
  });
  sched_.Run();
}

// Descriptors that poll ready and are not. The portable back end retries on a growing timer.

TEST_F(IoCorner, AReadBesideAFullErrorQueueSleepsUntilThereIsData) {
  Server udp(SOCK_DGRAM), deaf(SOCK_DGRAM);
  int on = 1;
  ASSERT_EQ(setsockopt(udp, IPPROTO_IP, IP_RECVERR, &on, sizeof on), 0);
  ASSERT_EQ(connect(deaf, deaf.address.get(), sizeof deaf.address), 0);  // It hears only itself.
  ASSERT_EQ(sendto(udp, "x", 1, 0, deaf.address.get(), sizeof deaf.address), 1);
  AwaitKernel(udp, POLLERR);
  sched_.Spawn([&] {
    EXPECT_FAILS(Read(udp), XWAIT_ERROR, XERR_IO);
    EXPECT_EQ(Read(udp), XWAIT_OK);
  });
  EXPECT_LE(TurnsWhileIdle(), 16);
  Send(udp.Dial(SOCK_DGRAM), "x");
  sched_.Run();
}

TEST_F(IoCorner, AWriteThatDoesNotFitWhatRoomThereIsSleepsUntilThereIsMore) {
  Descriptor counter(eventfd(1, 0));
  sched_.Spawn([&] {
    uint64_t most = UINT64_MAX - 1;
    size_t done;
    EXPECT_EQ(xrtCoFdWrite(counter, &most, sizeof most, &done, kNever), XWAIT_OK);
  });
  EXPECT_LE(TurnsWhileIdle(), 16);
  eventfd_t taken;
  EXPECT_EQ(eventfd_read(counter, &taken), 0);
  sched_.Run();
}

// The limit on descriptors.

TEST_F(IoCorner, AWaitNeedsNoSpareDescriptorAndLeaksNone) {
  SocketPair pair;
  int lowest = Descriptor(dup(pair.near));
  for (int spare : {0, 1}) {
    sched_.Spawn([&] {
      EXPECT_EQ(Read(pair.near, xrtDeadlineAfter(3)), XWAIT_TIMEOUT);
      EXPECT_EQ(Read(pair.near), XWAIT_OK);
      EXPECT_EQ(xrtGetError(), nullptr);
    });
    FewDescriptors few(spare);
    EXPECT_LE(TurnsWhileIdle(), 16);
    Send(pair.far, "x");
    sched_.Run();
  }
  EXPECT_EQ(Descriptor(dup(pair.near)), lowest);
}

TEST_F(IoCorner, ANappingReadSeesAShutdown) {
  SocketPair pair(SOCK_DGRAM);
  sched_.Spawn([&] { EXPECT_EQ(Read(pair.near), XWAIT_CLOSED); });
  FewDescriptors few(0);
  sched_.Settle();
  shutdown(pair.near, SHUT_RD);
  sched_.Run();
}

TEST_F(IoCorner, AFewSpareDescriptorsAllGoToClients) {
  if (getenv("XRT_RUNNER")) GTEST_SKIP() << "Valgrind's own limit drops the last connection";
  for (int count : {1, 2, 3, 4}) {
    Scheduler sched;
    Server server;
    std::vector<Descriptor> clients, accepted;
    for (int i = 0; i < count; i++) clients.push_back(server.Dial());
    sched.Spawn([&] {
      for (int fd; xrtCoFdAccept(server, &fd, kNever) == XWAIT_OK;) accepted.emplace_back(fd);
    });
    FewDescriptors few(count);
    sched.Run();
    EXPECT_EQ(accepted.size(), clients.size());
  }
}

TEST_F(IoCorner, AWaitingAcceptLeavesADescriptorForItsClient) {
  for (int spare : {1, 2, 3}) {
    Scheduler sched;
    Server server;
    Descriptor client(socket(AF_INET, SOCK_STREAM, 0));
    int connection;
    sched.Spawn([&] { EXPECT_EQ(xrtCoFdAccept(server, &connection, kNever), XWAIT_OK); });
    FewDescriptors few(spare);
    sched.Settle();
    ASSERT_EQ(connect(client, server.address.get(), sizeof server.address), 0);
    sched.Run();
    close(connection);
  }
}

TEST_F(IoCorner, ACrowdThatUsesUpTheDescriptorsIsServedByThePoller) {
  if (getenv("XRT_RUNNER")) GTEST_SKIP() << "Valgrind's own limit drops the last connection";
  Server server(SOCK_STREAM, 32);
  std::vector<Descriptor> clients, accepted;
  clients.reserve(32);
  for (int i = 0; i < 32; i++) clients.push_back(server.Dial());
  sched_.Spawn([&] {
    for (int fd; xrtCoFdAccept(server, &fd, kNever) == XWAIT_OK;) accepted.emplace_back(fd);
    EXPECT_EQ(xrtErrorCode(xrtGetError()), EMFILE);
    EXPECT_EQ(Read(accepted.at(0)), XWAIT_OK);
  });
  FewDescriptors few(24);
  sched_.Settle();
  EXPECT_EQ(TurnsWhileIdle(), 0);
  for (const Descriptor& client : clients) Send(client, "x");
  sched_.Run();
}

TEST_F(IoCorner, ADescriptorAboveALoweredLimitCanBeWaitedFor) {
  SocketPair pair;
  Descriptor high(fcntl(pair.near, F_DUPFD, 500));
  sched_.Spawn([&] { EXPECT_EQ(Read(high), XWAIT_OK); });
  FewDescriptors few(4);
  sched_.Settle();
  Send(pair.far, "x");
  sched_.Run();
}

}  // namespace
}  // namespace xrt_testing
