// Sockets among schedulers: yielding, moving, selecting, and the poller that they share.

#include "xrt/testing/dump.h"
#include "xrt/testing/net.h"
#include "xrt/testing/task.h"
#include "xrt/xrt.h"

#ifndef _WIN32
#include <sys/epoll.h>
#include <sys/wait.h>
#endif

namespace {
thread_local int reads, writes, poller_changes;
}

#ifndef _WIN32
// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" {
decltype(recv) __real_recv;
decltype(recvmsg) __real_recvmsg;
decltype(send) __real_send;
decltype(epoll_ctl) __real_epoll_ctl;

ssize_t __wrap_recv(int fd, void* buffer, size_t size, int flags) {
  return reads++, __real_recv(fd, buffer, size, flags);
}
ssize_t __wrap_recvmsg(int fd, msghdr* message, int flags) {
  return reads++, __real_recvmsg(fd, message, flags);
}
ssize_t __wrap_send(int fd, const void* buffer, size_t size, int flags) {
  return writes++, __real_send(fd, buffer, size, flags);
}
int __wrap_epoll_ctl(int epoll, int operation, int fd, epoll_event* event) {
  return poller_changes++, __real_epoll_ctl(epoll, operation, fd, event);
}
}
// NOLINTEND(bugprone-reserved-identifier)
#endif

