// Where values lie on their way through a channel. Nothing here is public.
//
// The C library copies bytes. A *plain* value, which is trivially copyable and fits an item, goes
// as it is. Any other is moved into a *box* on the heap, and the channel carries the pointer. A box
// always has one owner: the sender until the send succeeds, then the channel, then the receiver.

#ifndef XRT_CXX_STORAGE_H_
#define XRT_CXX_STORAGE_H_

#if __cplusplus < 201703L && (!defined(_MSVC_LANG) || _MSVC_LANG < 201703L)
#error "xrt/cxx needs C++17 or later."
#endif

#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

#include "xrt/channel/value.h"

namespace xrt::detail {

template <typename T>
inline constexpr bool fits_item = sizeof(T) <= XRT_CHANNEL_MAX_ITEM_SIZE;

template <typename T>
inline constexpr bool is_plain = std::is_trivially_copyable_v<T>&& fits_item<T>;

template <typename T>
inline constexpr std::size_t item_size = !is_plain<T>         ? sizeof(void*)
                                         : std::is_empty_v<T> ? 0
                                                              : sizeof(T);

// The wrapper keeps an operator new of T's own from hiding the one that does not throw.
template <typename T>
struct Box {
  template <typename... Arguments>
  explicit Box(std::in_place_t /*tag*/, Arguments&&... arguments)
      : value(std::forward<Arguments>(arguments)...) {}
  T value;
};

template <typename T>
using BoxPtr = std::unique_ptr<Box<T>>;

// Null, with the arguments untouched, if memory has run out.
template <typename T, typename... Arguments>
BoxPtr<T> make_box(Arguments&&... arguments) {
  return BoxPtr<T>(new (std::nothrow) Box<T>(std::in_place, std::forward<Arguments>(arguments)...));
}

template <typename T>
BoxPtr<T> adopt_box(void* box) noexcept {
  return BoxPtr<T>(static_cast<Box<T>*>(box));
}

// For a box whose pointer has gone to a new owner.
template <typename T>
void disown(BoxPtr<T>& box) noexcept {
  static_cast<void>(box.release());  // NOLINT(bugprone-unused-return-value)
}

template <typename T>
void reconstruct(T& target, T& source) noexcept {
  target.~T();
  ::new (static_cast<void*>(std::addressof(target))) T(std::move(source));
}

// Returns the value of a refused send to the object that it was moved from.
template <typename T>
void give_back(T& origin, Box<T>& box) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    return;  // Moving has left it as it was.
  } else if constexpr (std::is_move_assignable_v<T>) {
    origin = std::move(box.value);
  } else {
    reconstruct(origin, box.value);
  }
}

// ---- Three kinds of room for one value or none. emplace() is false if memory has run out.

// For a plain value, which the C library writes in place.
template <typename T>
class PlainStorage {
 public:
  template <typename... Arguments>
  bool emplace(Arguments&&... arguments) {
    ::new (data()) T(std::forward<Arguments>(arguments)...);
    return true;
  }
  void* data() noexcept { return bytes_; }
  // For room that stays empty, which gcc would warn may be read.
  void zero() noexcept { std::memset(bytes_, 0, sizeof bytes_); }
  T& get() noexcept { return *std::launder(static_cast<T*>(data())); }
  void reset() noexcept {}
  static constexpr bool was_moved() noexcept { return false; }

 private:
  alignas(T) unsigned char bytes_[sizeof(T)];
};

// For a value that can safely leave its box.
template <typename T>
class InlineStorage {
 public:
  template <typename... Arguments>
  bool emplace(Arguments&&... arguments) {
    value_.emplace(std::forward<Arguments>(arguments)...);
    return true;
  }
  void take(BoxPtr<T> box) noexcept { value_.emplace(std::move(box->value)); }
  T& get() noexcept { return *value_; }  // NOLINT(bugprone-unchecked-optional-access)
  void reset() noexcept { value_.reset(); }
  static constexpr bool was_moved() noexcept { return false; }

 private:
  std::optional<T> value_;
};

// For a value that stays in its box: a move that throws would lose it, or it is too large for a
// task's stack.
template <typename T>
class BoxStorage {
 public:
  template <typename... Arguments>
  bool emplace(Arguments&&... arguments) {
    box_ = make_box<T>(std::forward<Arguments>(arguments)...);
    return box_ != nullptr;
  }
  void take(BoxPtr<T> box) noexcept { box_ = std::move(box); }
  T& get() noexcept { return box_->value; }
  void reset() noexcept { box_.reset(); }
  bool was_moved() const noexcept { return !box_; }  // The others leave a moved-from T behind.

 private:
  BoxPtr<T> box_;
};

template <typename T>
using Storage =
    std::conditional_t<is_plain<T>, PlainStorage<T>,
                       std::conditional_t<fits_item<T> && std::is_nothrow_move_constructible_v<T>,
                                          InlineStorage<T>, BoxStorage<T>>>;

}  // namespace xrt::detail

#endif  // XRT_CXX_STORAGE_H_
