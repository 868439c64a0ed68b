// The library's clock, and deadlines from any std::chrono type.

#ifndef XRT_CXX_DEADLINE_H_
#define XRT_CXX_DEADLINE_H_

#include <chrono>
#include <cmath>
#include <cstdint>
#include <ratio>
#include <type_traits>

#include "xrt/wait/wait.h"

namespace xrt {

// xrtMonotonicNow() as a std::chrono clock. It is virtual in a simulation, and its epoch need not
// be that of std::chrono::steady_clock.
struct Clock {
  using rep = std::int64_t;
  using period = std::nano;
  using duration = std::chrono::duration<rep, period>;
  using time_point = std::chrono::time_point<Clock>;
  static constexpr bool is_steady = true;

  static time_point now() noexcept { return time_point(duration(xrtMonotonicNow())); }
};

// When a wait gives up. It is fixed when it is made, so several calls can share one. Conversions
// round up, and anything over a century away is never.
class Deadline {
 public:
  // Never.
  constexpr Deadline() noexcept = default;

  // `timeout` from now. One that is not positive has passed already, and makes a wait a try.
  template <typename Rep, typename Period>
  Deadline(std::chrono::duration<Rep, Period> timeout) noexcept {
    const double seconds = Seconds(timeout).count();
    if (seconds >= century) return;
    native_ = seconds > 0 ? xrtMonotonicNow() + round_up(timeout) : 0;
  }

  // A time on any clock. It is converted at once, so setting that clock later has no effect.
  template <typename AnyClock, typename Duration>
  Deadline(std::chrono::time_point<AnyClock, Duration> time) {
    const auto now = AnyClock::now();
    // Floating point cannot overflow, and leaves only nearby times for the exact arithmetic.
    const double seconds =
        (Seconds(time.time_since_epoch()) - Seconds(now.time_since_epoch())).count();
    if (seconds >= century) return;
    if (!(seconds > -1)) {
      native_ = 0;
    } else if constexpr (std::is_same_v<AnyClock, Clock>) {
      const xdeadline exact = round_up(time.time_since_epoch());
      native_ = exact > 0 ? exact : 0;
    } else {
      *this = Deadline(time - now);
    }
  }

  // Whether it has passed.
  bool passed() const noexcept { return native_ <= xrtMonotonicNow(); }

  // To and from the C library's form.
  constexpr xdeadline native() const noexcept { return native_; }
  static constexpr Deadline from_native(xdeadline native) noexcept {
    Deadline deadline;
    if (native != XRT_WAIT_FOREVER) deadline.native_ = native;
    return deadline;
  }

 private:
  using Seconds = std::chrono::duration<double>;
  static constexpr double century = 100 * 365.25 * 24 * 3600;

  // In nanoseconds, which have to fit.
  template <typename Rep, typename Period>
  static std::int64_t round_up(std::chrono::duration<Rep, Period> time) noexcept {
    using Scale = std::ratio_divide<Period, std::nano>;
    if constexpr (std::is_integral_v<Rep> && Scale::den == 1) {
      return static_cast<std::int64_t>(time.count()) * Scale::num;
    } else {
      const std::chrono::duration<long double, std::nano> nanoseconds = time;
      return static_cast<std::int64_t>(std::ceil(nanoseconds.count()));
    }
  }

  xdeadline native_ = XRT_DEADLINE_NEVER;
};

}  // namespace xrt

#endif  // XRT_CXX_DEADLINE_H_
