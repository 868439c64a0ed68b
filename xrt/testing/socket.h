#ifndef XRT_TESTING_SOCKET_H_
#define XRT_TESTING_SOCKET_H_

#include <netinet/in.h>
#include <sys/socket.h>

namespace xrt_testing {

// An address on 127.0.0.1.
struct Loopback : sockaddr_in {
  explicit Loopback(int port = 0)
      : sockaddr_in{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}} {}
  sockaddr* get() { return reinterpret_cast<sockaddr*>(this); }
};

}  // namespace xrt_testing

#endif  // XRT_TESTING_SOCKET_H_
