// Topics: each value that is published is copied to every subscriber, through a channel of its own.
// xrt/topic/topic.h has the guarantees. Each copy is destroyed exactly once, also if it is evicted,
// refused or left unread.

#ifndef XRT_CXX_TOPIC_H_
#define XRT_CXX_TOPIC_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <type_traits>
#include <utility>
#include <vector>

#include "xrt/cxx/channel.h"
#include "xrt/cxx/handle.h"
#include "xrt/cxx/status.h"
#include "xrt/cxx/storage.h"
#include "xrt/cxx/sync.h"
#include "xrt/topic/topic.h"

namespace xrt {

// What happens to a subscriber whose channel is full.
enum class Overflow {
  evict = XTOPIC_EVICT,           // It loses its oldest value.
  disconnect = XTOPIC_DISCONNECT  // It loses the new value, and its channel is closed.
};

// Whether a new subscriber starts with the last value that was published.
enum class Replay { none, last };

namespace detail {

// What a subscription to a BoxTopic shares with that.
struct Subscriber {
  ChannelRef channel;
  Overflow overflow = Overflow::evict;
  std::atomic<std::size_t> missed{0};
};

}  // namespace detail

// A Receiver that a topic feeds. Letting go of its last copy unsubscribes.
template <typename T>
class Subscription : public Receiver<T> {
 public:
  using Receiver<T>::Receiver;

  // How many values it has lost by being full. With Overflow::disconnect that is 1 or 0, and so
  // tells a disconnection from the topic's close. It never waits.
  std::size_t missed() const noexcept {
    if constexpr (detail::is_plain<T>) {
      return xrtTopicMissed(this->native_handle());
    } else {
      const auto* shared = static_cast<const detail::Subscriber*>(this->subscriber());
      return shared ? shared->missed.load() : 0;
    }
  }

  // Unsubscribes for good. What is buffered can still be received.
  void close() const noexcept { xrtChannelClose(this->native_handle()); }

 private:
  friend struct detail::Access;
  Subscription(detail::ChannelRef channel, std::shared_ptr<void> shared) noexcept
      : Receiver<T>(std::move(channel), std::move(shared)) {}
};

namespace detail {

// The C topic, for plain values.
template <typename T>
class PlainTopic {
 public:
  struct Destroy {
    void operator()(xtopic* topic) const noexcept { xrtTopicDestroy(topic); }
  };
  using Pointer = std::unique_ptr<xtopic, Destroy>;

  static Pointer create(Replay replay) {
    return Pointer(created(xrtTopicCreate(item_size<T>, replay == Replay::last)));
  }

  static Subscription<T> subscribe(xtopic& topic, std::size_t capacity, Overflow overflow) {
    xchannel* channel = xrtTopicSubscribe(&topic, capacity, static_cast<xtopicpolicy>(overflow));
    if (!channel && throw_if_error(status_or_closed(false)) == Status::closed) {
      channel = created(xrtChannelCreateSized(item_size<T>, capacity));
      xrtChannelClose(channel);
    }
    return Access::make<Subscription<T>>(ChannelRef(channel), nullptr);
  }

  static Status publish(xtopic& topic, const T& value) noexcept {
    return status_or_closed(xrtTopicPublish(&topic, std::addressof(value)));
  }

  static void close(xtopic& topic) noexcept { xrtTopicClose(&topic); }
};

// The same for boxed values, which the C topic would copy as bytes and evict without destroying.
//
// The mutex gives the values their one order. Values are copied under it, but destroyed only after
// it is released, so that a destructor may use the topic.
template <typename T>
class BoxTopic {
 public:
  using Pointer = std::unique_ptr<BoxTopic>;

  explicit BoxTopic(Replay replay) noexcept : replay_(replay) {}
  ~BoxTopic() { close(*this); }

  static Pointer create(Replay replay) { return std::make_unique<BoxTopic>(replay); }

  static Subscription<T> subscribe(BoxTopic& topic, std::size_t capacity, Overflow overflow) {
    if (capacity == 0) {
      throw_if_error(own_error(XERR_ARGUMENT));
      return nullptr;
    }
    const auto subscriber = std::make_shared<Subscriber>();
    subscriber->channel = create_channel<T>(capacity);
    subscriber->overflow = overflow;
    if (!subscriber->channel.get() || !throw_if_error(topic.add(subscriber))) return nullptr;
    return Access::make<Subscription<T>>(subscriber->channel, subscriber);
  }

  // All the copies are made first, so that either every subscriber is offered the value or none.
  static Status publish(BoxTopic& topic, const T& value) {
    std::vector<Delivery> deliveries;
    BoxPtr<T> last;
    const std::scoped_lock lock(topic.mutex_);
    if (topic.is_closed_) return Status::closed;
    topic.forget_leavers();
    deliveries.reserve(topic.subscribers_.size());
    for (const std::weak_ptr<Subscriber>& subscriber : topic.subscribers_) {
      Delivery& delivery = deliveries.emplace_back(Delivery{subscriber.lock(), nullptr});
      if (!delivery.to || xrtChannelIsClosed(delivery.to->channel.get())) continue;
      if (!(delivery.box = make_box<T>(value))) return own_error(XERR_MEMORY);
    }
    if (topic.replay_ == Replay::last) {
      if (!(last = make_box<T>(value))) return own_error(XERR_MEMORY);
      last.swap(topic.last_);
    }
    for (Delivery& delivery : deliveries) {
      if (delivery.box) deliver(*delivery.to, delivery.box);
    }
    return Status::ok;
  }

