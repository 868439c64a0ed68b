// Channels of any movable type. xrt/channel/channel.h has their guarantees.
//
// Every value is destroyed exactly once: by its receiver, by its sender if it is refused, or with
// the last handle if it is left in the channel. A trivially copyable value of up to 64 KiB is
// copied as bytes, with no allocation. Any other costs one allocation for each send.
//
// Copies of a handle share the channel, and all calls are const, so a lambda can capture one by
// value. Letting go of a handle does not close the channel. A handle must outlive the calls on it.
// On an empty one, sends and receives are errors, and queries give 0 or false.
//
// A call that waits blocks a thread and suspends a task. It gives up with Status::timeout or
// Status::cancelled as its Until says, and when its task is cancelled; but not if it is ready.

#ifndef XRT_CXX_CHANNEL_H_
#define XRT_CXX_CHANNEL_H_

#include <cstddef>
#include <cstring>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

#include "xrt/channel/value.h"
#include "xrt/cxx/await.h"
#include "xrt/cxx/handle.h"
#include "xrt/cxx/status.h"
#include "xrt/cxx/storage.h"
#include "xrt/cxx/token.h"

namespace xrt {

template <typename T>
class Channel;

namespace detail {

// Admits a Channel<T> that is being moved from, and nothing that only converts to one.
template <typename Whole, typename T>
using IfChannel = std::enable_if_t<std::is_same_v<Whole, Channel<T>>, int>;

struct ChannelTraits {
  using Native = xchannel;
  static void ref(xchannel* channel) noexcept { xrtChannelRef(channel); }
  static void unref(xchannel* channel) noexcept { xrtChannelDestroy(channel); }
};

using ChannelRef = Shared<ChannelTraits>;

template <typename T>
void drop_box(void* box, void* /*context*/) noexcept {
  adopt_box<T>(box).reset();
}

template <typename T>
ChannelRef create_channel(std::size_t capacity) {
  static_assert(std::is_object_v<T> && !std::is_const_v<T> && std::is_move_constructible_v<T>,
                "a channel's values must be movable; for a pure signal, use an empty struct");
  xchannel* channel = created(xrtChannelCreateSized(item_size<T>, capacity));
  if constexpr (!is_plain<T>) {
    if (channel) xrtChannelSetDrop(channel, drop_box<T>, nullptr);
  }
  return ChannelRef(channel);
}

// Has `send(item)` pass on `value`, which stays with the caller unless that succeeds.
template <typename T, typename Value, typename Send>
inline Status send_with(Value&& value, Send send) {
  if constexpr (is_plain<T>) {
    return send(std::addressof(value));
  } else {
    BoxPtr<T> box = make_box<T>(std::forward<Value>(value));
    if (!box) return own_error(XERR_MEMORY);
    void* const pointer = box.get();
    const Status status = send(&pointer);
    if (status) {
      disown(box);
    } else if constexpr (!std::is_lvalue_reference_v<Value>) {
      give_back(value, *box);  // NOLINT(bugprone-use-after-move)
    }
    return status;
  }
}

// Has `recv(room)` fill `result`.
template <typename T, typename Recv>
inline void recv_with(Result<T>& result, Recv recv) noexcept {
  Storage<T>& storage = Access::storage(result);
  if constexpr (item_size<T> != sizeof(void*)) {
    Access::status(result) = recv(storage.data());
  } else {
    void* pointer;
    const Status status = recv(static_cast<void*>(&pointer));
    Access::status(result) = status;
    if constexpr (!is_plain<T>) {
      if (status) storage.take(adopt_box<T>(pointer));
    } else if (status) {
      std::memcpy(storage.data(), static_cast<void*>(&pointer), sizeof pointer);
    } else {
      storage.zero();
    }
  }
}

enum class End { sending, receiving };

// What both ends of a channel can do. None of it waits. A Channel has one of each.
template <End which>
class ChannelEnd {
 public:
  // How many values are buffered, and how many can be.
  std::size_t size() const noexcept { return xrtChannelCount(native_handle()); }
  std::size_t capacity() const noexcept { return xrtChannelCapacity(native_handle()); }

  // Whether it is closed. It may still hold values.
  bool closed() const noexcept { return xrtChannelIsClosed(native_handle()); }

  // Whether the handle has a channel.
  explicit operator bool() const noexcept { return native_handle() != nullptr; }

