#include "xrt/verify/explorer/total_order.h"

namespace xrt_verify {

void TotalOrder::Clear() {
  for (std::vector<Entry>& entries : entries_) entries.clear();
  fences_.clear();
}

void TotalOrder::Append(Moment operation, VectorClock earlier) {
  std::vector<Entry>& entries = entries_[operation.party];
  if (!entries.empty()) earlier.Merge(entries.back().earlier);
  entries.push_back({operation.time, earlier});
}

void TotalOrder::AppendFence(Moment fence, VectorClock earlier, VectorClock clock) {
  Append(fence, earlier);
  fences_.push_back({fence, clock});
}

void TotalOrder::PutBefore(VectorClock earlier, Moment later) {
  for (Entry& entry : entries_[later.party]) {
    if (entry.time >= later.time) entry.earlier.Merge(earlier);
  }
}

VectorClock TotalOrder::WithPredecessors(VectorClock some) const {
  for (;;) {
    VectorClock before = some;
    for (int party = 0; party < kMaxParties; party++) {
      const std::vector<Entry>& entries = entries_[party];
      auto last = std::find_if(entries.rbegin(), entries.rend(),
                               [&](const Entry& entry) { return entry.time <= some[party]; });
      if (last != entries.rend()) some.Merge(last->earlier);
    }
    if (some == before) return some;
  }
}

VectorClock TotalOrder::FencesIn(VectorClock clock) const {
  VectorClock found;
  for (const Fence& fence : fences_) {
    if (clock.Includes(fence.moment)) found.Merge(VectorClock(fence.moment));
  }
  return found;
}

}  // namespace xrt_verify
