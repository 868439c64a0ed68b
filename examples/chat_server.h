// Starts //examples:chat for a test or a benchmark, and connects to it.

#ifndef EXAMPLES_CHAT_SERVER_H_
#define EXAMPLES_CHAT_SERVER_H_

#include "xrt/testing/process.h"
#include "xrt/testing/socket.h"

namespace xrt_testing {

class ChatServer {
 public:
  explicit ChatServer(const std::string& arguments = "") : process_("examples/chat " + arguments) {
    std::string line = process_.ReadLine();
    port_ = std::stoi(line.substr(line.find(':') + 1));
  }

  // A socket that has been welcomed, or -1.
  int Join() const {
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    Loopback address(port_);
    return connect(fd, address.get(), sizeof address) == 0 && ReadThrough(fd, '\n') == "* welcome\n"
               ? fd
               : -1;
  }

  Process::Result Stop() const {
    process_.Interrupt();
    return process_.Finish();
  }

 private:
  Process process_;
  int port_;
};

inline bool Say(int fd, const std::string& text) {
  return send(fd, text.data(), text.size(), MSG_NOSIGNAL) == static_cast<ssize_t>(text.size());
}

// Reads `size` bytes, or fewer if the connection ends.
inline std::string Hear(int fd, size_t size) {
  std::string text(size, 0);
  text.resize(std::max<ssize_t>(0, recv(fd, text.data(), size, MSG_WAITALL)));
  return text;
}

}  // namespace xrt_testing

#endif  // EXAMPLES_CHAT_SERVER_H_
