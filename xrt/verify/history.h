// What the parties of a run did, and whether the reference could have done it.

#ifndef XRT_VERIFY_HISTORY_H_
#define XRT_VERIFY_HISTORY_H_

#include <string>
#include <vector>

#include "xrt/verify/model.h"

namespace xrt_verify {

struct Case {
  int channel;
  bool sends;
  uintptr_t value = 0;  // Sent, or received.
};

// A send or a receive is a select of one case, and a batch is one event for each item.
struct Event {
  enum Kind {
    kSelect,
    kStuck,  // A select that was still asleep when nothing else could happen.
    kClose,
    kCount,  // Of the first case's channel, which was its value.
    kTick,
    kCancelBegins,
    kCancelEnds,
  } kind;
  int64_t start = 0, end = 0;
  std::vector<Case> cases = {};
  xwaitresult outcome = XWAIT_OK;
  size_t chosen = 0;
  bool is_try = false, has_deadline = false, cancellable = false, in_order = false;
  int64_t blocked = 0;  // When a select was first seen asleep, and so had registered; or 0.
};

// Each party's events, in its own order.
using History = std::vector<std::vector<Event>>;

// Whether each event can be given an instant between its start and its end such that, in that
// order, `channels` give the same results. The two sides of a rendezvous share their instant. And
// no call moves a value ahead of one that was blocked in the same direction before it began.
bool IsLinearizable(const History& history, const std::vector<Model>& channels);

// A line for each event, with the stamps of its start and its end. `ch0<-7` sends 7, and `ch0->7`
// receives it.
std::string Describe(const History& history);

}  // namespace xrt_verify

#endif  // XRT_VERIFY_HISTORY_H_
