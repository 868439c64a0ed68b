#ifndef XRT_TESTING_SOCKET_H_
#define XRT_TESTING_SOCKET_H_

#ifndef _WIN32
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#endif

#include <cstdlib>
#include <utility>

#include "xrt/testing/system.h"

namespace xrt_testing {

#ifdef _WIN32
// A socket's handle fits an int, as every kernel handle does.
inline int CloseSocket(int handle) { return closesocket(handle); }
inline int poll(pollfd* entries, int count, int timeout) {
  return WSAPoll(entries, count, timeout);
}
inline const bool kHasStartedWinsock = [] {
  WSADATA about;
  return WSAStartup(MAKEWORD(2, 2), &about) == 0;
}();
#else
inline int CloseSocket(int fd) { return close(fd); }
#endif

// An address on 127.0.0.1.
struct Loopback : sockaddr_in {
  explicit Loopback(int port = 0) : sockaddr_in{} {
    sin_family = AF_INET;
    sin_port = htons(port);
    sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  }
  sockaddr* get() { return reinterpret_cast<sockaddr*>(this); }
};

// Owns a descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.Release()) {}
  ~Descriptor() { Reset(); }
  operator int() const { return fd_; }
  int Release() { return std::exchange(fd_, -1); }
  void Reset(int fd = -1) {
    if (fd_ >= 0) CloseSocket(fd_);
    fd_ = fd;
  }

 private:
  int fd_;
};

#ifndef _WIN32
// While it lives, only `spare` more descriptors can be opened. Use the fixture before making one:
// UBSan opens a pipe the first time that it checks an object's type.
class FewDescriptors {
 public:
  explicit FewDescriptors(int spare) {
    getrlimit(RLIMIT_NOFILE, &usual_);
    rlimit tight = {rlim_t(Descriptor(open("/dev/null", O_RDONLY)) + spare), usual_.rlim_max};
    setrlimit(RLIMIT_NOFILE, &tight);
  }
  ~FewDescriptors() { setrlimit(RLIMIT_NOFILE, &usual_); }

 private:
  rlimit usual_;
};
#endif

// A socket on a port of 127.0.0.1 that the kernel picks. A stream socket listens.
struct Server : Descriptor {
  explicit Server(int type = SOCK_STREAM, int backlog = 16) : Descriptor(socket(AF_INET, type, 0)) {
    socklen_t size = sizeof address;
    if (bind(*this, address.get(), size) != 0 || getsockname(*this, address.get(), &size) != 0 ||
        (type == SOCK_STREAM && listen(*this, backlog) != 0)) {
      abort();
    }
  }

  Descriptor Dial(int type = SOCK_STREAM) {
    Descriptor client(socket(AF_INET, type, 0));
    if (connect(client, address.get(), sizeof address) != 0) abort();
    return client;
  }

  Loopback address;
};

// Two Unix sockets that are connected. Wine has none, and gets TCP.
struct SocketPair {
  explicit SocketPair(int type = SOCK_STREAM) {
#ifdef _WIN32
    Server server(type);
    near.Reset(server.Dial(type).Release());
    far.Reset(accept(server, nullptr, nullptr));
#else
    int ends[2];
    if (socketpair(AF_UNIX, type, 0, ends) != 0) abort();
    near.Reset(ends[0]);
    far.Reset(ends[1]);
#endif
  }
  Descriptor near, far;
};

}  // namespace xrt_testing

#endif  // XRT_TESTING_SOCKET_H_
