// Where Winsock differs, and the poller on a completion port.

#ifdef _WIN32

#include "xrt/testing/net.h"
#include "xrt/testing/task.h"

namespace xrt_testing {
namespace {

using Winsock = LeaksNoDescriptor<testing::Test>;

TEST_F(Winsock, OneSchedulerWaitsForManyMoreSocketsThanSelectTakes) {
  Socket listener = Listen();
  std::vector<Connection> all;
  all.reserve(400);
  for (int i = 0; i < 400; i++) all.emplace_back(listener);
  Scheduler sched;
  for (size_t i = 0; i < all.size(); i++) {
    sched.Spawn([&, i] {
      // Each timeout leaves a cancelled request behind.
      EXPECT_EQ(Receive(all[i].near, 8, xrtDeadlineAfter(1)), "<timeout>");
      EXPECT_EQ(Receive(all[i].near), std::to_string(i));
    });
  }
  while (xrtCoSchedPollFor(sched, 50) == XWAIT_OK) {
  }
  for (size_t i = all.size(); i-- > 0;) Send(all[i].far, std::to_string(i));
  sched.Run();
}

TEST_F(Winsock, AHandleIsReusedWhileItsLastWaitHasYetToRun) {
  Socket closed(xrtNetListenUdp("127.0.0.1:0")), sender(xrtNetListenUdp("127.0.0.1:0")), successor;
  Scheduler sched;
  sched.Spawn([&] { EXPECT_FAILS(Receive(closed), "<error>", XERR_CLOSED); });
  sched.Spawn([&] {
    xrtNetClose(closed);
    *successor.out() = xrtNetListenUdp("127.0.0.1:0");
    EXPECT_EQ(Receive(successor), "new");
  });
  sched.Settle();
  EXPECT_EQ(xrtNetSendTo(sender, "new", 3, xrtNetLocalAddress(successor), kNever, nullptr),
            XWAIT_OK);
  sched.Run();
}

TEST_F(Winsock, AUdpServerGoesOnAfterItHasAnsweredSomebodyWhoHasLeft) {
  Socket server(xrtNetListenUdp("127.0.0.1:0")), gone(xrtNetListenUdp("127.0.0.1:0")), client;
  xrtNetClose(gone);
  EXPECT_EQ(xrtNetSendTo(server, "x", 1, xrtNetLocalAddress(gone), kNever, nullptr), XWAIT_OK);
  ASSERT_EQ(xrtNetDialUdp(xrtNetLocalAddress(server), client.out(), kNever, nullptr), XWAIT_OK);
  EXPECT_EQ(Receive(server, 8, xrtDeadlineAfter(5)), "<timeout>");
  Send(client, "next");
  EXPECT_EQ(Receive(server), "next");
}

TEST_F(Winsock, AnAdoptedSocketWorksAsItsKindDoes) {
  Server server;
  Socket client(xrtNetAdopt(server.Dial().Release()));
  Socket listener(xrtNetAdopt(server.Release()));
  EXPECT_FALSE(IsInherited(client.Lend()));
  EXPECT_EQ(Receive(client, 8, 0), "<timeout>");
  Send(Accept(listener), "hello");
  EXPECT_EQ(ReceiveAll(client), "hello");
  EXPECT_FAILS(xrtNetAdopt(INVALID_SOCKET), nullptr, XERR_ARGUMENT);
}

TEST_F(Winsock, ANameIsResolved) {
  Socket listener = Listen("localhost:0");
  std::string port = ":" + std::to_string(xrtNetPort(listener));
  EXPECT_EQ(xrtNetPeerAddress(Dial("localhost" + port)), "127.0.0.1" + port);
}

TEST_F(Winsock, AnErrorHasAnErrnoValueAndWords) {
  Socket listener = Listen();
  EXPECT_EQ(xrtNetListen(xrtNetLocalAddress(listener)), nullptr);
  EXPECT_EQ(xrtErrorCode(xrtGetError()), EADDRINUSE);
  EXPECT_EQ(LastError(), "bind: Address already in use");
}

}  // namespace
}  // namespace xrt_testing

#endif  // _WIN32
