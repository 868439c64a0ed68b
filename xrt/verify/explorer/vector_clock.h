// Vector clocks. Each party numbers its own atomic operations from 1, and that number is its
// *time*. A clock stands for a set of operations: for each party, those up to some time.

#ifndef XRT_VERIFY_EXPLORER_VECTOR_CLOCK_H_
#define XRT_VERIFY_EXPLORER_VECTOR_CLOCK_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "xrt/verify/explorer/explorer.h"

namespace xrt_verify {

using Time = int16_t;

// One operation. A plain access shares the time of its party's next atomic operation.
struct Moment {
  int party;
  Time time;
};

class VectorClock {
 public:
  VectorClock() = default;
  explicit VectorClock(Moment only) {
    for (Time i = 0; i < kLanes; i++) times_[i] = i == Time(only.party) ? only.time : Time(0);
  }

  Time& operator[](int party) { return times_[party]; }
  Time operator[](int party) const { return times_[party]; }
  bool operator==(const VectorClock& other) const { return times_ == other.times_; }

  bool Includes(Moment moment) const { return moment.time <= times_[moment.party]; }

  void Merge(VectorClock other) {
    for (size_t i = 0; i < times_.size(); i++) times_[i] = std::max(times_[i], other.times_[i]);
  }

 private:
  static constexpr Time kLanes = 8;  // So many that a merge is one vector instruction.
  static_assert(kMaxParties <= kLanes);
  std::array<Time, kLanes> times_ = {};
};

}  // namespace xrt_verify

#endif  // XRT_VERIFY_EXPLORER_VECTOR_CLOCK_H_
