// The cases of a select. Those for semaphores, groups and sockets are in those types' headers.
//
// A case owns its handlers. It borrows everything else, the value to send too, until the select
// returns: so give a temporary only to a case that is made in the call itself. A case on an empty
// handle is never ready, as one on a nil channel is in Go. Neither is `on_...(...).when(false)`.
//
// A closed channel makes its case ready. The case's `if_closed()` then runs in place of its
// handler. If it has none, nothing runs, and the select gives Status::closed.

#ifndef XRT_CXX_CASE_H_
#define XRT_CXX_CASE_H_

#include <cstring>
#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

#include "xrt/cancel/case.h"
#include "xrt/cxx/await.h"
#include "xrt/cxx/channel.h"
#include "xrt/cxx/deadline.h"
#include "xrt/cxx/handle.h"
#include "xrt/cxx/status.h"
#include "xrt/cxx/storage.h"
#include "xrt/cxx/token.h"
#include "xrt/select/case.h"

namespace xrt {
namespace detail {

inline constexpr xchannelcase no_case = {nullptr, XCHANNEL_OP_NONE, nullptr, nullptr};

// The box of a value that a select offers to send. Cases that move from the same object share one,
// since only one of them can be chosen, and a second move would find the object empty.
struct Parcel {
  void* box = nullptr;     // Null once it has been sent.
  void* origin = nullptr;  // What it was moved from; null for a copy.
  void (*dispose)(void* box, void* origin) = nullptr;
  Parcel* next = nullptr;
};

template <typename T>
void dispose_of_box(void* box, void* origin) {
  const BoxPtr<T> owned = adopt_box<T>(box);
  if (origin) give_back(*static_cast<T*>(origin), *owned);
}

// A select's parcels, which lie in its cases.
class Parcels {
 public:
  Parcels() = default;
  Parcels(const Parcels&) = delete;
  Parcels& operator=(const Parcels&) = delete;
  ~Parcels() { dispose_of_all(); }

  // Boxes `value` in `room`, unless an earlier parcel has it. A copy is then made from there.
  // Null if memory has run out.
  template <typename T, typename Value>
  Parcel* add(Parcel& room, Value&& value) {
    Parcel* const earlier = moved_from<T>(std::addressof(value));
    void* origin = nullptr;
    BoxPtr<T> box;
    if constexpr (std::is_lvalue_reference_v<Value>) {
      box = make_box<T>(earlier ? std::as_const(static_cast<Box<T>*>(earlier->box)->value) : value);
    } else {
      if (earlier) return earlier;
      origin = std::addressof(value);
      box = make_box<T>(std::forward<Value>(value));
    }
    if (!box) return nullptr;
    room = {box.release(), origin, dispose_of_box<T>, first_};
    return first_ = &room;
  }

  // Gives back all the values that have not been sent, even if moving one of them throws.
  void give_back_unsent() {
    if (std::exception_ptr exception = dispose_of_all()) std::rethrow_exception(exception);
  }

 private:
  template <typename T>
  Parcel* moved_from(const void* object) const noexcept {
    Parcel* parcel = first_;
    while (parcel && (parcel->origin != object || parcel->dispose != &dispose_of_box<T>)) {
      parcel = parcel->next;
    }
    return parcel;
  }

  std::exception_ptr dispose_of_all() noexcept {
    std::exception_ptr first_exception;
    while (Parcel* parcel = first_) {
      first_ = parcel->next;
      if (!parcel->box) continue;
      std::exception_ptr thrown = catch_all([&] { parcel->dispose(parcel->box, parcel->origin); });
      if (!first_exception) first_exception = std::move(thrown);
    }
    return first_exception;
  }

  Parcel* first_ = nullptr;
};

// Takes their place in a select that boxes nothing.
struct NoParcels {
  void give_back_unsent() noexcept {}
};

struct NoHandler {};

// The base of each kind of case. A kind adds:
//
//   Returns                   what its handler returns
//   disable()                 makes it never ready
//   prepare(native, parcels)  describes it to the C library; false if memory has run out
//   finish<Value>(parcels)    if it has been chosen: takes over or gives up what has moved, has the
//                             other cases' values given back, and only then runs the handler
template <typename Kind, typename Handler, typename IfClosed>
class Case {
 public:
  static constexpr bool is_default = false;
  static constexpr bool has_parcel = false;

