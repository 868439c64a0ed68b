// The rules of xrt/net/net.h that hold alike on a thread and in a coroutine.

#include "xrt/testing/net.h"

#include <sys/stat.h>

#include <algorithm>

namespace xrt_testing {
namespace {

using Net = LeaksNoDescriptor<SpellingTest<Where>>;
INSTANTIATE_TEST_SUITE_P(, Net, testing::ValuesIn(kBothPlaces), ByName());

testing::AssertionResult FailedIn(const std::string& step, int code) {
  if (errno != code || xrtErrorCode(xrtGetError()) != code || LastError().find(step + ": ") != 0) {
    return testing::AssertionFailure() << LastError() << ", and errno is " << errno;
  }
  return FailedWith(XERR_IO);
}

// ---- Listening and dialling.

TEST_P(Net, EachKindOfAddressCarriesBytesBothWays) {
  std::vector<std::string> addresses = UnixAndTcpAddresses();
  addresses.emplace_back("[::ffff:127.0.0.1]:0");
  if (HasIpv6()) addresses.emplace_back("[::1]:0");
  Run([&] {
    for (const std::string& address : addresses) {
      Connection both(address);
      EXPECT_EQ(Send(both.near, "ping"), XWAIT_OK);
      EXPECT_EQ(Receive(both.far), "ping");
      EXPECT_EQ(Send(both.far, "pong"), XWAIT_OK);
      EXPECT_EQ(Receive(both.near, 3), "pon");
      EXPECT_EQ(Receive(both.near, 0), "");
      EXPECT_EQ(Send(both.far, ""), XWAIT_OK);
      EXPECT_EQ(Receive(both.near), "g");
      EXPECT_STREQ(xrtNetLocalAddress(both.near), xrtNetPeerAddress(both.far));
      EXPECT_STREQ(xrtNetLocalAddress(both.far), xrtNetPeerAddress(both.near));
    }
  });
}

TEST_P(Net, AddressesAreNumericTextAndOutlastAClose) {
  Run([] {
    Socket listener = Listen();
    std::string address = "127.0.0.1:" + std::to_string(xrtNetPort(listener));
    Connection both(listener);
    EXPECT_TRUE(xrtNetClose(both.near) && xrtNetClose(listener));
    EXPECT_GT(xrtNetPort(listener), 0);
    EXPECT_EQ(xrtNetPort(both.far), xrtNetPort(listener));
    EXPECT_EQ(xrtNetLocalAddress(listener), address);
    EXPECT_STREQ(xrtNetPeerAddress(listener), "");
    EXPECT_EQ(xrtNetPeerAddress(both.near), address);
#ifndef _WIN32
    std::string name = UnixAddress();
    Connection local(name);
    EXPECT_EQ(xrtNetLocalAddress(local.far), name);
    EXPECT_STREQ(xrtNetPeerAddress(local.far), "unix:");
    EXPECT_EQ(xrtNetPort(local.far), 0);
#endif
  });
}

TEST_P(Net, TcpSendsAtOnceAndNothingSurvivesExec) {
  Run([] {
    Socket listener = Listen(), udp(xrtNetListenUdp("127.0.0.1:0"));
    Connection both(listener);
    for (const Socket* each : {&both.near, &both.far}) {
      EXPECT_GT(OptionOf(each->Lend(), IPPROTO_TCP, TCP_NODELAY), 0);
    }
    for (const Socket* each : {&both.near, &both.far, &listener, &udp}) {
      EXPECT_FALSE(IsInherited(each->Lend()));
    }
  });
}

TEST_P(Net, APortIsRefusedWhileInUseAndCanBeBoundAgainAtOnce) {
  Run([] {
    Socket listener = Listen();
    std::string address = xrtNetLocalAddress(listener);
    EXPECT_EQ(xrtNetListen(address.c_str()), nullptr);
    EXPECT_TRUE(FailedIn("bind", EADDRINUSE));
    Connection both(listener);
    both.far.Reset();  // The end that closes first is left holding the port.
    EXPECT_EQ(Receive(both.near), "<end>");
    both.near.Reset();
    xrtNetClose(listener);
    Socket client;
    EXPECT_EQ(xrtNetDial(address.c_str(), client.out(), kNever, nullptr), XWAIT_ERROR);
    EXPECT_TRUE(FailedIn("connect", ECONNREFUSED));
    EXPECT_EQ(client, nullptr);
    Connection again(address);
  });
}

#ifndef _WIN32
TEST_P(Net, AUnixPathIsNeverUnlinked) {
  char folder[] = "/tmp/xrt-XXXXXX";  // The test's own folder may be too deep for a socket.
  ASSERT_NE(mkdtemp(folder), nullptr);
  std::string path = std::string(folder) + "/a b:1", address = "unix:" + path;
  Run([&] {
    Socket client;
    EXPECT_EQ(xrtNetDial(address.c_str(), client.out(), kNever, nullptr), XWAIT_ERROR);
    EXPECT_TRUE(FailedIn("connect", ENOENT));
    EXPECT_EQ(xrtNetPeerAddress(Connection(address).near), address);
    EXPECT_EQ(xrtNetListen(address.c_str()), nullptr);
    EXPECT_TRUE(FailedIn("bind", EADDRINUSE));
  });
  EXPECT_EQ(unlink(path.c_str()), 0);
  rmdir(folder);
}

TEST_P(Net, ADialWaitsForRoomInAUnixBacklog) {
  std::string address = UnixAddress();
  Socket listener = Listen(address), client;
  ASSERT_EQ(listen(listener.Lend(), 0), 0);
  Socket first = Dial(address);
  Run([&] {
    EXPECT_EQ(xrtNetDial(address.c_str(), client.out(), 0, nullptr), XWAIT_TIMEOUT);
    EXPECT_EQ(xrtNetDial(address.c_str(), client.out(), xrtDeadlineAfter(20), nullptr),
              XWAIT_TIMEOUT);
  });
  Thread dialler = Start([&] { Send(Dial(address), "second"); });
  dialler.WaitUntilAsleep();
  Accept(listener);
  EXPECT_EQ(Receive(Accept(listener)), "second");
}
#endif

TEST_P(Net, ADialToAFullTcpBacklogEndsByItsDeadlineOrItsToken) {
  Socket listener = Listen();
  ASSERT_EQ(listen(listener.Lend(), 0), 0);
  Socket first = Dial(xrtNetLocalAddress(listener));
  AwaitEvent(listener.Lend(), POLLIN);
  Token token;
  std::atomic<bool> has_timed_out = false;
  Thread dialler = Start([&] {
    Socket client;
    const char* address = xrtNetLocalAddress(listener);
    EXPECT_EQ(xrtNetDial(address, client.out(), xrtDeadlineAfter(10), token), XWAIT_TIMEOUT);
    has_timed_out = true;
    EXPECT_EQ(xrtNetDial(address, client.out(), kNever, token), XWAIT_CANCELLED);
    EXPECT_EQ(client, nullptr);
  });
  WaitUntil([&] { return has_timed_out.load(); });
  dialler.WaitUntilAsleep();
  xrtCancelRequest(token);
}

// ---- The order of checks.

TEST_P(Net, TheTokenIsCheckedBeforeAnythingThatIsReady) {
  Socket listener = Listen(), udp(xrtNetListenUdp("127.0.0.1:0"));
  Connection both(listener);
  Socket pending = Dial(xrtNetLocalAddress(listener));
  Send(both.far, "kept");
  Token token;
  xrtCancelRequest(token);
  Run([&] {
    Socket none;
    EXPECT_EQ(Receive(both.near, 8, kNever, token), "<cancelled>");
    EXPECT_EQ(Receive(both.near, 0, 0, token), "<cancelled>");
    EXPECT_EQ(Send(both.near, "lost", kNever, token), XWAIT_CANCELLED);
    EXPECT_EQ(xrtNetWaitWritable(both.near, kNever, token), XWAIT_CANCELLED);
    EXPECT_EQ(xrtNetAccept(listener, none.out(), kNever, token), XWAIT_CANCELLED);
    EXPECT_EQ(xrtNetDial(xrtNetLocalAddress(listener), none.out(), kNever, token), XWAIT_CANCELLED);
    EXPECT_EQ(xrtNetSendTo(udp, "", 0, xrtNetLocalAddress(udp), kNever, token), XWAIT_CANCELLED);
    EXPECT_EQ(Receive(both.near), "kept");
    EXPECT_EQ(Receive(both.far, 8, 0), "<timeout>");
    xrtNetClose(both.near);
    EXPECT_EQ(Receive(both.near, 8, kNever, token), "<cancelled>");
  });
}

TEST_P(Net, ADeadlineOnlyEndsAWait) {
  Socket listener = Listen();
  Connection both(listener);
  Run([&] {
    Socket other;
    xdeadline deadline = xrtDeadlineAfter(5);
    EXPECT_EQ(Receive(both.near, 8, deadline), "<timeout>");
    EXPECT_GE(xrtMonotonicNow(), deadline);
    EXPECT_EQ(xrtNetAccept(listener, other.out(), xrtDeadlineAfter(1), nullptr), XWAIT_TIMEOUT);
    EXPECT_EQ(xrtNetWaitReadable(both.near, xrtDeadlineAfter(1), nullptr), XWAIT_TIMEOUT);
    for (xdeadline passed : {deadline, xdeadline{0}}) {
      EXPECT_EQ(Send(both.far, "late", passed), XWAIT_OK);
      AwaitEvent(both.near.Lend(), POLLIN);
      EXPECT_EQ(xrtNetWaitReadable(both.near, passed, nullptr), XWAIT_OK);
      EXPECT_EQ(Receive(both.near, 8, passed), "late");
    }
  });
}

// One of each call that waits, and a second read and write that queue behind the first.
class BlockedCalls {
 public:
  template <typename Start>
  BlockedCalls(Start start, xcancel* token, xwaitresult expected) {
    both.Fill();
    auto expect = [&](std::function<xwaitresult()> call) {
      threads_.push_back(start([expected, call = std::move(call)] {
        EXPECT_EQ(call(), expected);
        EXPECT_TRUE(expected != XWAIT_ERROR || FailedWith(XERR_CLOSED));
      }));
    };
    for (int i = 0; i < 2; i++) {
      expect([=] { return Send(both.near, "more", kNever, token); });
      expect([=] {
        char byte;
        size_t count;
        return xrtNetRead(both.near, &byte, 1, &count, kNever, token);
      });
      expect([=] { return xrtNetAccept(listener, Socket().out(), kNever, token); });
    }
    expect([=] { return xrtNetWaitReadable(both.near, kNever, token); });
    expect([=] { return xrtNetWaitWritable(both.near, kNever, token); });
    expect([=] {
      xnetdatagram datagram;
      return xrtNetRecvFrom(udp, nullptr, 0, &datagram, kNever, token);
    });
    both.near.AwaitWaiters(6);
    listener.AwaitWaiters(2);
    udp.AwaitWaiters(1);
  }

