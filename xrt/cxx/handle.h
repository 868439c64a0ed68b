// Owning a reference to an object of the C library. Nothing here is public.

#ifndef XRT_CXX_HANDLE_H_
#define XRT_CXX_HANDLE_H_

#include <cstddef>
#include <type_traits>
#include <utility>

namespace xrt::detail {

// One reference, or none. Traits has the type Native, and ref() and unref() for one that is not
// null.
template <typename Traits>
class Shared {
 public:
  using Native = typename Traits::Native;

  explicit Shared(Native* native = nullptr) noexcept : native_(native) {}
  Shared(const Shared& other) noexcept : native_(other.native_) {
    if (native_) Traits::ref(native_);
  }
  Shared(Shared&& other) noexcept : native_(std::exchange(other.native_, nullptr)) {}
  Shared& operator=(Shared other) noexcept {
    std::swap(native_, other.native_);
    return *this;
  }
  ~Shared() {
    if (native_) Traits::unref(native_);
  }

  Native* get() const noexcept { return native_; }

 private:
  Native* native_;
};

// Admits `nullptr` and not the literal 0, which is a capacity or a count.
template <typename Null>
using IfNull = std::enable_if_t<std::is_null_pointer_v<Null>, int>;

// Keeps a parameter out of template argument deduction.
template <typename T>
using Exactly = typename std::enable_if<true, T>::type;

}  // namespace xrt::detail

#endif  // XRT_CXX_HANDLE_H_
