// TCP, Unix and UDP sockets. xrt/net/net.h has the rules, and the forms of an address.
//
// A call that waits blocks a thread and suspends a task. It gives up as its Until says, and when
// its task is cancelled. Unlike a channel, a socket tests the tokens first, even if it is ready.
// Status::closed is the peer's end of input and nothing else. No call throws xrt::Error: the
// network's failures are statuses.

#ifndef XRT_CXX_SOCKET_H_
#define XRT_CXX_SOCKET_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "xrt/cxx/case.h"
#include "xrt/cxx/handle.h"
#include "xrt/cxx/status.h"
#include "xrt/cxx/token.h"
#include "xrt/net/case.h"
#include "xrt/net/net.h"

namespace xrt {
namespace detail {

// An address with a terminating zero. One that is too long for any host, or has a zero inside, is
// passed on as an empty one, which the library refuses.
class Address {
 public:
  explicit Address(std::string_view address) noexcept {
    const bool fits = address.size() < sizeof text_ && address.find('\0') == std::string_view::npos;
    text_[fits ? address.copy(text_, address.size()) : 0] = '\0';
  }
  const char* c_str() const noexcept { return text_; }

 private:
  static constexpr std::size_t room = 512;
  char text_[room];
};

template <typename T>
Result<T> result_of(Status status, T value) noexcept {
  if (!status) return status;
  return Result<T>(std::in_place, std::move(value));
}

}  // namespace detail

// What Socket::recv_from() says about a datagram.
struct Datagram {
  std::size_t size = 0;    // The bytes that are in the buffer.
  bool truncated = false;  // It had more, which are lost.
  std::string from;        // Numeric, so that send_to() takes it without a lookup.
};

// A listener, a connection or a UDP socket. Copies share it, and the last one closes it. Any number
// of threads and tasks may use it at once. On an empty handle, calls are errors.
class Socket {
 public:
  // An empty handle.
  Socket() = default;
  template <typename Null, detail::IfNull<Null> = 0>
  Socket(Null /*null*/) noexcept {}

  // A listener, or a UDP socket that receives from anybody. Port 0 picks a free one. They wait only
  // to look up a name, and nothing cancels that.
  static Result<Socket> listen(std::string_view address) noexcept {
    xsocket* const made = xrtNetListen(detail::Address(address).c_str());
    return result_of(detail::status_of(made != nullptr), made);
  }
  static Result<Socket> listen_udp(std::string_view address) noexcept {
    xsocket* const made = xrtNetListenUdp(detail::Address(address).c_str());
    return result_of(detail::status_of(made != nullptr), made);
  }

  // Waits until it has a connection, or a UDP socket for one peer.
  static Result<Socket> dial(std::string_view address, Until until = {}) noexcept {
    return open_with(xrtNetDial, detail::Address(address).c_str(), until);
  }
  static Result<Socket> dial_udp(std::string_view address, Until until = {}) noexcept {
    return open_with(xrtNetDialUdp, detail::Address(address).c_str(), until);
  }

  // Waits for the next connection. An error such as EMFILE leaves the listener working, so pause
  // before the next call.
  Result<Socket> accept(Until until = {}) const noexcept {
    return open_with(xrtNetAccept, native_handle(), until);
  }

  // Waits for data, and gives the number of bytes: from 1 to `size`. On a UDP socket it reads one
  // datagram, which may be empty; one that does not fit is an error.
  Result<std::size_t> read(void* buffer, std::size_t size, Until until = {}) const noexcept {
    std::size_t done = 0;
    const Status status(xrtNetRead(native_handle(), buffer, size, &done, until.native_deadline(),
                                   until.native_token()));
    return detail::result_of(status, done);
  }

  // Waits until it has read all `size` bytes from a connection. Whatever the status, `*done` says
  // how many it has, unless that is null. Another reader's calls may come in between.
  Status read_exactly(void* buffer, std::size_t size, Until until = {},
                      std::size_t* done = nullptr) const noexcept {
    Status status;
    std::size_t total = 0;
    while (status && total < size) {
      const Result<std::size_t> part =
          read(static_cast<char*>(buffer) + total, size - total, until);
      status = part.status();
      if (part) total += *part;
    }
    if (done) *done = total;
    return status;
  }

  // Waits until it has written everything, with no other write in between. Whatever the status,
  // `*done` says how many bytes have gone, unless that is null.
  Status write(const void* buffer, std::size_t size, Until until = {},
               std::size_t* done = nullptr) const noexcept {
    std::size_t unused = 0;
    return Status(xrtNetWrite(native_handle(), buffer, size, done ? done : &unused,
                              until.native_deadline(), until.native_token()));
  }
  Status write(std::string_view text, Until until = {},
               std::size_t* done = nullptr) const noexcept {
    return write(text.data(), text.size(), until, done);
  }

