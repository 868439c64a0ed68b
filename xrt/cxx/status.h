// How calls end: Status, Result<T> and Error.
//
// A call that waits or moves data reports its outcome, errors included, in a Status or a Result. A
// call that makes a handle or a task throws Error if it cannot. Without exceptions it gives an
// empty handle or an error status instead, and xrtGetError() says why.

#ifndef XRT_CXX_STATUS_H_
#define XRT_CXX_STATUS_H_

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <stdexcept>
#include <string>
#include <system_error>
#include <type_traits>
#include <utility>

#include "xrt/cxx/storage.h"
#include "xrt/wait/wait.h"

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define XRT_CXX_EXCEPTIONS_ 1
#else
#define XRT_CXX_EXCEPTIONS_ 0
#endif

namespace xrt {
namespace detail {
struct Access;

// Calls `function` without inlining it, for which C++ has no keyword. Rare paths use it, so that
// the usual ones stay small enough to be inlined.
template <auto function>
inline auto out_of_line = function;
}  // namespace detail

// How a call ended. It is true for `ok`, the only code that means that the operation took place.
class Status {
 public:
  enum Code : std::int16_t {
    error = XWAIT_ERROR,
    ok = XWAIT_OK,
    timeout = XWAIT_TIMEOUT,  // Also from a try that would have had to wait.
    cancelled = XWAIT_CANCELLED,
    closed = XWAIT_CLOSED,
  };

  constexpr Status(Code code = ok) noexcept : bits_(pack(code, XERR_NONE, 0)) {}

  // An error of `kind`, with an errno value or 0.
  constexpr explicit Status(xerrkind kind, int number = 0) noexcept
      : bits_(pack(error, kind, number)) {}

  // The outcome of the C call that has just returned `result`.
  explicit Status(xwaitresult result) noexcept
      : Status(result == XWAIT_OK ? Status() : detail::out_of_line<from_native>(result)) {}

  constexpr explicit operator bool() const noexcept { return bits_ == 0; }
  constexpr Code code() const noexcept {
    return static_cast<Code>(static_cast<std::int16_t>(bits_));
  }

  // For an error, its kind and its errno value. Otherwise XERR_NONE and 0.
  constexpr xerrkind error_kind() const noexcept {
    return static_cast<xerrkind>(static_cast<std::uint16_t>(bits_ >> kind_shift));
  }
  constexpr int error_number() const noexcept { return static_cast<int>(bits_ >> number_shift); }

  // The outcome in English. For an error, ask at once: the library's own message lasts only until
  // the caller's next failure, and elsewhere this names just the kind or the errno value.
  std::string message() const {
    if (code() == ok) return "ok";
    if (code() == timeout) return "timed out";
    if (code() == cancelled) return "cancelled";
    if (code() == closed) return "closed";
    const xerror* last = xrtGetError();
    if (last && xrtErrorKind(last) == error_kind() && xrtErrorCode(last) == error_number()) {
      return xrtErrorMessage(last);
    }
    if (error_number() != 0) {  // MinGW has no words for the errors of sockets.
      return std::generic_category().message(error_number()) + " (errno " +
             std::to_string(error_number()) + ")";
    }
    return describe(error_kind());
  }

  // These compare the codes alone, so that any error equals Status::error.
  friend constexpr bool operator==(Status a, Status b) noexcept { return a.code() == b.code(); }
  friend constexpr bool operator!=(Status a, Status b) noexcept { return a.code() != b.code(); }

 private:
  static constexpr int kind_shift = 16, number_shift = 32;

  static constexpr std::uint64_t pack(Code code, xerrkind kind, int number) noexcept {
    return static_cast<std::uint16_t>(code) | static_cast<std::uint64_t>(kind) << kind_shift |
           static_cast<std::uint64_t>(number) << number_shift;
  }

  static Status from_native(xwaitresult result) noexcept {
    if (result != XWAIT_ERROR) return static_cast<Code>(result);
    return Status(xrtErrorKind(xrtGetError()), xrtErrorCode(xrtGetError()));
  }

  static const char* describe(xerrkind kind) noexcept {
    if (kind == XERR_ARGUMENT) return "an argument is invalid";
    if (kind == XERR_RANGE) return "a size is out of range";
    if (kind == XERR_STATE) return "the object is in no state for this call";
    if (kind == XERR_MEMORY) return "out of memory";
    if (kind == XERR_AGAIN) return "try again";
    if (kind == XERR_CLOSED) return "the object has been closed";
    return kind == XERR_IO ? "a system call failed" : "failed";
  }

  std::uint64_t bits_;  // One word, so that returning and testing ok each take one instruction.
};

// The one exception that xrt throws itself. what() is the status's message.
class Error : public std::runtime_error {
 public:
  explicit Error(Status status) : std::runtime_error(status.message()), status_(status) {}
  Status status() const noexcept { return status_; }