  Socket listener = Listen(), udp{xrtNetListenUdp("127.0.0.1:0")};
  NarrowConnection both;

 private:
  std::vector<Thread> threads_;
};

TEST_P(Net, ATokenEndsEveryWait) {
  Token token;
  BlockedCalls calls([this](const auto& body) { return Start(body); }, token, XWAIT_CANCELLED);
  xrtCancelRequest(token);
}

// ---- Closing.

TEST_P(Net, ACloseEndsEveryCallPresentAndLater) {
  BlockedCalls calls([this](const auto& body) { return Start(body); }, nullptr, XWAIT_ERROR);
  for (xsocket* each : std::vector<xsocket*>{calls.both.near, calls.listener, calls.udp}) {
    EXPECT_TRUE(xrtNetClose(each) && xrtNetClose(each) && xrtNetAbort(each));
    EXPECT_FAILS(xrtNetWaitReadable(each, 0, nullptr), XWAIT_ERROR, XERR_CLOSED);
  }
  xnethandle fd;
  EXPECT_FAILS(Send(calls.both.near, ""), XWAIT_ERROR, XERR_CLOSED);
  EXPECT_FAILS(Receive(calls.both.near), "<error>", XERR_CLOSED);
  EXPECT_FAILS(xrtNetShutdown(calls.both.near), false, XERR_CLOSED);
  EXPECT_FAILS(xrtNetLend(calls.both.near, &fd), false, XERR_CLOSED);
  EXPECT_NE(ReceiveAll(calls.both.far), "");
}

#ifndef _WIN32
TEST_P(Net, ACallOnAClosedSocketNeverReachesTheNextWithItsNumber) {
  for (int round = 0; round < 50; round++) {
    SocketPair old, next;
    int number = old.near;
    Socket socket(xrtNetAdopt(old.near.Release()));
    ASSERT_EQ(write(next.far, "private", 7), 7);
    Thread reader = Start([&] { EXPECT_FAILS(Receive(socket), "<error>", XERR_CLOSED); });
    socket.AwaitWaiters(1);
    xrtNetClose(socket);
    Socket successor(xrtNetAdopt(fcntl(next.near, F_DUPFD, number)));
    EXPECT_EQ(successor.Lend(), number);
    reader.Join();
    EXPECT_EQ(Receive(successor), "private");
  }
}
#endif

TEST_P(Net, TheLastOwnerCloses) {
  Run([] {
    Connection both;
    Socket second(xrtNetRef(both.near));
    both.near.Reset();
    EXPECT_EQ(Send(second, "still"), XWAIT_OK);
    second.Reset();
    EXPECT_EQ(ReceiveAll(both.far), "still");
  });
}

TEST_P(Net, ACallThatACloseEndsMayFreeTheSocketUnderIt) {
  for (int round = 0; round < 50; round++) {
    Connection both;
    xsocket* borrowed = both.near;
    Thread reader = Start([&] {
      EXPECT_EQ(Receive(both.near), "<error>");
      both.near.Reset();
    });
    WaitUntil([=] { return xrt_testing_socket_waiters(borrowed) == 1; });
    EXPECT_TRUE(xrtNetClose(borrowed));
  }
}

TEST_P(Net, AfterAShutdownThePeerReadsItsEndAndMayStillAnswer) {
  Connection both;
  Thread server = Start([&] { Send(both.far, "got " + ReceiveAll(both.far)); });
  Run([&] {
    Send(both.near, "all");
    EXPECT_TRUE(xrtNetShutdown(both.near) && xrtNetShutdown(both.near));
    EXPECT_EQ(Send(both.near, "more"), XWAIT_ERROR);
    EXPECT_TRUE(FailedIn("write", EPIPE));
    EXPECT_EQ(Receive(both.near), "got all");
    EXPECT_EQ(Receive(both.far), "<end>");
  });
}

TEST_P(Net, AShutdownEndsAWriteThatIsUnderWay) {
  for (const std::string& address : UnixAndTcpAddresses()) {
    Connection both(address);
    size_t done = 0;
    Thread writer = Start([&] {
      EXPECT_EQ(xrtNetWrite(both.near, Flood().data(), Flood().size(), &done, kNever, nullptr),
                XWAIT_ERROR);
      EXPECT_TRUE(FailedIn("write", EPIPE));
      EXPECT_EQ(xrtNetWaitWritable(both.near, kNever, nullptr), XWAIT_OK);
    });
    both.near.AwaitWaiters(1);
    EXPECT_TRUE(xrtNetShutdown(both.near));
    writer.Join();
    EXPECT_TRUE(ReceiveAll(both.far) == Flood().substr(0, done));
  }
}

// ---- Hostile peers.

TEST_P(Net, AResetIsAnErrorAndNeverTheEndOfTheInput) {
  Connection both;
  Thread reader = Start([&] {
    for (int i = 0; i < 2; i++) {
      EXPECT_EQ(Receive(both.near), "<error>");
      EXPECT_TRUE(FailedIn("read", ECONNRESET));
    }
    EXPECT_EQ(Send(both.near, "raises no SIGPIPE"), XWAIT_ERROR);
    EXPECT_TRUE(FailedIn("write", kIsWindows ? ECONNRESET : EPIPE));
  });
  both.near.AwaitWaiters(1);
  EXPECT_TRUE(xrtNetAbort(both.far));
}

TEST_P(Net, AResetThatAWriteHasMetStillFailsTheRead) {
  for (int round = 0; round < 20; round++) {
    Connection both;
    Thread writer = Start([&] { EXPECT_FAILS(Send(both.near, Flood()), XWAIT_ERROR, XERR_IO); });
    both.near.AwaitWaiters(1);
    auto read = [&] {
      EXPECT_EQ(Receive(both.near), "<error>");
      EXPECT_TRUE(FailedIn("read", ECONNRESET));
    };
    Thread racer = Start(round % 2 ? std::function<void()>(read) : [] {});
    xrtNetAbort(both.far);
    writer.Join();
    racer.Join();
    Run(read);
  }
}

TEST_P(Net, AResetThatAnotherReadHasMetIsAnErrorToo) {
  for (int round = 0; round < 50; round++) {
    Connection both;
    Thread reader = Start([&] { EXPECT_EQ(Receive(both.near), "<error>"); });
    both.near.AwaitWaiters(1);
    Thread aborter([&] { xrtNetAbort(both.far); });
    std::string got;
    WaitUntil([&] { return (got = Receive(both.near, 1, 0)) != "<timeout>"; });
    EXPECT_EQ(got, "<error>");
  }
}

#ifndef _WIN32
TEST_P(Net, ALentSocketEndsInTheSameWayWithNoDescriptorToSpare) {
  Connection closed, aborted;
  closed.near.Lend();
  aborted.near.Lend();
  {
    FewDescriptors none(0);
    xrtNetClose(closed.near);
    xrtNetAbort(aborted.near);
  }
  Run([&] {
    EXPECT_EQ(Receive(closed.far), "<end>");
    EXPECT_EQ(Receive(aborted.far), "<error>");
  });
}
#endif

TEST_P(Net, AWriteToAPeerThatNeverReadsEndsEarlyAndHasSentWhatItSays) {
  Run([] {
    Connection both;
    size_t done;
    EXPECT_EQ(xrtNetWrite(both.near, Flood().data(), Flood().size(), &done, xrtDeadlineAfter(20),
                          nullptr),
              XWAIT_TIMEOUT);
    EXPECT_GT(done, 0U);
    both.near.Reset();
    EXPECT_TRUE(ReceiveAll(both.far) == Flood().substr(0, done));
  });
}

TEST_P(Net, APeerThatSendsAByteAtATimeLosesNone) {
  Connection both;
  std::string text = Flood().substr(0, 300);
  Thread reader = Start([&] { EXPECT_EQ(ReceiveAll(both.far), text); });
  for (char byte : text) {
    both.far.AwaitWaiters(1);
    Send(both.near, {byte});
  }
  both.near.Reset();
}

#ifndef _WIN32
TEST_P(Net, RunningOutOfDescriptorsFailsOnlyTheCallThatNeedsOne) {
  const char* runner = getenv("XRT_RUNNER");
  if (runner && Contains(runner, "valgrind")) GTEST_SKIP() << "it drops the client that it accepts";
  Socket listener = Listen();
  Connection both(listener);
  Socket waiting = Dial(xrtNetLocalAddress(listener)), other;
  std::atomic<bool> may_start = false;
  Thread reader = Start([&] {
    EXPECT_NE(Receive(both.near, 0), "<error>");  // See FewDescriptors.
    WaitUntil([&] { return may_start.load(); });
    EXPECT_EQ(xrtNetAccept(listener, other.out(), kNever, nullptr), XWAIT_ERROR);
    EXPECT_TRUE(FailedIn("accept", EMFILE));
    EXPECT_EQ(xrtNetDial(xrtNetLocalAddress(listener), other.out(), kNever, nullptr), XWAIT_ERROR);
    EXPECT_TRUE(FailedIn("socket", EMFILE));
    EXPECT_EQ(Receive(both.near), "works");
    Send(both.near, "yes");
    EXPECT_FAILS(Receive(both.near), "<error>", XERR_CLOSED);
  });
  {
    FewDescriptors none(0);
    may_start = true;
    both.near.AwaitWaiters(1);
    Send(both.far, "works");
    EXPECT_EQ(Receive(both.far), "yes");
    both.near.AwaitWaiters(1);
    xrtNetClose(both.near);
  }
  reader.Join();
  EXPECT_STREQ(xrtNetPeerAddress(Accept(listener)), xrtNetLocalAddress(waiting));
}
#endif

// ---- Queueing.

TEST_P(Net, ReadersAreServedInOrderAndOneThatGivesUpLetsTheRestOn) {
  Connection both;
  Token token;
  std::vector<Thread> readers;
  for (std::string expected : {"<cancelled>", "a", "<cancelled>", "b", "c"}) {
    xcancel* own = expected.size() > 1 ? static_cast<xcancel*>(token) : nullptr;
    readers.push_back(
        Start([=, &both] { EXPECT_EQ(Receive(both.near, 1, kNever, own), expected); }));
    both.near.AwaitWaiters(readers.size());
  }
  EXPECT_EQ(Receive(both.near, 1, xrtDeadlineAfter(1)), "<timeout>");
  xrtCancelRequest(token);
  readers[0].Join();
  readers[2].Join();
  Send(both.far, "abc");
}

TEST_P(Net, OneWriteIsNeverSplitByAnother) {
  constexpr size_t kSize = 600000, kWriters = 4, kRounds = 3;
  NarrowConnection both;
  std::string all;
  Thread reader = Start([&] { all = ReceiveAll(both.far); });
  std::vector<Thread> writers;
  for (size_t i = 0; i < kWriters; i++) {
    auto write = [&both, i] {
      std::string text(kSize, static_cast<char>('a' + i));
      for (size_t round = 0; round < kRounds; round++) EXPECT_EQ(Send(both.near, text), XWAIT_OK);
    };
    writers.push_back(i % 2 ? Thread(write) : Start(write));
  }
  writers.clear();
  both.near.Reset();
  reader.Join();
  ASSERT_EQ(all.size(), kSize * kWriters * kRounds);
  for (size_t at = 0; at < all.size(); at += kSize) {
    EXPECT_EQ(all.compare(at, kSize, std::string(kSize, all[at])), 0);
  }
}

TEST_P(Net, AWriteThatGivesUpInTheQueueHasSentNothing) {
  NarrowConnection both;
  std::string text = Flood().substr(0, 1 << 20);
  Thread first = Start([&] {
    Send(both.near, text);
    xrtNetShutdown(both.near);
  });
  both.near.AwaitWaiters(1);
  Run([&] {
    for (xdeadline deadline : {xdeadline{0}, xrtDeadlineAfter(2)}) {
      size_t done = 1;
      EXPECT_EQ(xrtNetWrite(both.near, "x", 1, &done, deadline, nullptr), XWAIT_TIMEOUT);
      EXPECT_EQ(done, 0U);
    }
  });
  EXPECT_TRUE(ReceiveAll(both.far) == text);
}

TEST_P(Net, AGatheringWriteSendsItsBuffersInARow) {
  NarrowConnection both;
  std::vector<xnetbuffer> buffers;
  size_t total = 0;
  for (size_t i = 0; i < 1000; i++) {
    size_t size = i % 7 == 0 || (i > 500 && i < 700) ? 0 : i % 100 == 99 ? 300000 : i;
    buffers.push_back({size ? Flood().data() + total : nullptr, size});
    total += size;
  }
  Thread reader([&] { EXPECT_TRUE(ReceiveAll(both.far) == Flood().substr(0, total)); });
  Run([&] {
    size_t done;
    EXPECT_EQ(xrtNetWriteBuffers(both.near, nullptr, 0, &done, kNever, nullptr), XWAIT_OK);
    EXPECT_EQ(xrtNetWriteBuffers(both.near, buffers.data(), buffers.size(), &done, kNever, nullptr),
              XWAIT_OK);
    EXPECT_EQ(done, total);
    xrtNetShutdown(both.near);

    NarrowConnection deaf;
    EXPECT_EQ(xrtNetWriteBuffers(deaf.near, buffers.data(), buffers.size(), &done, 0, nullptr),
              XWAIT_TIMEOUT);
    deaf.near.Reset();
    EXPECT_TRUE(ReceiveAll(deaf.far) == Flood().substr(0, done));
  });
}

// ---- UDP.

TEST_P(Net, DatagramsKeepTheirBoundsTheirSenderAndTheirEmptiness) {
  for (const char* address : {"127.0.0.1:0", HasIpv6() ? "[::1]:0" : "127.0.0.2:0"}) {
    Socket server(xrtNetListenUdp(address)), client;
    Thread echo = Start([&] {
      char buffer[4];
      xnetdatagram got;
      for (bool is_cut : {false, false, true}) {
        EXPECT_EQ(xrtNetRecvFrom(server, buffer, sizeof buffer, &got, kNever, nullptr), XWAIT_OK);
        EXPECT_EQ(got.Truncated, is_cut);
        EXPECT_EQ(xrtNetSendTo(server, buffer, got.Size, got.From, kNever, nullptr), XWAIT_OK);
      }
    });
    Run([&] {
      ASSERT_EQ(xrtNetDialUdp(xrtNetLocalAddress(server), client.out(), kNever, nullptr), XWAIT_OK);
      EXPECT_EQ(Send(client, ""), XWAIT_OK);
      EXPECT_EQ(Receive(client), "");
      xnetbuffer halves[] = {{"fo", 2}, {"ur", 2}};
      size_t done;
      EXPECT_EQ(xrtNetWriteBuffers(client, halves, 2, &done, kNever, nullptr), XWAIT_OK);
      EXPECT_EQ(done, 4U);
      EXPECT_EQ(Receive(client, 4), "four");
      Send(client, "longer");
      EXPECT_FAILS(Receive(client, 3), "lon<error>", XERR_RANGE);
      EXPECT_EQ(Receive(client, 3, 0), "<timeout>");
    });
  }
}

TEST_P(Net, ADatagramThatCannotGoIsAnErrorOfThatCallAlone) {
  Run([] {
    Socket server(xrtNetListenUdp("127.0.0.1:0")), client;
    ASSERT_EQ(xrtNetDialUdp(xrtNetLocalAddress(server), client.out(), kNever, nullptr), XWAIT_OK);
    EXPECT_EQ(Send(client, std::string(70000, 'x')), XWAIT_ERROR);
    EXPECT_TRUE(FailedIn("send", EMSGSIZE));
    EXPECT_EQ(Send(server, "to nobody"), XWAIT_ERROR);
    EXPECT_TRUE(kIsWindows ? FailedWith(XERR_IO) : FailedIn("send", EDESTADDRREQ));
    std::vector<xnetbuffer> many(65, {"x", 1});
    size_t done;
    EXPECT_FAILS(xrtNetWriteBuffers(client, many.data(), 65, &done, kNever, nullptr), XWAIT_ERROR,
                 XERR_RANGE);
    EXPECT_EQ(xrtNetWriteBuffers(client, many.data(), 64, &done, kNever, nullptr), XWAIT_OK);
    EXPECT_EQ(Receive(server), std::string(64, 'x'));
    if (kIsWindows) return;  // Wine does not pass the refusal on.
    server.Reset();
    Send(client, "gone");
    EXPECT_EQ(Receive(client), "<error>");
    EXPECT_TRUE(FailedIn("receive", ECONNREFUSED));
  });
}

// ---- Native handles.

#ifndef _WIN32
TEST_P(Net, AnAdoptedSocketWorksAsItsKindDoes) {
  Server server;
  Socket client(xrtNetAdopt(server.Dial().Release()));
  Socket listener(xrtNetAdopt(server.Release()));
  EXPECT_EQ(fcntl(client.Lend(), F_GETFD), FD_CLOEXEC);
  EXPECT_TRUE(fcntl(client.Lend(), F_GETFL) & O_NONBLOCK);
  EXPECT_STREQ(xrtNetPeerAddress(client), xrtNetLocalAddress(listener));
  SocketPair datagrams(SOCK_DGRAM), packets(SOCK_SEQPACKET);
  Socket receiver(xrtNetAdopt(datagrams.near.Release()));
  Run([&] {
    Send(Accept(listener), "hello");
    EXPECT_EQ(ReceiveAll(client), "hello");
    ASSERT_EQ(send(datagrams.far, "", 0, 0), 0);
    EXPECT_EQ(Receive(receiver), "");
  });
  Descriptor file(open("/dev/null", O_RDONLY));
  for (int refused : {-1, int{file}, int{packets.near}}) {
    EXPECT_FAILS(xrtNetAdopt(refused), nullptr, XERR_ARGUMENT);
  }
  EXPECT_EQ(fcntl(packets.near, F_GETFD), 0);
}
#endif

TEST_P(Net, ALentHandleKeepsItsNumberUntilTheLastOwnerHasGone) {
  Connection both;
  int fd = both.near.Lend();
  Thread borrower = Start([&] {
    char byte;
    EXPECT_EQ(xrtNetWaitReadable(both.near, kNever, nullptr), XWAIT_OK);
    EXPECT_EQ(recv(fd, &byte, 1, 0), 1);
  });
  both.near.AwaitWaiters(1);
  Send(both.far, "x");
  borrower.Join();
  xrtNetClose(both.near);
  EXPECT_EQ(Receive(both.far), "<end>");
  EXPECT_FALSE(IsInherited(fd));
  EXPECT_EQ(send(fd, "x", 1, 0), -1);
  both.near.Reset();
  EXPECT_EQ(OptionOf(fd, SOL_SOCKET, SO_TYPE), -1);
}

#ifndef _WIN32
TEST_P(Net, ASocketThatPollsReadyAndNeverIsStillMeetsItsDeadline) {
  Socket listener = Listen(UnixAddress());
  shutdown(listener.Lend(), SHUT_RD);
  Run([&] {
    EXPECT_EQ(xrtNetAccept(listener, Socket().out(), xrtDeadlineAfter(30), nullptr), XWAIT_TIMEOUT);
  });
}
#endif

// ---- Bad arguments, and lack of memory.

TEST_P(Net, BadArgumentsAreRefused) {
  Run([] {
    Socket listener = Listen(), udp(xrtNetListenUdp("127.0.0.1:0")), out;
    Connection both(listener);
    char byte;
    size_t done;
    xnetdatagram datagram;
    xnetbuffer null_data = {nullptr, 1}, huge[] = {{&byte, SIZE_MAX}, {&byte, 1}};
    auto expect = [](xerrkind kind, const std::vector<std::function<bool()>>& refusals) {
      for (size_t i = 0; i < refusals.size(); i++)
        EXPECT_TRUE(refusals[i]() && FailedWith(kind)) << i;
    };
    expect(
        XERR_ARGUMENT,
        {[&] { return !xrtNetListen(nullptr); }, [&] { return !xrtNetListen("127.0.0.1"); },
         [&] { return !xrtNetListenUdp("unix:@udp"); },
         [&] { return !xrtNetCheckAddress("127.0.0.1:65536"); },
         [&] { return xrtNetDial("::1:80", out.out(), kNever, nullptr) < 0; },
         [&] { return xrtNetDial("127.0.0.1:1", nullptr, kNever, nullptr) < 0; },
         [&] { return xrtNetAccept(nullptr, out.out(), kNever, nullptr) < 0; },
         [&] { return xrtNetAccept(listener, nullptr, kNever, nullptr) < 0; },
         [&] { return xrtNetRead(nullptr, &byte, 1, &done, kNever, nullptr) < 0; },
         [&] { return xrtNetRead(both.near, nullptr, 1, &done, kNever, nullptr) < 0; },
         [&] { return xrtNetWrite(both.near, &byte, 1, nullptr, kNever, nullptr) < 0; },
         [&] { return xrtNetWriteBuffers(both.near, &null_data, 1, &done, kNever, nullptr) < 0; },
         [&] { return xrtNetRecvFrom(udp, &byte, 1, nullptr, kNever, nullptr) < 0; },
         [&] { return xrtNetSendTo(udp, &byte, 1, "", kNever, nullptr) < 0; },
         [&] { return xrtNetWaitReadable(nullptr, kNever, nullptr) < 0; },
         [&] { return !xrtNetLend(udp, nullptr); },
         [&] { return !xrtNetClose(nullptr) && !xrtNetAbort(nullptr) && !xrtNetShutdown(nullptr); },
         [&] { return xrtNetPort(nullptr) == -1 && !*xrtNetLocalAddress(nullptr); }});
    expect(XERR_STATE,
           {[&] { return xrtNetAccept(both.near, out.out(), kNever, nullptr) < 0; },
            [&] { return Receive(listener) == "<error>"; }, [&] { return Send(listener, "x") < 0; },
            [&] { return !xrtNetShutdown(listener); },
            [&] { return xrtNetRecvFrom(both.near, &byte, 1, &datagram, 0, nullptr) < 0; }});
    EXPECT_FAILS(xrtNetWriteBuffers(both.near, huge, 2, &done, kNever, nullptr), XWAIT_ERROR,
                 XERR_RANGE);
    EXPECT_TRUE(xrtNetCheckAddress("any.name:80") && xrtNetDestroy(nullptr) && !xrtNetRef(nullptr));
  });
}

TEST_P(Net, LackOfMemoryFailsOneCallAndLosesNoClient) {
  bool has_failed = true;
  for (int nth = 0; has_failed; nth++) {
    Run([&] {
      FailAllocation failure(nth);
      auto persist = [](auto succeeds) {
        if (!succeeds()) {
          EXPECT_TRUE(FailedWith(XERR_MEMORY));
          EXPECT_TRUE(succeeds());
        }
      };
      Socket listener, client, server;
      persist([&] { return (*listener.out() = xrtNetListen("127.0.0.1:0")) != nullptr; });
      persist([&] {
        return xrtNetDial(xrtNetLocalAddress(listener), client.out(), kNever, nullptr) == XWAIT_OK;
      });
      persist([&] { return xrtNetAccept(listener, server.out(), kNever, nullptr) == XWAIT_OK; });
      persist([&] { return Receive(server, 1, xrtDeadlineAfter(2)) == "<timeout>"; });
      has_failed = failure.happened();
    });
  }
}

// ---- Threads.

using NetOnThreads = LeaksNoDescriptor<testing::Test>;

#ifndef _WIN32
TEST_F(NetOnThreads, NeitherASignalNorPthreadCancelEndsACall) {
  Connection both;
  struct sigaction ignore = {}, before;
  ignore.sa_handler = [](int) {};
  sigaction(SIGUSR1, &ignore, &before);
  std::string received;
  Thread reader([&] {
    size_t done;
    received.resize(4);
    xrtNetRead(both.near, received.data(), 4, &done, kNever, nullptr);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, nullptr);
  });
  both.near.AwaitWaiters(1);
  for (int i = 0; i < 40; i++) {
    reader.WaitUntilAsleep();
    pthread_kill(reader.handle(), SIGUSR1);
  }
  pthread_cancel(reader.handle());
  Send(both.far, "data");
  reader.Join();
  EXPECT_EQ(received, "data");
  sigaction(SIGUSR1, &before, nullptr);
}
#endif

}  // namespace
}  // namespace xrt_testing
