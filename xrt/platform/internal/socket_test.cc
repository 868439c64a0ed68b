// socket.h and descriptor.h.

#include "xrt/testing/socket.h"

#include <fcntl.h>

#include <cerrno>

#include "xrt/testing/testing.h"

extern "C" {
#include "xrt/platform/internal/descriptor.h"
#include "xrt/platform/internal/socket.h"
}

namespace xrt_testing {
namespace {

// Repeats `attempt` while it would block.
template <typename Attempt>
xrt_attempt Persist(Attempt attempt) {
  xrt_attempt outcome;
  WaitUntil([&] { return (outcome = attempt()) != XRT_WOULD_BLOCK; });
  return outcome;
}

// A reading end and a writing end: of a pipe, or else of a socket pair.
class Stream : public testing::TestWithParam<bool> {
 protected:
  Stream() {
    int ends[2];
    if ((GetParam() ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) != 0) abort();
    in_.Reset(ends[0]);
    out_.Reset(ends[1]);
  }

  Descriptor in_, out_;
  char buffer_[8] = {};
  size_t done_ = 0;
};

INSTANTIATE_TEST_SUITE_P(PipeOrSocket, Stream, testing::Bool());

TEST_P(Stream, IsReadWithoutBlockingUpToItsEnd) {
  EXPECT_EQ(xrt_descriptor_poll(in_, XRT_READ), XRT_WOULD_BLOCK);
  EXPECT_EQ(xrt_descriptor_read(in_, buffer_, sizeof buffer_, &done_), XRT_WOULD_BLOCK);
  size_t written = 1;
  EXPECT_EQ(xrt_descriptor_write(out_, "abc", 3, &written), XRT_SUCCEEDED);
  EXPECT_EQ(written, 3U);
  EXPECT_EQ(xrt_descriptor_poll(in_, XRT_READ), XRT_SUCCEEDED);
  EXPECT_EQ(xrt_descriptor_read(in_, buffer_, sizeof buffer_, &done_), XRT_SUCCEEDED);
  EXPECT_EQ(std::string(buffer_, done_), "bc");
  EXPECT_TRUE(xrt_descriptor_close(out_.Release()));
  EXPECT_EQ(xrt_descriptor_read(in_, buffer_, sizeof buffer_, &done_), XRT_REACHED_END);
}

TEST_P(Stream, TakesAPartOfALargeWriteAndThenWouldBlock) {
  std::string large(16 << 20, 'x');
  xrt_attempt outcome;
  while ((outcome = xrt_descriptor_write(out_, large.data(), large.size(), &done_)) ==
         XRT_ADVANCED) {
  }
  EXPECT_EQ(outcome, XRT_WOULD_BLOCK);
  EXPECT_GT(done_, 0U);
  EXPECT_EQ(xrt_descriptor_poll(out_, XRT_WRITE), XRT_WOULD_BLOCK);
}

TEST_P(Stream, FailsAWriteWithoutSigpipeOnceTheReaderHasGone) {
  in_.Reset();
  EXPECT_EQ(xrt_descriptor_write(out_, "a", 1, &done_), XRT_FAILED);
  EXPECT_EQ(errno, EPIPE);
}

TEST_P(Stream, IsTheSameFileAsItsDuplicateAndNoOther) {
  Descriptor copy(xrt_descriptor_duplicate(in_));
  EXPECT_TRUE(fcntl(copy, F_GETFD) & FD_CLOEXEC);
  EXPECT_TRUE(is_same_file(xrt_descriptor_file(copy), xrt_descriptor_file(in_)));
  EXPECT_FALSE(is_same_file(xrt_descriptor_file(SocketPair().near), xrt_descriptor_file(in_)));
}

TEST_P(Stream, FailsOnceItIsClosed) {
  int fd = in_;
  in_.Reset();
  EXPECT_EQ(xrt_descriptor_poll(fd, XRT_READ), XRT_FAILED);
  EXPECT_EQ(errno, EBADF);
  EXPECT_TRUE(is_same_file(xrt_descriptor_file(fd), {}));
}

TEST(Socket, SkipsAnEmptyDatagram) {
  SocketPair pair(SOCK_DGRAM);
  ASSERT_EQ(send(pair.far, "", 0, 0), 0);
  char byte;
  size_t done = 0;
  EXPECT_EQ(xrt_socket_read(pair.near, &byte, 1, &done), XRT_SKIPPED);
  EXPECT_EQ(xrt_socket_read(pair.near, &byte, 1, &done), XRT_WOULD_BLOCK);
}

TEST(Socket, KnowsThatItsInputIsShut) {
  SocketPair pair;
  EXPECT_FALSE(xrt_socket_input_is_shut(pair.near));
  shutdown(pair.far, SHUT_WR);
  EXPECT_TRUE(xrt_socket_input_is_shut(pair.near));
}

xrt_attempt Connect(int client, const Loopback& address) {
  EXPECT_TRUE(xrt_socket_make_nonblocking(client));
  xrt_attempt first = xrt_socket_connect(client, &address, sizeof address);
  if (first != XRT_ADVANCED) return first;
  return Persist([&] { return xrt_socket_finish_connect(client, &address, sizeof address); });
}

TEST(Socket, ConnectsAndAccepts) {
  Server server;
  ASSERT_TRUE(xrt_socket_make_nonblocking(server));
  xrt_handle accepted;
  EXPECT_EQ(xrt_socket_accept(server, &accepted, nullptr), XRT_WOULD_BLOCK);
  Descriptor client(socket(AF_INET, SOCK_STREAM, 0));
  EXPECT_FALSE(xrt_socket_has_peer(client));
  ASSERT_EQ(Connect(client, server.address), XRT_SUCCEEDED);
  EXPECT_TRUE(xrt_socket_has_peer(client));
  ASSERT_EQ(Persist([&] { return xrt_socket_accept(server, &accepted, nullptr); }), XRT_SUCCEEDED);
  Descriptor connection(accepted);
  EXPECT_TRUE(fcntl(connection, F_GETFL) & O_NONBLOCK);
  EXPECT_TRUE(fcntl(connection, F_GETFD) & FD_CLOEXEC);
}

TEST(Socket, ReportsARefusedConnection) {
  // It holds the port, and does not listen.
  Descriptor bound(socket(AF_INET, SOCK_STREAM, 0)), client(socket(AF_INET, SOCK_STREAM, 0));
  Loopback address;
  socklen_t size = sizeof address;
  ASSERT_EQ(bind(bound, address.get(), size), 0);
  ASSERT_EQ(getsockname(bound, address.get(), &size), 0);
  EXPECT_EQ(Connect(client, address), XRT_FAILED);
  EXPECT_EQ(errno, ECONNREFUSED);
}

TEST(Socket, HasDelaysToSwitchOffOnlyIfItIsTcp) {
  Descriptor tcp(socket(AF_INET, SOCK_STREAM, 0));
  SocketPair local;
  EXPECT_TRUE(xrt_socket_send_at_once(tcp) && xrt_socket_acknowledge_at_once(tcp));
  EXPECT_FALSE(xrt_socket_send_at_once(local.near) || xrt_socket_acknowledge_at_once(local.near));
}

}  // namespace
}  // namespace xrt_testing