 private:
  Status status_;
};

namespace detail {

inline Status last_error() noexcept { return Status(XWAIT_ERROR); }

// An error that the C library has not seen, so that its last message is about something else.
inline Status own_error(xerrkind kind) noexcept {
  xrtClearError();
  return Status(kind);
}

// For a C call that returns false with the last error set.
inline Status status_of(bool succeeded) noexcept { return succeeded ? Status() : last_error(); }

// The same, for a call to which being closed is an outcome and not an error.
inline Status status_or_closed(bool succeeded) noexcept {
  Status status = status_of(succeeded);
  return status.error_kind() == XERR_CLOSED ? Status::closed : status;
}

// Throws an error if exceptions are on. Returns any other status.
inline Status throw_if_error(Status status) {
#if XRT_CXX_EXCEPTIONS_
  if (status == Status::error) throw Error(status);
#endif
  return status;
}

// Passes on what a C call has made, or reports its failure by throw_if_error().
template <typename Native>
Native* created(Native* native) {
  throw_if_error(status_of(native != nullptr));
  return native;
}

[[noreturn]] inline void die(const char* message) noexcept {
  std::fprintf(stderr, "xrt: %s\n", message);
  std::abort();
}

// For a C call that fails only by a bug in the program, in a function that cannot report it.
inline void require(bool succeeded) noexcept {
  if (!succeeded) die(xrtErrorMessage(xrtGetError()));
}

// Calls `function`, and returns what it throws.
template <typename Function>
std::exception_ptr catch_all(Function&& function) noexcept {
#if XRT_CXX_EXCEPTIONS_
  try {
    function();
  } catch (...) {
    return std::current_exception();
  }
#else
  function();
#endif
  return nullptr;
}

}  // namespace detail

// A value, which it owns, or the status that says why there is none. It is true if it has a value.
template <typename T>
class Result {
 public:
  // No value. So ok makes no sense here, and becomes an error.
  Result(Status status) noexcept : status_(status ? Status(XERR_ARGUMENT) : status) {
    if constexpr (detail::is_plain<T>) storage_.zero();
  }
  Result(Status::Code code) noexcept
      : status_(code == Status::ok ? Status(XERR_ARGUMENT) : Status(code)) {}

  // A value that is made from `arguments`.
  template <typename... Arguments>
  explicit Result(std::in_place_t /*tag*/, Arguments&&... arguments) {
    if (!storage_.emplace(std::forward<Arguments>(arguments)...)) {
      status_ = detail::own_error(XERR_MEMORY);
    }
  }

  explicit operator bool() const noexcept { return status_ && !storage_.was_moved(); }
  Status status() const noexcept { return status_; }

  // The value, which must be there.
  T& operator*() & noexcept { return storage_.get(); }
  const T& operator*() const& noexcept { return const_cast<Result*>(this)->storage_.get(); }
  T&& operator*() && noexcept { return std::move(**this); }
  T* operator->() noexcept { return std::addressof(**this); }
  const T* operator->() const noexcept { return std::addressof(**this); }

  // The value. If there is none, it throws Error; without exceptions it ends the program.
  T& value() & { return check(), **this; }
  const T& value() const& { return check(), **this; }
  T value() && { return check(), std::move(**this); }

  // The value, or else `other`.
  T value_or(T other) const& { return *this ? T(**this) : std::move(other); }
  T value_or(T other) && { return std::move(*this ? **this : other); }

 private:
  friend struct detail::Access;

  void check() const {
    if (*this) return;
#if XRT_CXX_EXCEPTIONS_
    throw Error(status_);
#else
    detail::die(status_.message().c_str());
#endif
  }

  Status status_;
  detail::Storage<T> storage_;
};

namespace detail {

// What the layer's own code may do to its classes, and a user may not.
struct Access {
  template <typename T>
  static Storage<T>& storage(Result<T>& result) noexcept {
    return result.storage_;
  }

  template <typename T>
  static Status& status(Result<T>& result) noexcept {
    return result.status_;
  }

  template <typename Class, typename... Arguments>
  static Class make(Arguments&&... arguments) {
    return Class(std::forward<Arguments>(arguments)...);
  }
};

template <typename Value>
inline constexpr bool is_status = std::is_same_v<std::decay_t<Value>, Status> ||
                                  std::is_same_v<std::decay_t<Value>, Status::Code>;

// What a call gives that passes on the result of a user's function.
template <typename Value>
using Outcome = std::conditional_t<std::is_void_v<Value> || is_status<Value>, Status,
                                   Result<std::decay_t<Value>>>;

template <typename Value, typename Function, typename... Arguments>
Outcome<Value> outcome_of(Function& function, Arguments&&... arguments) {
  if constexpr (std::is_void_v<Value>) {
    function(std::forward<Arguments>(arguments)...);
    return Status::ok;
  } else if constexpr (is_status<Value>) {
    return function(std::forward<Arguments>(arguments)...);
  } else {
    return Outcome<Value>(std::in_place, function(std::forward<Arguments>(arguments)...));
  }
}

}  // namespace detail
}  // namespace xrt

#endif  // XRT_CXX_STATUS_H_
