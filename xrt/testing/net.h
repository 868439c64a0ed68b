// What the tests of xrt/net share. Every server here is one of their own, on loopback.

#ifndef XRT_TESTING_NET_H_
#define XRT_TESTING_NET_H_

#include <dirent.h>

#include <random>

#include "xrt/net/net.h"
#include "xrt/testing/coroutine.h"
#include "xrt/testing/socket.h"

extern "C" size_t xrt_testing_socket_waiters(xsocket* socket);

namespace xrt_testing {

constexpr xdeadline kNever = XRT_DEADLINE_NEVER;

// Owns a reference to a socket.
class Socket {
 public:
  explicit Socket(xsocket* socket = nullptr) : socket_(socket) {}
  Socket(Socket&& other) noexcept : socket_(std::exchange(other.socket_, nullptr)) {}
  ~Socket() { Reset(); }
  operator xsocket*() const { return socket_; }
  void Reset() { xrtNetDestroy(std::exchange(socket_, nullptr)); }
  xsocket** out() { return Reset(), &socket_; }

  int Lend() const {
    xnethandle fd = -1;
    EXPECT_TRUE(xrtNetLend(socket_, &fd));
    return static_cast<int>(fd);
  }

  // Returns once so many calls are registered on it.
  void AwaitWaiters(size_t count) const {
    WaitUntil([=] { return xrt_testing_socket_waiters(socket_) == count; });
  }

 private:
  xsocket* socket_;
};

inline std::string LastError() { return xrtErrorMessage(xrtGetError()); }

inline Socket Listen(const std::string& address = "127.0.0.1:0") {
  Socket listener(xrtNetListen(address.c_str()));
  EXPECT_NE(listener, nullptr) << address << ": " << LastError();
  return listener;
}

inline Socket Dial(const std::string& address) {
  Socket client;
  EXPECT_EQ(xrtNetDial(address.c_str(), client.out(), kNever, nullptr), XWAIT_OK)
      << address << ": " << LastError();
  return client;
}

inline Socket Accept(xsocket* listener) {
  Socket connection;
  EXPECT_EQ(xrtNetAccept(listener, connection.out(), kNever, nullptr), XWAIT_OK) << LastError();
  return connection;
}

// Both ends of a connection.
struct Connection {
  explicit Connection(const std::string& address = "127.0.0.1:0") : Connection(Listen(address)) {}
  explicit Connection(const Socket& listener)
      : near(Dial(xrtNetLocalAddress(listener))), far(Accept(listener)) {}
  Socket near, far;
};

inline xwaitresult Send(xsocket* socket, const std::string& text, xdeadline deadline = kNever,
                        xcancel* token = nullptr) {
  size_t done;
  return xrtNetWrite(socket, text.data(), text.size(), &done, deadline, token);
}

// What one read gives, or else its result in angle brackets.
inline std::string Receive(xsocket* socket, size_t most = 256, xdeadline deadline = kNever,
                           xcancel* token = nullptr) {
  static const char* const kResults[] = {"<error>", "", "<timeout>", "<cancelled>", "<end>"};
  std::string text(most, 0);
  size_t done;
  xwaitresult result = xrtNetRead(socket, text.data(), most, &done, deadline, token);
  return text.substr(0, done) + kResults[result + 1];
}

// Up to the end of the input.
inline std::string ReceiveAll(xsocket* socket) {
  std::string all, buffer(1 << 16, 0);
  xwaitresult result;
  for (size_t done; (result = xrtNetRead(socket, buffer.data(), buffer.size(), &done, kNever,
                                         nullptr)) == XWAIT_OK;) {
    all.append(buffer, 0, done);
  }
  EXPECT_EQ(result, XWAIT_CLOSED) << LastError();
  return all;
}

// Blocks the thread until the kernel has delivered that.
inline void AwaitEvent(int fd, short event) {
  pollfd query = {static_cast<xnethandle>(fd), event, 0};
  WaitUntil([&] { return poll(&query, 1, 0) == 1; });
}

// More than the kernel buffers for a peer that does not read. No two nearby parts are alike.
inline const std::string& Flood() {
  static const std::string flood = [] {
    std::string text;
    for (int i = 0; i < 1000; i++) text += std::to_string(i) + ",";
    while (text.size() < 12 << 20) text += text;
    return text;
  }();
  return flood;
}

// Tests in different sandboxes share these names, and may have the same process id.
inline std::string UnixAddress() {
  std::random_device random;
  return "unix:@xrt-test-" + std::to_string(random()) + "-" + std::to_string(random());
}

// Addresses for a connection of each kind that the system has. Wine has no Unix sockets.
inline std::vector<std::string> UnixAndTcpAddresses() {
#ifdef _WIN32
  return {"127.0.0.1:0"};
#else
  return {UnixAddress(), "127.0.0.1:0"};
#endif
}

// One whose buffers hold little and never grow, as a Unix socket's.
struct NarrowConnection : Connection {
  NarrowConnection() : Connection(UnixAndTcpAddresses()[0]) {
#ifdef _WIN32
    int size = 1 << 15;
    for (int option : {SO_SNDBUF, SO_RCVBUF}) {
      for (const Socket* end : {&near, &far}) {
        setsockopt(end->Lend(), SOL_SOCKET, option, reinterpret_cast<char*>(&size), sizeof size);
      }
    }
#endif
  }

  // Leaves `near` no room to write. TCP makes more whenever a late acknowledgement comes.
  void Fill() const {
    size_t done;
    do {
      if (kIsWindows) std::this_thread::sleep_for(std::chrono::milliseconds(100));
      xrtNetWrite(near, Flood().data(), Flood().size(), &done, 0, nullptr);
    } while (done > 0);
  }
};

inline int OptionOf(int handle, int level, int name) {
  int value = 0;
  socklen_t size = sizeof value;
  return getsockopt(handle, level, name, reinterpret_cast<char*>(&value), &size) == 0 ? value : -1;
}

inline bool IsInherited(int handle) {
#ifdef _WIN32
  DWORD flags = 0;
  return !GetHandleInformation(Item(handle), &flags) || (flags & HANDLE_FLAG_INHERIT);
#else
  return fcntl(handle, F_GETFD) != FD_CLOEXEC;
#endif
}

inline bool HasIpv6() { return Socket(xrtNetListen("[::1]:0")) != nullptr; }

// On Windows, only the sockets among the first handles.
inline int OpenDescriptors() {
  int count = 0;
#ifdef _WIN32
  for (int handle = 4; handle < 1024; handle += 4)
    count += OptionOf(handle, SOL_SOCKET, SO_TYPE) > 0;
#else
  DIR* folder = opendir("/proc/self/fd");
  while (readdir(folder)) count++;
  closedir(folder);
#endif
  return count;
}

// Makes a fixture fail a case that leaks a descriptor.
template <typename Fixture>
class LeaksNoDescriptor : public Fixture {
 protected:
  void TearDown() override {
    Fixture::TearDown();
    EXPECT_EQ(OpenDescriptors(), before_);
  }

 private:
  int before_ = OpenDescriptors();
};

}  // namespace xrt_testing

#endif  // XRT_TESTING_NET_H_