  // The same case, but never ready unless `condition` holds.
  [[nodiscard]] Kind when(bool condition) && {
    Kind& self = static_cast<Kind&>(*this);
    if (!condition) self.disable();
    return std::move(self);
  }

  template <typename Value, typename AnyParcels, typename... Arguments>
  Outcome<Value> finish(AnyParcels& parcels, Arguments&&... arguments) {
    parcels.give_back_unsent();
    return outcome_of<Value>(handler_, std::forward<Arguments>(arguments)...);
  }

  template <typename Value, typename AnyParcels>
  Outcome<Value> finish_closed(AnyParcels& parcels) {
    parcels.give_back_unsent();
    if constexpr (std::is_same_v<IfClosed, NoHandler>) {
      return Status::closed;
    } else {
      return outcome_of<Value>(if_closed_);
    }
  }

 private:
  friend Kind;
  Case(Handler handler, IfClosed if_closed)
      : handler_(std::move(handler)), if_closed_(std::move(if_closed)) {}

  Handler handler_;
  IfClosed if_closed_;
};

template <typename Handler, typename IfClosed>
class NativeCase : public Case<NativeCase<Handler, IfClosed>, Handler, IfClosed> {
  using Base = Case<NativeCase, Handler, IfClosed>;

 public:
  using Returns = std::invoke_result_t<Handler&>;

  NativeCase(xchannelcase native, Handler handler, IfClosed if_closed)
      : Base(std::move(handler), std::move(if_closed)), native_(native) {}

  void disable() noexcept { native_ = no_case; }

  template <typename AnyParcels>
  bool prepare(xchannelcase& native, AnyParcels& /*parcels*/) noexcept {
    native = native_;
    return true;
  }

 private:
  xchannelcase native_;
};

// The C library does not see this one: it only makes the select a try.
template <typename Handler>
class DefaultCase : public Case<DefaultCase<Handler>, Handler, NoHandler> {
  using Base = Case<DefaultCase, Handler, NoHandler>;

 public:
  using Returns = std::invoke_result_t<Handler&>;
  static constexpr bool is_default = true;

  explicit DefaultCase(Handler handler) : Base(std::move(handler), {}) {}

  void disable() noexcept { is_enabled_ = false; }
  bool is_enabled() const noexcept { return is_enabled_; }

 private:
  bool is_enabled_ = true;
};

template <typename T, typename Handler, typename IfClosed>
class RecvCase : public Case<RecvCase<T, Handler, IfClosed>, Handler, IfClosed> {
  using Base = Case<RecvCase, Handler, IfClosed>;
  static constexpr bool takes_value = std::is_invocable_v<Handler&, T>;
  static_assert(takes_value || std::is_invocable_v<Handler&>,
                "the handler of on_recv() must take a T, a const T&, a T&& or nothing");

 public:
  using Returns = typename std::conditional_t<takes_value, std::invoke_result<Handler&, T>,
                                              std::invoke_result<Handler&>>::type;

  RecvCase(xchannel* channel, Handler handler, IfClosed if_closed)
      : Base(std::move(handler), std::move(if_closed)), channel_(channel) {}

  void disable() noexcept { channel_ = nullptr; }

  template <typename AnyParcels>
  bool prepare(xchannelcase& native, AnyParcels& /*parcels*/) noexcept {
    native = channel_ ? recv_case<item_size<T>>(channel_, room_.data()) : no_case;
    return true;
  }

  template <typename Value, typename AnyParcels>
  Outcome<Value> finish(AnyParcels& parcels) {
    if constexpr (item_size<T> != sizeof(void*)) {
      return hand_over<Value>(parcels, room_.get());
    } else if constexpr (is_plain<T>) {
      PlainStorage<T> value;
      std::memcpy(value.data(), room_.data(), sizeof(void*));
      return hand_over<Value>(parcels, value.get());
    } else {
      const BoxPtr<T> box = adopt_box<T>(room_.get());
      return hand_over<Value>(parcels, box->value);
    }
  }

 private:
  template <typename Value, typename AnyParcels>
  Outcome<Value> hand_over(AnyParcels& parcels, [[maybe_unused]] T& value) {
    if constexpr (takes_value) {
      return Base::template finish<Value>(parcels, std::move(value));
    } else {
      return Base::template finish<Value>(parcels);
    }
  }

