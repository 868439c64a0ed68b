// Cancellation tokens, and Until, which tells a wait when to give up. See xrt/cancel/cancel.h.

#ifndef XRT_CXX_TOKEN_H_
#define XRT_CXX_TOKEN_H_

#include <chrono>
#include <initializer_list>
#include <utility>

#include "xrt/cancel/cancel.h"
#include "xrt/cxx/deadline.h"
#include "xrt/cxx/handle.h"
#include "xrt/cxx/status.h"

namespace xrt {

// A token is cancelled once and for good, with all its descendants. Copies share it, and letting go
// of it cancels nothing. An empty handle is a token that is never cancelled. No call waits.
class Token {
 public:
  // A new token.
  Token() : Token(detail::created(xrtCancelCreate())) {}

  // An empty handle.
  template <typename Null, detail::IfNull<Null> = 0>
  Token(Null /*null*/) noexcept {}

  // A new token that is also cancelled at `deadline`.
  explicit Token(Deadline deadline) : Token(Token(nullptr).child(deadline)) {}

  // A new token that is also cancelled by any of these signals, and with `parent`. It catches each
  // signal once, so a second Ctrl-C kills.
  static Token on_signal(std::initializer_list<int> numbers, const Token& parent = nullptr) {
    return adopt(detail::created(
        xrtCancelOnSignal(parent.native_handle(), numbers.begin(), numbers.size())));
  }

  // A new token that is cancelled with this one; the second, also at `deadline`.
  [[nodiscard]] Token child() const {
    return adopt(detail::created(xrtCancelChild(native_handle())));
  }
  [[nodiscard]] Token child(Deadline deadline) const {
    return adopt(detail::created(xrtCancelChildUntil(native_handle(), deadline.native())));
  }

  // Cancels the token and its descendants, and runs their watches.
  void cancel() const noexcept {
    if (*this) xrtCancelRequest(native_handle());
  }

  // Whether it, or an ancestor, has been cancelled.
  bool cancelled() const noexcept { return xrtCancelRequested(native_handle()); }

  // What cancelled it first: whether a deadline did, and which signal did, or 0.
  bool timed_out() const noexcept { return xrtCancelCause(native_handle()) == XRT_CAUSE_DEADLINE; }
  int signal() const noexcept { return xrtCancelSignal(native_handle()); }

  // The earliest of its own deadline and its ancestors'.
  Deadline deadline() const noexcept {
    return Deadline::from_native(xrtCancelDeadline(native_handle()));
  }

  // Whether the handle has a token; not whether that is cancelled.
  explicit operator bool() const noexcept { return native_handle() != nullptr; }

  // Lends the C handle; takes over one reference to a C handle.
  xcancel* native_handle() const noexcept { return token_.get(); }
  static Token adopt(xcancel* token) noexcept { return Token(token); }

 private:
  struct Traits {
    using Native = xcancel;
    static void ref(xcancel* token) noexcept { xrtCancelRef(token); }
    static void unref(xcancel* token) noexcept { xrtCancelDestroy(token); }
  };

  explicit Token(xcancel* token) noexcept : token_(token) {}

  detail::Shared<Traits> token_;
};

// The parameter with which a wait gives up: at a deadline in any form, when a token is cancelled,
// or both, as in recv(1s), recv(stop) and recv({1s, stop}). It borrows the token.
class Until {
 public:
  constexpr Until() noexcept = default;
  constexpr Until(Deadline deadline) noexcept : deadline_(deadline) {}
  Until(const Token& token) noexcept : token_(token.native_handle()) {}
  Until(Deadline deadline, const Token& token) noexcept
      : deadline_(deadline), token_(token.native_handle()) {}

  template <typename Rep, typename Period>
  Until(std::chrono::duration<Rep, Period> timeout) noexcept : deadline_(timeout) {}
  template <typename AnyClock, typename Duration>
  Until(std::chrono::time_point<AnyClock, Duration> time) : deadline_(time) {}

  // The last two arguments of a C call.
  constexpr xdeadline native_deadline() const noexcept { return deadline_.native(); }
  constexpr xcancel* native_token() const noexcept { return token_; }

 private:
  Deadline deadline_;
  xcancel* token_ = nullptr;
};

// While it lives, has `callback()` called once when the token is cancelled: by whoever cancels it,
// or by the constructor if that has happened. The callback must neither wait nor throw. The
// destructor blocks while it is running on another thread.
template <typename Callback>
class Watch {
 public:
  Watch(const Token& token, Callback callback) : callback_(std::move(callback)) {
    if (token) watch_ = detail::created(xrtCancelWatch(token.native_handle(), call, this));
  }
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { xrtCancelUnwatch(watch_); }

  // Whether it watches a token.
  explicit operator bool() const noexcept { return watch_ != nullptr; }

 private:
  static void call(void* self) noexcept { static_cast<Watch*>(self)->callback_(); }

  Callback callback_;
  xcancelwatch* watch_ = nullptr;
};

}  // namespace xrt

#endif  // XRT_CXX_TOKEN_H_