  // Lends the C handle. Its items are the values themselves if those are copied as bytes, with size
  // 0 for an empty type. Otherwise they are private, and C code must not send or receive them.
  xchannel* native_handle() const noexcept { return channel_.get(); }

 protected:
  ChannelEnd() = default;
  explicit ChannelEnd(ChannelRef channel) noexcept : channel_(std::move(channel)) {}

 private:
  ChannelRef channel_;
};

}  // namespace detail

// A handle that can only send and close. A Channel<T> converts to it.
//
// After any status but ok, the caller still has its value, even one passed with std::move(). It is
// moved back: by assignment, or if T has none, by a move constructor that must then not throw. Any
// other exception from copying or moving T reaches the caller, and nothing has been sent.
template <typename T>
class Sender : public detail::ChannelEnd<detail::End::sending> {
 public:
  using value_type = T;

  // An empty handle.
  Sender() = default;
  template <typename Null, detail::IfNull<Null> = 0>
  Sender(Null /*null*/) noexcept {}

  // Moving from a Channel empties both of its ends.
  template <typename Whole, detail::IfChannel<Whole, T> = 0>
  Sender(Whole&& channel) noexcept
      : Sender(static_cast<Sender&&>(Whole(std::forward<Whole>(channel)))) {}
  template <typename Whole, detail::IfChannel<Whole, T> = 0>
  Sender& operator=(Whole&& channel) noexcept {
    *this = Sender(std::forward<Whole>(channel));
    return *this;
  }

  // Waits until the value is buffered or taken (ok), or the channel is closed.
  Status send(const T& value) const { return put(value, detail::Forever()); }
  Status send(T&& value) const { return put(std::move(value), detail::Forever()); }
  Status send(const T& value, Until until) const { return put(value, until); }
  Status send(T&& value, Until until) const { return put(std::move(value), until); }

  // Never waits: ok, closed, or timeout if there is neither room nor a waiting receiver.
  Status try_send(const T& value) const { return try_put(value); }
  Status try_send(T&& value) const { return try_put(std::move(value)); }

  // Never waits: if the channel is full, destroys the oldest value to make room. It gives ok or
  // closed, and an error for capacity 0.
  Status send_evict(const T& value) const { return put_evicting(value); }
  Status send_evict(T&& value) const { return put_evicting(std::move(value)); }

  // Refuses all further sends, the waiting ones too. Receivers still get what is buffered. It never
  // waits, and doing it twice does nothing.
  void close() const noexcept { xrtChannelClose(native_handle()); }

 protected:
  explicit Sender(detail::ChannelRef channel) noexcept : ChannelEnd(std::move(channel)) {}

 private:
  template <typename Value, typename Limit>
  Status put(Value&& value, Limit until) const {
    return detail::send_with<T>(std::forward<Value>(value), [&](const void* item) {
      return detail::send_item<detail::item_size<T>>(native_handle(), item, until);
    });
  }

  template <typename Value>
  Status try_put(Value&& value) const {
    return detail::send_with<T>(std::forward<Value>(value), [&](const void* item) {
      return detail::try_send_item<detail::item_size<T>>(native_handle(), item);
    });
  }

  template <typename Value>
  Status put_evicting(Value&& value) const {
    void* evicted = nullptr;
    void* const room = detail::is_plain<T> ? nullptr : static_cast<void*>(&evicted);
    const Status status = detail::send_with<T>(std::forward<Value>(value), [&](const void* item) {
      return detail::status_of(xrtChannelSendEvict(native_handle(), item, room, nullptr));
    });
    if constexpr (!detail::is_plain<T>) detail::drop_box<T>(evicted, nullptr);
    return status;
  }
};

// A handle that can only receive. A Channel<T> converts to it.
template <typename T>
class Receiver : public detail::ChannelEnd<detail::End::receiving> {
 public:
  using value_type = T;

  // An input iterator. It owns the value that it has received, which the caller may move away.
  class iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = T*;
    using reference = T&;

    iterator() = default;

    T& operator*() const noexcept { return *current_; }
    T* operator->() const noexcept { return std::addressof(*current_); }

    // Destroys the value, and waits for the next.
    iterator& operator++() noexcept {
      detail::Access::storage(current_).reset();
      take(channel_, current_, detail::Forever());
      return *this;
    }

