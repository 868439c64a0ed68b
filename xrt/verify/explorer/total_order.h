// The single total order that C11 requires of all seq_cst operations and fences.
//
// It need not be the order in which they ran, and the explorer never settles on one. It collects
// the constraints, each of the form "this comes before that", and an order exists for as long as
// they have no cycle. A clock here stands for just the seq_cst operations and fences among those
// that it includes.

#ifndef XRT_VERIFY_EXPLORER_TOTAL_ORDER_H_
#define XRT_VERIFY_EXPLORER_TOTAL_ORDER_H_

#include <vector>

#include "xrt/verify/explorer/vector_clock.h"

namespace xrt_verify {

class TotalOrder {
 public:
  void Clear();

  // Adds a party's newest operation, after its earlier ones and after `earlier`.
  void Append(Moment operation, VectorClock earlier);

  // The same for a fence. `clock` is all that happens before it.
  void AppendFence(Moment fence, VectorClock earlier, VectorClock clock);

  // Puts `earlier` before an operation or a fence that has been added already.
  void PutBefore(VectorClock earlier, Moment later);

  // `some`, and all that has to come before any of them.
  VectorClock WithPredecessors(VectorClock some) const;

  // The fences that `clock` includes.
  VectorClock FencesIn(VectorClock clock) const;

  // Calls `visit` with each fence that `access` happens before.
  template <typename Function>
  void ForEachFenceAfter(Moment access, Function visit) const {
    for (const Fence& fence : fences_) {
      if (fence.clock.Includes(access)) visit(fence.moment);
    }
  }

 private:
  struct Entry {
    Time time;
    VectorClock earlier;  // Includes that of the party's previous entry.
  };

  struct Fence {
    Moment moment;
    VectorClock clock;
  };

  std::vector<Entry> entries_[kMaxParties];
  std::vector<Fence> fences_;
};

}  // namespace xrt_verify

#endif  // XRT_VERIFY_EXPLORER_TOTAL_ORDER_H_