  xchannel* channel_;
  PlainStorage<std::conditional_t<item_size<T> == sizeof(void*), void*, T>> room_;
};

// Source is const T&, or T&& for a value that may be moved from.
template <typename T, typename Source, typename Handler, typename IfClosed>
class SendCase : public Case<SendCase<T, Source, Handler, IfClosed>, Handler, IfClosed> {
  using Base = Case<SendCase, Handler, IfClosed>;

 public:
  using Returns = std::invoke_result_t<Handler&>;
  static constexpr bool has_parcel = !is_plain<T>;

  SendCase(xchannel* channel, std::remove_reference_t<Source>& value, Handler handler,
           IfClosed if_closed)
      : Base(std::move(handler), std::move(if_closed)),
        channel_(channel),
        value_(std::addressof(value)) {}

  void disable() noexcept { channel_ = nullptr; }

  template <typename AnyParcels>
  bool prepare(xchannelcase& native, [[maybe_unused]] AnyParcels& parcels) {
    if (!channel_) {
      native = no_case;
    } else if constexpr (has_parcel) {
      boxed_.parcel = parcels.template add<T>(boxed_.room, static_cast<Source>(*value_));
      if (!boxed_.parcel) return false;
      native = send_case<item_size<T>>(channel_, static_cast<void*>(&boxed_.parcel->box));
    } else {
      native = send_case<item_size<T>>(channel_, value_);
    }
    return true;
  }

  template <typename Value, typename AnyParcels>
  Outcome<Value> finish(AnyParcels& parcels) {
    if constexpr (has_parcel) boxed_.parcel->box = nullptr;
    return Base::template finish<Value>(parcels);
  }

 private:
  struct Boxed {
    Parcel room;
    Parcel* parcel = nullptr;
  };
  struct NotBoxed {};

  xchannel* channel_;
  std::remove_reference_t<Source>* value_;
  std::conditional_t<has_parcel, Boxed, NotBoxed> boxed_;
};

}  // namespace detail

// Receives from `channel`, and calls `handler(value)` with an rvalue, or `handler()`.
template <typename T, typename Handler, typename IfClosed = detail::NoHandler>
[[nodiscard]] auto on_recv(const Receiver<T>& channel, Handler handler, IfClosed if_closed = {}) {
  return detail::RecvCase<T, Handler, IfClosed>(channel.native_handle(), std::move(handler),
                                                std::move(if_closed));
}

// Sends `value`, and calls `handler()`. Unless it is sent, the caller has the value back before any
// handler runs, as after Sender::send(). Several cases may offer the same one.
template <typename T, typename Handler, typename IfClosed = detail::NoHandler>
[[nodiscard]] auto on_send(const Sender<T>& channel, const detail::Exactly<T>& value,
                           Handler handler, IfClosed if_closed = {}) {
  return detail::SendCase<T, const T&, Handler, IfClosed>(channel.native_handle(), value,
                                                          std::move(handler), std::move(if_closed));
}
template <typename T, typename Handler, typename IfClosed = detail::NoHandler>
[[nodiscard]] auto on_send(const Sender<T>& channel, detail::Exactly<T>&& value, Handler handler,
                           IfClosed if_closed = {}) {
  return detail::SendCase<T, T&&, Handler, IfClosed>(channel.native_handle(), value,
                                                     std::move(handler), std::move(if_closed));
}

// Any case of the C library, such as xrtChannelCaseEvent() or xrtChannelCaseReadable().
template <typename Handler, typename IfClosed = detail::NoHandler>
[[nodiscard]] auto on_native(xchannelcase native, Handler handler, IfClosed if_closed = {}) {
  return detail::NativeCase<Handler, IfClosed>(native, std::move(handler), std::move(if_closed));
}

// Ready from `deadline` on: a timeout or a tick.
template <typename Handler>
[[nodiscard]] auto on_deadline(Deadline deadline, Handler handler) {
  return xrt::on_native(xrtChannelCaseDeadline(deadline.native()), std::move(handler));
}

// Ready once `token` is cancelled.
template <typename Handler>
[[nodiscard]] auto on_cancel(const Token& token, Handler handler) {
  return xrt::on_native(xrtChannelCaseCancel(token.native_handle()), std::move(handler));
}

// Chosen if no other case is ready. The select is then a try: it never waits, never lets another
// task run, and does not notice that its task is cancelled.
template <typename Handler>
[[nodiscard]] auto on_default(Handler handler) {
  return detail::DefaultCase<Handler>(std::move(handler));
}

}  // namespace xrt

#endif  // XRT_CXX_CASE_H_