namespace xrt_testing {
namespace {

#if defined(XRT_PORTABLE) || defined(_WIN32)
constexpr bool kHasEdges = false;
#else
constexpr bool kHasEdges = true;
#endif

class NetSched : public LeaksNoDescriptor<testing::Test> {
 protected:
  static void InCoroutine(std::function<void()> body) {
    Scheduler sched;
    sched.Spawn(std::move(body));
    sched.Run();
  }
};

void Echo(xsocket* socket) {
  for (std::string text; (text = Receive(socket))[0] != '<';) Send(socket, text);
}

// ---- Tokens, tries and yields.

TEST_F(NetSched, ACallAnswersToItsCoroutinesTokenUnlessThatIsShielded) {
  Connection both;
  Token given;
  Scheduler sched;
  xcoro* reader = sched.Spawn([&] {
    EXPECT_EQ(Receive(both.near, 8, kNever, given), "<cancelled>");
    EXPECT_EQ(Send(both.near, "no"), XWAIT_CANCELLED);
    xrtCoShield(true);
    EXPECT_EQ(Send(both.near, "yes"), XWAIT_OK);
    EXPECT_EQ(Receive(both.near, 8, kNever, given), "<cancelled>");
  });
  sched.Settle();
  xrtCoCancel(reader);
  sched.Settle();
  EXPECT_EQ(Receive(both.far), "yes");
  EXPECT_EQ(xrtCoSchedAlive(sched), 1U);
  xrtCancelRequest(given);
  sched.Run();
}

TEST_F(NetSched, ReadyCallsYieldNowAndThenButTriesNever) {
  for (xdeadline deadline : {kNever, xdeadline{0}, xrtMonotonicNow()}) {
    NarrowConnection both;
    Send(both.far, std::string(1000, 'x'));
    Scheduler sched;
    bool has_other_run = false;
    sched.Spawn([&] {
      for (int i = 0; i < 1000; i++) EXPECT_EQ(Receive(both.near, 1, deadline), "x");
      if (deadline != kNever) Receive(both.near, 1, deadline);
      EXPECT_EQ(has_other_run, deadline == kNever);
    });
    sched.Spawn([&] { has_other_run = true; });
    sched.Run();
  }
}

TEST_F(NetSched, DataThatCameBeforeTheDeadlineIsTakenHoweverLateTheSchedulerIs) {
  Connection both;
  Scheduler sched;
  xdeadline deadline = 0;
  Scheduler stalled;
  stalled.Spawn([&] { EXPECT_EQ(Receive(both.far, 1), "c"); });
  stalled.Settle();
  sched.Spawn([&] { EXPECT_EQ(Receive(both.near, 1, deadline = xrtDeadlineAfter(200)), "a"); });
  xrtCoSchedStep(sched);
  Send(both.far, "a");
  Send(both.near, "bc");
  AwaitEvent(both.near.Lend(), POLLIN);
  AwaitEvent(both.far.Lend(), POLLIN);
  EXPECT_EQ(Receive(both.far, 1, xrtDeadlineAfter(1)), "b");  // Behind one that does not run.
  WaitUntil([&] { return xrtMonotonicNow() > deadline; });
  sched.Run();
  stalled.Run();
}

TEST_F(NetSched, InACancelCallbackACallBlocksItsThread) {
  Connection both;
  Token token;
  xcancelwatch* watch = xrtCancelWatch(
      token, [](void* socket) { EXPECT_EQ(Receive(static_cast<xsocket*>(socket)), "x"); },
      both.near);
  Thread peer([&] {
    both.near.AwaitWaiters(1);
    Send(both.far, "x");
  });
  Scheduler sched;
  bool has_other_run = false;
  sched.Spawn([&] {
    xrtCancelRequest(token);
    EXPECT_FALSE(has_other_run);
  });
  sched.Spawn([&] { has_other_run = true; });
  sched.Run();
  xrtCancelUnwatch(watch);
}

// ---- Edges.

TEST_F(NetSched, ARoundTripCostsEachEndOneReadAndOneWrite) {
  if (!kHasEdges || getenv("XRT_RUNNER")) GTEST_SKIP() << "it needs Linux's edges and TCP_INQ";
  for (size_t room : {256, 4}) {  // With room to spare, and with none.
    Connection both;
    Scheduler sched;
    sched.Spawn([&] { Echo(both.far); });
    sched.Spawn([&] {
      for (int trip = -3; trip < 100; trip++) {
        if (trip == 0) reads = writes = poller_changes = 0;
        Send(both.near, "ping");
        EXPECT_EQ(Receive(both.near, room), "ping");
      }
      EXPECT_EQ(reads, 200);
      EXPECT_EQ(writes, 200);
      EXPECT_EQ(poller_changes, 0);
      xrtNetShutdown(both.near);
    });
    sched.Run();
  }
}

// Each of these comes with the same edge as the data before it.
TEST_F(NetSched, AShortReadHidesNeitherTheEndNorWhatFollowsUrgentDataNorAReset) {
  std::vector<std::pair<std::function<void(Socket&)>, std::string>> sequels = {
      {[](Socket& peer) { xrtNetShutdown(peer); }, "<end>"},
      {[](Socket& peer) { xrtNetAbort(peer); }, "<error>"},
      {[](Socket& peer) { send(peer.Lend(), "!", 1, MSG_OOB), Send(peer, "rest"); }, "rest"}};
  for (size_t room : {256, 4}) {
    for (auto& sequel : sequels) {
      Connection both;
      Scheduler sched;
      sched.Spawn([&] {
        EXPECT_EQ(Receive(both.near, room), "warm");
        EXPECT_EQ(Receive(both.near, room), "data");
        EXPECT_EQ(Receive(both.near, room), sequel.second);
      });
      sched.Settle();
      Send(both.far, "warm");
      EXPECT_EQ(xrtCoSchedPollFor(sched, kHour), XWAIT_OK);
      sched.Settle();
      Send(both.far, "data");
      sequel.first(both.far);
      sched.Run();
    }
  }
}

TEST_F(NetSched, FullReadsLeaveNothingBehind) {
  Connection both;
  Scheduler sched;
  std::string text = Flood().substr(0, 64);
  sched.Spawn([&] {
    for (size_t at = 0; at < text.size(); at += 4)
      EXPECT_EQ(Receive(both.near, 4), text.substr(at, 4));
  });
  sched.Settle();
  Send(both.far, text);
  sched.Run();
}

TEST_F(NetSched, ASocketMovesBetweenSchedulersAndThreadsAndIsForgottenWhereItWas) {
  Connection both, quiet;
  Scheduler first, second;
  first.Spawn([&] { Receive(quiet.near); });  // So that it keeps polling.
  auto talk = [&] {
    EXPECT_EQ(Receive(both.near, 8, xrtDeadlineAfter(1)), "<timeout>");
    Thread peer([&] {
      both.near.AwaitWaiters(1);  // Only a read that waits makes the socket known to a scheduler.
      Send(both.far, "x");
    });
    EXPECT_EQ(Receive(both.near), "x");
  };
  for (int round = 0; round < 3; round++) {
    first.Spawn(talk);
    while (xrtCoSchedAlive(first) > 1) xrtCoSchedPollFor(first, kHour);
    second.Spawn(talk);
    second.Run();
    Thread(talk).Join();

    int before = poller_changes;
    for (int i = 0; i < 20; i++) {
      Send(both.far, "x");
      AwaitEvent(both.near.Lend(), POLLIN);
      first.Settle();
      Receive(both.near);
    }
    EXPECT_EQ(poller_changes - before, int{kHasEdges});
  }
  xrtNetClose(quiet.near);
  first.Run();
}

#ifndef _WIN32
TEST_F(NetSched, ANumberIsReusedWhileItsLastWaitHasYetToRun) {
  SocketPair old, next;
  int number = old.near;
  Socket closed(xrtNetAdopt(old.near.Release())), successor;
  Scheduler sched;
  sched.Spawn([&] { EXPECT_FAILS(Receive(closed), "<error>", XERR_CLOSED); });
  sched.Spawn([&] {
    xrtNetClose(closed);
    *successor.out() = xrtNetAdopt(fcntl(next.near, F_DUPFD, number));
    EXPECT_EQ(successor.Lend(), number);
    EXPECT_EQ(Receive(successor), "new");
  });
  sched.Settle();
  ASSERT_EQ(write(next.far, "new", 3), 3);
  sched.Run();
}

TEST_F(NetSched, WhatOtherThreadsCloseDoesNotPileUpInAScheduler) {
  Scheduler sched;
  int64_t before = LiveBlocks();
  for (int number = 100; number < 400; number++) {
    SocketPair ends;
    Socket socket(xrtNetAdopt(fcntl(ends.near, F_DUPFD, number)));
    xcoro* reader = sched.Spawn([&] { Receive(socket); });
    sched.Settle();
    ASSERT_EQ(write(ends.far, "x", 1), 1);
    sched.Run();
    xrtCoDestroy(reader);
    Thread([&] { socket.Reset(); }).Join();
  }
  EXPECT_LT(LiveBlocks() - before, 40);
}

TEST_F(NetSched, AChildThatClosesItsCopyLeavesTheParentsWaitAlone) {
  Socket listener = Listen();
  auto wait_and_accept = [&] {
    Thread client([&] {
      listener.AwaitWaiters(1);
      Dial(xrtNetLocalAddress(listener));
    });
    Accept(listener);
  };
  InCoroutine([&] {
    wait_and_accept();
    EXPECT_EQ(xrtNetAccept(listener, Socket().out(), xrtDeadlineAfter(1), nullptr), XWAIT_TIMEOUT);
    pid_t child = fork();
    ASSERT_GE(child, 0);
    if (child == 0) xrtNetClose(listener), raise(SIGKILL);
    waitpid(child, nullptr, 0);
    wait_and_accept();
  });
}
#endif

// ---- Beside the descriptor calls.

#ifndef _WIN32
TEST_F(NetSched, SocketsAndDescriptorsShareOnePoller) {
  Connection both;
  SocketPair plain;
  Scheduler sched;
  sched.Spawn([&] { EXPECT_EQ(xrtCoFdWaitReadable(plain.near, kNever), XWAIT_OK); });
  sched.Settle();
  int open = OpenDescriptors();
  sched.Spawn([&] {
    EXPECT_EQ(Receive(both.near), "x");
    ASSERT_EQ(write(plain.far, "y", 1), 1);
  });
  sched.Settle();
  EXPECT_EQ(OpenDescriptors(), open);
  Send(both.far, "x");
  sched.Run();
}

TEST_F(NetSched, ALentHandleMayBeWaitedForAsADescriptorToo) {
  for (bool descriptor_is_first : {false, true}) {
    Connection both;
    Scheduler sched;
    std::function<void()> waits[] = {
        [&] {
          for (const char* each : {"1", "2"}) {
            EXPECT_EQ(Receive(both.near), each);
            Send(both.near, each);
          }
        },
        [&] {
          EXPECT_EQ(xrtCoFdWaitReadable(both.near.Lend(), xrtDeadlineAfter(20)), XWAIT_TIMEOUT);
        }};
    sched.Spawn(waits[descriptor_is_first]);
    sched.Spawn(waits[!descriptor_is_first]);
    while (xrtCoSchedAlive(sched) > 1) xrtCoSchedPollFor(sched, kHour);
    Thread peer([&] {
      for (const char* each : {"1", "2"})
        EXPECT_EQ((Send(both.far, each), Receive(both.far)), each);
    });
    sched.Run();
  }
}

TEST_F(NetSched, AHostsLoopIsWokenForASocketAndThenLeftInPeace) {
  if (!kHasEdges) GTEST_SKIP() << "the portable back end cannot be embedded";
  Connection both;
  Scheduler sched;
  pollfd host = {xrtCoSchedFd(sched), POLLIN, 0};
  sched.Spawn([&] { EXPECT_EQ(Receive(both.near), "x"); });
  sched.Settle();
  for (const char* text : {"x", "for nobody"}) {
    Send(both.far, text);
    AwaitEvent(host.fd, POLLIN);
    sched.Settle();
    EXPECT_EQ(xrtCoSchedAlive(sched), 0U);
    EXPECT_EQ(poll(&host, 1, 0), 0);
  }
}
#endif

TEST_F(NetSched, InASimulationTalkTakesNoTimeAndATimeoutNoRealTime) {
  Socket listener = Listen();
  Scheduler sim(xrtCoSchedCreateSim(7));
  sim.Spawn([&] { Echo(Accept(listener)); });
  sim.Spawn([&] {
    xdeadline start = xrtMonotonicNow();
    Socket client = Dial(xrtNetLocalAddress(listener));
    for (int i = 0; i < 20; i++) {
      Send(client, "ping");
      EXPECT_EQ(Receive(client, 8, xrtDeadlineAfter(1)), "ping");
    }
    EXPECT_EQ(xrtMonotonicNow(), start);
    EXPECT_EQ(Receive(client, 8, xrtDeadlineAfter(kHour)), "<timeout>");
  });
  sim.Run();
}

#ifndef _WIN32
TEST_F(NetSched, ADumpNamesTheSocketAndKeepsAPathAsText) {
  std::string path = UnixAddress();
  Socket listener = Listen(path + "\x1b[2J");
  Connection both;
  Scheduler sched;
  sched.Spawn([&] { xrtNetAccept(listener, Socket().out(), kNever, nullptr); });
  sched.Spawn([&] { Receive(both.near); });
  sched.Spawn([&] {
    xchannelcase readable = xrtNetCaseReadable(both.near);
    xrtChannelSelectAwait(&readable, 1);
  });
  sched.Settle();
  std::string dump = Dump(sched), name = std::string("socket \"") + xrtNetLocalAddress(both.near) +
                                         "\" to \"" + xrtNetPeerAddress(both.near) + "\"";
  EXPECT_TRUE(Contains(dump, "accept on socket \"" + path + "\\x1b[2J\"")) << dump;
  EXPECT_TRUE(Contains(dump, "read from " + name)) << dump;
  EXPECT_TRUE(Contains(dump, name + " readable")) << dump;
  xrtCoSchedClose(sched);
  sched.Run();
}
#endif

// ---- Select.

TEST_F(NetSched, ASocketsCaseIsChosenWhenReadyAndConsumesNothing) {
  NarrowConnection both;
  both.Fill();
  xchannel* channel = xrtChannelCreate(1);
  void* item;
  xchannelcase cases[] = {xrtChannelCaseRecv(channel, &item), xrtNetCaseReadable(both.near),
                          xrtNetCaseWritable(both.near), xrtNetCaseReadable(both.near)};
  Scheduler sched;
  auto expect = [&](size_t index, xchannelresult result, size_t count,
                    const std::function<void()>& cause) {
    sched.Spawn([&] {
      xchannelselectresult chosen = xrtChannelSelectAwait(cases, count);
      EXPECT_EQ(chosen.Wait, XWAIT_OK);
      EXPECT_EQ(chosen.Index == 3 ? 1 : chosen.Index, index);
      EXPECT_EQ(chosen.Result, result);
    });
    sched.Settle();
    EXPECT_EQ(xrtCoSchedAlive(sched), 1U);
    Thread other(cause);
    sched.Run();
    EXPECT_EQ(xrt_testing_socket_waiters(both.near), 0U);
  };
  expect(0, XCHANNEL_OK, 4, [&] { xrtChannelSend(channel, nullptr); });
  expect(1, XCHANNEL_OK, 4, [&] { Send(both.far, "x"); });
  EXPECT_EQ(Receive(both.near, 8, 0), "x");
  expect(2, XCHANNEL_OK, 4, [&] { xrtNetShutdown(both.near); });
  expect(1, XCHANNEL_CLOSED, 2, [&] { xrtNetClose(both.near); });
  xrtChannelDestroy(channel);
}

TEST_F(NetSched, AWritableCaseWaitsForTheWriteThatIsUnderWay) {
  NarrowConnection both;
  std::string text = Flood().substr(0, 300000), received;
  Scheduler sched;
  sched.Spawn([&] { Send(both.near, text); });
  sched.Spawn([&] {
    for (std::string part; (part = Receive(both.far, 1 << 16, 0)) != "<timeout>";) received += part;
    xchannelcase writable = xrtNetCaseWritable(both.near);
    EXPECT_EQ(xrtChannelSelectAwait(&writable, 1).Result, XCHANNEL_OK);
    EXPECT_EQ(Send(both.near, "!", 0), XWAIT_OK);
    xrtNetShutdown(both.near);
  });
  sched.Spawn([&] { received += ReceiveAll(both.far); });
  sched.Run();
  EXPECT_TRUE(received == text + "!");
}

TEST_F(NetSched, ASocketsCaseNeedsASelectThatDoesNotBlockItsThread) {
  Connection both;
  xchannelcase readable = xrtNetCaseReadable(both.near), null = xrtNetCaseWritable(nullptr);
  EXPECT_FAILS(xrtChannelSelectTry(&readable, 1).Wait, XWAIT_ERROR, XERR_STATE);
  InCoroutine([&] {
    EXPECT_FAILS(xrtChannelSelect(&readable, 1).Wait, XWAIT_ERROR, XERR_STATE);
    EXPECT_FAILS(xrtChannelSelectAwait(&null, 1).Wait, XWAIT_ERROR, XERR_ARGUMENT);
    EXPECT_EQ(xrtChannelSelectTry(&readable, 1).Wait, XWAIT_TIMEOUT);
    EXPECT_EQ(xrtChannelSelectAwaitFor(&readable, 1, 1).Wait, XWAIT_TIMEOUT);
  });
  Pool pool(1);
  pool.Go([&] { EXPECT_EQ(xrtChannelSelect(&readable, 1).Result, XCHANNEL_OK); });
  both.near.AwaitWaiters(1);
  xrtNetShutdown(both.far);  // The peer's end is no close.
}

TEST_F(NetSched, ReadySocketsAreChosenInTurnWithOtherCasesOrByPriority) {
  Connection both;
  InCoroutine([&] {
    xchannelcase cases[] = {xrtNetCaseWritable(both.near), xrtChannelCaseDeadline(0),
                            xrtNetCaseWritable(both.far)};
    int wins[3] = {};
    for (int i = 0; i < 600; i++) wins[xrtChannelSelectAwait(cases, 3).Index]++;
    for (int each : wins) EXPECT_GT(each, 100);
    for (int i = 0; i < 20; i++)
      EXPECT_EQ(xrtChannelSelectPriorityAwait(cases, 3, kNever).Index, 0U);
  });
}

// ---- On a pool.

TEST_F(NetSched, HostilePeersStallNoOtherConnectionOfTheirThread) {
  Socket listener = Listen();
  Pool pool(1);
  pool.Go([&] {
    for (xsocket* each; xrtNetAccept(listener, &each, kNever, nullptr) == XWAIT_OK;) {
      if (!pool.Go([each] { Echo(Socket(each)); })) xrtNetDestroy(each);  // The pool is closed.
    }
  });
  std::string address = xrtNetLocalAddress(listener);
  Socket silent = Dial(address), deaf = Dial(address), greedy = Dial(address), good = Dial(address);
  Thread never_reads([&] { Send(deaf, Flood() + Flood()); });
  Thread floods([&] {
    while (Send(greedy, Flood().substr(0, 4096)) == XWAIT_OK) {
    }
  });
  Thread drains([&] {
    while (Receive(greedy, 1 << 16) != "<error>") {
    }
  });
  for (int i = 0; i < 20; i++) {
    Socket rude = Dial(address);
    Send(rude, "bye");
    i % 2 ? xrtNetAbort(rude) : xrtNetShutdown(rude);
    Send(good, "x");
    EXPECT_EQ(Receive(good), "x");
  }
  xrtNetClose(deaf);
  xrtNetClose(greedy);
  xrtPoolClose(pool);
}

TEST_F(NetSched, TasksOfEveryThreadShareSocketsThatAreClosedUnderThem) {
  Pool pool(4);
  for (int round = 0; round < 20; round++) {
    Connection both(round % 2 ? UnixAndTcpAddresses()[0] : "127.0.0.1:0");
    std::atomic<size_t> sent = 0, received = 0;
    Group writers(In(pool)), readers(In(pool));
    for (int i = 0; i < 4; i++) {
      writers.Go([&, i] {
        size_t done;
        for (xwaitresult result = XWAIT_OK; result != XWAIT_ERROR; sent += done) {
          result = xrtNetWrite(both.near, Flood().data(), 1 << 4 * i, &done,
                               i ? kNever : xrtDeadlineAfter(1), nullptr);
        }
      });
      readers.Go([&, i] {
        char buffer[3000];
        size_t done;
        for (xwaitresult result = XWAIT_OK; result != XWAIT_CLOSED; received += done) {
          xchannelcase readable = xrtNetCaseReadable(both.far);
          if (i == 0) xrtChannelSelect(&readable, 1);
          result = xrtNetRead(both.far, buffer, sizeof buffer >> i, &done, i ? kNever : 0, nullptr);
          ASSERT_NE(result, XWAIT_ERROR) << LastError();
        }
      });
    }
    WaitUntil([&] { return received >= 1000U * round; });
    xrtNetClose(both.near);
    writers.Wait();
    readers.Wait();
    EXPECT_EQ(received, sent);
  }
}

}  // namespace
}  // namespace xrt_testing
