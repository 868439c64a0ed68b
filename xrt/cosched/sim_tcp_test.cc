// Simulations whose coroutines talk over TCP on loopback.

#include <netinet/tcp.h>

#include "xrt/cosched/io.h"
#include "xrt/cosched/sim.h"
#include "xrt/testing/coroutine.h"
#include "xrt/testing/socket.h"

namespace xrt_testing {
namespace {

constexpr xdeadline kNever = XRT_DEADLINE_NEVER;

Descriptor Connect(Server& server, xdeadline deadline = kNever) {
  Descriptor client(socket(AF_INET, SOCK_STREAM, 0));
  EXPECT_EQ(xrtCoFdConnect(client, server.address.get(), sizeof server.address, deadline),
            XWAIT_OK);
  return client;
}

Descriptor Accept(const Server& server) {
  int connection;
  EXPECT_EQ(xrtCoFdAccept(server, &connection, kNever), XWAIT_OK);
  return Descriptor(connection);
}

// Each request is two small writes, of which TCP would hold back the second. Returns who read how
// much, and when.
std::string Converse(uint64_t seed, int64_t timeout, bool writes_plainly) {
  Scheduler sched(xrtCoSchedCreateSim(seed));
  Server servers[3];
  std::string trace;
  auto read = [&](int fd, char who, size_t size) {
    char buffer[8];
    for (size_t done = 0; size > 0; size -= done) {
      ASSERT_EQ(xrtCoFdRead(fd, buffer, size, &done, xrtDeadlineAfter(timeout)), XWAIT_OK);
      trace += who + std::to_string(done) + '@' + std::to_string(xrtMonotonicNow()) + ' ';
    }
  };
  auto write = [&](int fd) {
    size_t done;
    EXPECT_TRUE(writes_plainly ? send(fd, "x", 1, MSG_NOSIGNAL) == 1
                               : xrtCoFdWrite(fd, "x", 1, &done, kNever) == XWAIT_OK);
    xrtCoYield();
  };
  for (Server& server : servers) {
    sched.Spawn([&] {
      Descriptor fd = Accept(server);
      for (int i = 0; i < 20; i++) read(fd, 's', 2), write(fd);
    });
    sched.Spawn([&] {
      Descriptor fd = Connect(server);
      for (int i = 0; i < 20; i++) write(fd), write(fd), read(fd, 'c', 1), xrtCoSleep(i % 2);
    });
  }
  sched.Run();
  return trace;
}

TEST(SimTcp, SmallWritesAreNeitherADeadlockNorATimeout) {
  for (bool writes_plainly : {false, true}) {
    for (int64_t timeout : {XRT_WAIT_FOREVER, int64_t{5}}) Converse(1, timeout, writes_plainly);
  }
}

TEST(SimTcp, ASeedGivesOneRun) {
  EXPECT_EQ(Converse(7, 5, false), Converse(7, 5, false));
  EXPECT_NE(Converse(7, 5, false), Converse(8, 5, false));
}

TEST(SimTcp, CarriesMoreThanTheBuffersHoldInNoVirtualTime) {
  Scheduler sched(xrtCoSchedCreateSim(1));
  Server server;
  std::string data(16 << 20, 'd'), buffer(70000, 0);
  size_t total = 0;
  sched.Spawn([&] {
    size_t done;
    EXPECT_EQ(xrtCoFdWrite(Connect(server), data.data(), data.size(), &done, kNever), XWAIT_OK);
  });
  sched.Spawn([&] {
    Descriptor fd = Accept(server);
    xdeadline start = xrtMonotonicNow();
    for (size_t done; xrtCoFdRead(fd, buffer.data(), buffer.size(), &done, kNever) == XWAIT_OK;) {
      total += done;
    }
    EXPECT_EQ(xrtMonotonicNow(), start);
  });
  sched.Run();
  EXPECT_EQ(total, data.size());
}

TEST(SimTcp, AConnectThatMetAFullBacklogGetsThroughInTime) {
  Scheduler sched(xrtCoSchedCreateSim(1));
  Server server(SOCK_STREAM, 0);
  Descriptor first = server.Dial();
  sched.Spawn([&] { Connect(server, xrtDeadlineAfter(20)); });
  sched.Spawn([&] { xrtCoSleep(10), Accept(server), Accept(server); });
  sched.Run();
}

TEST(SimTcp, WaitsForWhatTheKernelHoldsAndStillReportsARealDeadlock) {
  Scheduler sched(xrtCoSchedCreateSim(1));
  Server server;
  Descriptor client = server.Dial();
  int on = 1;
  ASSERT_EQ(setsockopt(client, IPPROTO_TCP, TCP_CORK, &on, sizeof on), 0);
  ASSERT_EQ(send(client, "x", 1, 0), 1);
  int received = 0;
  sched.Spawn([&] {
    Descriptor fd = Accept(server);
    char byte;
    for (size_t done; xrtCoFdRead(fd, &byte, 1, &done, kNever) == XWAIT_OK;) received++;
  });
  EXPECT_FAILS(xrtCoSchedRun(sched), false, XERR_STATE);
  EXPECT_EQ(received, 1);
  xrtCoSchedClose(sched);
  sched.Run();
}

}  // namespace
}  // namespace xrt_testing