  static void close(BoxTopic& topic) noexcept {
    std::vector<std::weak_ptr<Subscriber>> subscribers;
    {
      const std::scoped_lock lock(topic.mutex_);
      topic.is_closed_ = true;
      subscribers.swap(topic.subscribers_);
    }
    for (const std::weak_ptr<Subscriber>& each : subscribers) {
      if (const auto subscriber = each.lock()) xrtChannelClose(subscriber->channel.get());
    }
  }

 private:
  struct Delivery {
    std::shared_ptr<Subscriber> to;
    BoxPtr<T> box;
  };

  Status add(const std::shared_ptr<Subscriber>& subscriber) {
    const std::scoped_lock lock(mutex_);
    if (is_closed_) {
      xrtChannelClose(subscriber->channel.get());
      return Status::ok;
    }
    if (last_) {
      BoxPtr<T> box = make_box<T>(std::as_const(last_->value));
      if (!box) return own_error(XERR_MEMORY);
      deliver(*subscriber, box);
    }
    // Otherwise a topic on which nothing is published would grow with each one that has left.
    if (subscribers_.size() == subscribers_.capacity()) forget_leavers();
    subscribers_.push_back(subscriber);
    return Status::ok;
  }

  void forget_leavers() noexcept {
    const auto has_left = [](const std::weak_ptr<Subscriber>& each) { return each.expired(); };
    subscribers_.erase(std::remove_if(subscribers_.begin(), subscribers_.end(), has_left),
                       subscribers_.end());
  }

  // Leaves in `box` whatever the subscriber has lost. A loss is counted before it happens, so that
  // whoever has seen a gap or a disconnection finds it counted.
  static void deliver(Subscriber& to, BoxPtr<T>& box) noexcept {
    xchannel* const channel = to.channel.get();
    const xchannelresult result = xrtChannelTrySend(channel, box.get());
    if (result == XCHANNEL_OK) {
      disown(box);
    } else if (result == XCHANNEL_FULL && to.overflow == Overflow::disconnect) {
      to.missed++;
      xrtChannelClose(channel);
    } else if (result == XCHANNEL_FULL) {
      void *fresh = box.release(), *evicted = nullptr;
      to.missed++;
      const bool sent = xrtChannelSendEvict(channel, static_cast<void*>(&fresh),
                                            static_cast<void*>(&evicted), nullptr) == XCHANNEL_OK;
      if (!evicted) to.missed--;  // The subscriber has made room meanwhile, or left.
      box = adopt_box<T>(sent ? evicted : fresh);
    }
  }

  const Replay replay_;
  Mutex mutex_;  // Covers the rest.
  bool is_closed_ = false;
  BoxPtr<T> last_;
  std::vector<std::weak_ptr<Subscriber>> subscribers_;
};

}  // namespace detail

// The one owner of a topic of any copyable type. Any thread or task may make its const calls. They
// wait for each other's turn, but never for a subscriber. Destroying it closes it, and its
// subscriptions may live on. For a large value, publish a std::shared_ptr<const T>.
template <typename T>
class Topic {
  static_assert(std::is_copy_constructible_v<T>, "a topic's values must be copyable");
  using Kind = std::conditional_t<detail::is_plain<T>, detail::PlainTopic<T>, detail::BoxTopic<T>>;

 public:
  using value_type = T;

  // A new topic.
  Topic() : Topic(Replay::none) {}
  explicit Topic(Replay replay) : topic_(Kind::create(replay)) {}

  // An empty handle.
  template <typename Null, detail::IfNull<Null> = 0>
  Topic(Null /*null*/) noexcept {}

  // A new subscription, which buffers `capacity` values: 0 is an error. If the topic is closed, so
  // is the subscription.
  [[nodiscard]] Subscription<T> subscribe(std::size_t capacity,
                                          Overflow overflow = Overflow::evict) const {
    if (topic_) return Kind::subscribe(*topic_, capacity, overflow);
    detail::throw_if_error(detail::own_error(XERR_ARGUMENT));
    return nullptr;
  }

  // Copies `value` to every subscriber (ok), unless the topic is closed. All of them see the values
  // in one order. If a copy throws, none gets this one.
  Status publish(const T& value) const {
    return topic_ ? Kind::publish(*topic_, value) : detail::own_error(XERR_ARGUMENT);
  }

  // Closes every subscription, whose receivers still get what is buffered.
  void close() const noexcept {
    if (topic_) Kind::close(*topic_);
  }

  // Whether the handle has a topic.
  explicit operator bool() const noexcept { return topic_ != nullptr; }

  // Lends the C handle; takes over a C handle whose items are as Channel<T>'s. Only a topic of
  // values that are copied as bytes has one.
  xtopic* native_handle() const noexcept {
    static_assert(detail::is_plain<T>, "C code can share only a topic of trivially copyable T");
    return topic_.get();
  }
  static Topic adopt(xtopic* topic) noexcept {
    static_assert(detail::is_plain<T>, "C code can share only a topic of trivially copyable T");
    Topic owner = nullptr;
    owner.topic_.reset(topic);
    return owner;
  }

 private:
  typename Kind::Pointer topic_;
};

}  // namespace xrt

#endif  // XRT_CXX_TOPIC_H_