  // As one write() of all the parts in a row: write_buffers({header, body}).
  template <std::size_t count>
  Status write_buffers(const std::string_view (&parts)[count], Until until = {},
                       std::size_t* done = nullptr) const noexcept {
    xnetbuffer buffers[count];
    for (std::size_t i = 0; i < count; i++) buffers[i] = {parts[i].data(), parts[i].size()};
    std::size_t unused = 0;
    return Status(xrtNetWriteBuffers(native_handle(), buffers, count, done ? done : &unused,
                                     until.native_deadline(), until.native_token()));
  }

  // Waits for one datagram. An empty one and a truncated one are both ok.
  Result<Datagram> recv_from(void* buffer, std::size_t size, Until until = {}) const {
    xnetdatagram datagram;
    const Status status(xrtNetRecvFrom(native_handle(), buffer, size, &datagram,
                                       until.native_deadline(), until.native_token()));
    if (!status) return status;
    return detail::result_of(status, Datagram{datagram.Size, datagram.Truncated, datagram.From});
  }

  // Waits until it has sent one datagram, whole or not at all.
  Status send_to(const void* buffer, std::size_t size, std::string_view address,
                 Until until = {}) const noexcept {
    return Status(xrtNetSendTo(native_handle(), buffer, size, detail::Address(address).c_str(),
                               until.native_deadline(), until.native_token()));
  }

  // No more writes: the peer reads what has been sent, and then its end of input. It never waits.
  Status shutdown() const noexcept { return detail::status_of(xrtNetShutdown(native_handle())); }

  // Close the socket for all its handles, whose calls are then errors of kind XERR_CLOSED. With
  // abort(), TCP resets the connection. Neither suspends.
  void close() const noexcept { xrtNetClose(native_handle()); }
  void abort() const noexcept { xrtNetAbort(native_handle()); }

  // The local port, and the numeric addresses. An empty handle gives -1 and "".
  int port() const noexcept { return xrtNetPort(native_handle()); }
  std::string local_address() const { return xrtNetLocalAddress(native_handle()); }
  std::string peer_address() const { return xrtNetPeerAddress(native_handle()); }

  // Whether the handle has a socket.
  explicit operator bool() const noexcept { return native_handle() != nullptr; }

  // Lends the C handle, as for xrtNetLend(); takes over one reference to a C handle.
  xsocket* native_handle() const noexcept { return socket_.get(); }
  static Socket adopt(xsocket* native) noexcept {
    Socket owner;
    owner.socket_ = detail::Shared<Traits>(native);
    return owner;
  }

 private:
  struct Traits {
    using Native = xsocket;
    static void ref(xsocket* native) noexcept { xrtNetRef(native); }
    static void unref(xsocket* native) noexcept { xrtNetDestroy(native); }
  };

  static Result<Socket> result_of(Status status, xsocket* made) noexcept {
    return detail::result_of(status, adopt(made));
  }

  template <typename From>
  static Result<Socket> open_with(xwaitresult (*call)(From, xsocket**, xdeadline, xcancel*),
                                  From from, Until until) noexcept {
    xsocket* made = nullptr;
    const Status status(call(from, &made, until.native_deadline(), until.native_token()));
    return result_of(status, made);
  }

  detail::Shared<Traits> socket_;
};

// Cases of a select in a task; on a thread, the select is an error. The first is ready while a read
// or an accept would not wait, and the second while a write would not. They consume nothing, so the
// handler makes that call, with a timeout of zero. `if_closed` is for Socket::close().
template <typename Handler, typename IfClosed = detail::NoHandler>
[[nodiscard]] auto on_readable(const Socket& socket, Handler handler, IfClosed if_closed = {}) {
  return xrt::on_native(socket ? xrtNetCaseReadable(socket.native_handle()) : detail::no_case,
                        std::move(handler), std::move(if_closed));
}
template <typename Handler, typename IfClosed = detail::NoHandler>
[[nodiscard]] auto on_writable(const Socket& socket, Handler handler, IfClosed if_closed = {}) {
  return xrt::on_native(socket ? xrtNetCaseWritable(socket.native_handle()) : detail::no_case,
                        std::move(handler), std::move(if_closed));
}

}  // namespace xrt

#endif  // XRT_CXX_SOCKET_H_