    // The same, but returns the value that it had, so that `*it++` works.
    Result<T> operator++(int) {
      Result<T> before = std::move(current_);
      ++*this;
      return before;
    }

    friend bool operator==(const iterator& a, const iterator& b) noexcept {
      return !a.current_ == !b.current_;
    }
    friend bool operator!=(const iterator& a, const iterator& b) noexcept { return !(a == b); }

   private:
    friend class Receiver;
    explicit iterator(xchannel* channel) noexcept : channel_(channel) { ++*this; }

    xchannel* channel_ = nullptr;
    mutable Result<T> current_ = Status::closed;
  };

  // An empty handle.
  Receiver() = default;
  template <typename Null, detail::IfNull<Null> = 0>
  Receiver(Null /*null*/) noexcept {}

  // Moving from a Channel empties both of its ends.
  template <typename Whole, detail::IfChannel<Whole, T> = 0>
  Receiver(Whole&& channel) noexcept
      : Receiver(static_cast<Receiver&&>(Whole(std::forward<Whole>(channel)))) {}
  template <typename Whole, detail::IfChannel<Whole, T> = 0>
  Receiver& operator=(Whole&& channel) noexcept {
    *this = Receiver(std::forward<Whole>(channel));
    return *this;
  }

  // Waits for the oldest value, or until the channel is closed and empty (closed).
  Result<T> recv() const noexcept {
    Result<T> result = Status::closed;
    take(native_handle(), result, detail::Forever());
    return result;
  }
  Result<T> recv(Until until) const noexcept {
    Result<T> result = Status::closed;
    take(native_handle(), result, until);
    return result;
  }

  // Never waits: a value, closed, or timeout if there is none for now.
  Result<T> try_recv() const noexcept {
    Result<T> result = Status::closed;
    detail::recv_with(result, [&](void* room) {
      return detail::try_recv_item<detail::item_size<T>>(native_handle(), room);
    });
    return result;
  }

  // For range-for, which receives until recv() would give no value: the channel is closed and
  // empty, or the task is cancelled. begin() waits for the first value.
  iterator begin() const noexcept { return iterator(native_handle()); }
  iterator end() const noexcept { return iterator(); }

 protected:
  explicit Receiver(detail::ChannelRef channel, std::shared_ptr<void> subscriber = nullptr) noexcept
      : ChannelEnd(std::move(channel)), subscriber_(std::move(subscriber)) {}

  void* subscriber() const noexcept { return subscriber_.get(); }

 private:
  template <typename Limit>
  static void take(xchannel* channel, Result<T>& result, Limit until) noexcept {
    detail::recv_with(result, [&](void* room) {
      return detail::recv_item<detail::item_size<T>>(channel, room, until);
    });
  }

  // Set by some topics. It is here so that a Subscription that becomes a Receiver stays subscribed.
  std::shared_ptr<void> subscriber_;
};

// A handle for both ends of a channel.
template <typename T>
class Channel : public Sender<T>, public Receiver<T> {
 public:
  using value_type = T;

  // A new channel with a capacity of `room`. With 0, a send and a receive complete together.
  Channel() : Channel(std::size_t{0}) {}
  explicit Channel(std::size_t room) : Channel(detail::create_channel<T>(room)) {}

  // An empty handle.
  template <typename Null, detail::IfNull<Null> = 0>
  Channel(Null /*null*/) noexcept {}

  // Takes over one reference to a channel from xrtChannelCreate() or xrtChannelCreateSized(). If
  // its items are not as large as T, that reference is dropped, and the error is XERR_ARGUMENT.
  static Channel adopt(xchannel* channel) {
    static_assert(detail::is_plain<T>, "C code can share only a channel of trivially copyable T");
    detail::ChannelRef adopted(channel);
    if (!channel || xrtChannelItemSize(channel) == detail::item_size<T>) return Channel(adopted);
    detail::throw_if_error(detail::own_error(XERR_ARGUMENT));
    return nullptr;
  }

  using Receiver<T>::size;
  using Receiver<T>::capacity;
  using Receiver<T>::closed;
  using Receiver<T>::native_handle;
  explicit operator bool() const noexcept { return native_handle() != nullptr; }

 private:
  explicit Channel(const detail::ChannelRef& channel) noexcept
      : Sender<T>(channel), Receiver<T>(channel) {}
};

}  // namespace xrt

#endif  // XRT_CXX_CHANNEL_H_
