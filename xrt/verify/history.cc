#include "xrt/verify/history.h"

#include <algorithm>
#include <sstream>

namespace xrt_verify {
namespace {

struct State {
  std::vector<Model> channels;
  std::vector<size_t> done;  // Events, by party.
  bool late = false, maybe_cancelled = false, surely_cancelled = false;
};

class Search {
 public:
  explicit Search(const History& history) : history_(history) {}

  bool Completes(const State& state) const {
    bool finished = true;
    for (size_t party = 0; party < history_.size(); party++) {
      finished &= !Next(state, party);
      const Event* event = Eligible(state, party);
      if (!event) continue;
      State after = state;
      after.done[party]++;
      if (Apply(*event, &after) && Completes(after)) return true;
      for (size_t peer = party + 1; peer < history_.size(); peer++) {
        const Event* other = Eligible(state, peer);
        if (!other || !Pair(*event, *other, state)) continue;
        after = state;
        after.done[party]++;
        after.done[peer]++;
        if (Completes(after)) return true;
      }
    }
    return finished;
  }

 private:
  const Event* Next(const State& state, size_t party) const {
    return state.done[party] < history_[party].size() ? &history_[party][state.done[party]]
                                                      : nullptr;
  }

  // The party's next event, unless another has to come first.
  const Event* Eligible(const State& state, size_t party) const {
    const Event* event = Next(state, party);
    for (size_t other = 0; event && other < history_.size(); other++) {
      if (Next(state, other) && Next(state, other)->end < event->start) return nullptr;
    }
    return event;
  }

  static bool AnyReady(const Event& event, size_t count, const State& state) {
    return std::any_of(
        event.cases.begin(), event.cases.begin() + static_cast<ptrdiff_t>(count),
        [&](const Case& each) { return state.channels[each.channel].IsReady(each.sends); });
  }

  // Whether a call other than `peer` still waits, since before `event` began, to do the same.
  bool Overtakes(const Event& event, const Event* peer, const State& state) const {
    const Case& chosen = event.cases[event.chosen];
    for (size_t party = 0; party < history_.size(); party++) {
      const Event* other = Next(state, party);
      if (!other || other == peer || !other->blocked || other->blocked > event.start) continue;
      for (const Case& each : other->cases) {
        if (each.channel == chosen.channel && each.sends == chosen.sends) return true;
      }
    }
    return false;
  }

  bool HasItsTurn(const Event& event, const Event* peer, const State& state) const {
    if (event.in_order && AnyReady(event, event.chosen, state)) return false;
    return event.outcome != XWAIT_OK || !Overtakes(event, peer, state);
  }

  bool Pair(const Event& a, const Event& b, const State& state) const {
    for (const Event* event : {&a, &b}) {
      if (event->kind != Event::kSelect || event->outcome != XWAIT_OK) return false;
    }
    const Case &one = a.cases[a.chosen], &other = b.cases[b.chosen];
    const Model& channel = state.channels[one.channel];
    return one.channel == other.channel && one.sends != other.sends && one.value == other.value &&
           channel.capacity == 0 && !channel.closed && !(a.is_try && b.is_try) &&
           HasItsTurn(a, &b, state) && HasItsTurn(b, &a, state);
  }

  // A call that has timed out still reports a cancellation that comes before it returns.
  bool IsCancelledBy(int64_t end) const {
    for (const std::vector<Event>& events : history_) {
      for (const Event& event : events) {
        if (event.kind == Event::kCancelBegins && event.start < end) return true;
      }
    }
    return false;
  }

  bool ApplySelect(const Event& event, State* state) const {
    if (event.outcome == XWAIT_OK || event.outcome == XWAIT_CLOSED) {
      if (!HasItsTurn(event, nullptr, *state)) return false;
      const Case& chosen = event.cases[event.chosen];
      Model& channel = state->channels[chosen.channel];
      uintptr_t value = chosen.value;
      return (chosen.sends ? channel.Send(value) : channel.Recv(&value)) == event.outcome &&
             value == chosen.value;
    }
    if (AnyReady(event, event.cases.size(), *state)) return false;
    bool late = event.is_try || (event.has_deadline && state->late);
    if (event.outcome == XWAIT_TIMEOUT)
      return late && !(event.cancellable && state->surely_cancelled);
    return event.outcome == XWAIT_CANCELLED && event.cancellable &&
           (state->maybe_cancelled || (late && IsCancelledBy(event.end)));
  }

  bool Apply(const Event& event, State* state) const {
    switch (event.kind) {
      case Event::kSelect:
        return ApplySelect(event, state);
      case Event::kStuck:
        return !AnyReady(event, event.cases.size(), *state) && !event.is_try &&
               !event.has_deadline && !(event.cancellable && state->surely_cancelled);
      case Event::kCount:
        return state->channels[event.cases[0].channel].items.size() == event.cases[0].value;
      case Event::kClose:
        state->channels[event.cases[0].channel].closed = true;
        break;
      case Event::kTick:
        state->late = true;
        break;
      case Event::kCancelBegins:
        state->maybe_cancelled = true;
        break;
      case Event::kCancelEnds:
        state->surely_cancelled = true;
        break;
    }
    return true;
  }

  const History& history_;
};

}  // namespace

bool IsLinearizable(const History& history, const std::vector<Model>& channels) {
  return Search(history).Completes({channels, std::vector<size_t>(history.size())});
}

std::string Describe(const History& history) {
  const char* kinds[] = {"select", "stuck",         "close",      "count",
                         "tick",   "cancel begins", "cancel ends"};
  const char* outcomes[] = {"ERROR", "OK", "TIMEOUT", "CANCELLED", "CLOSED"};
  std::ostringstream text;
  for (size_t party = 0; party < history.size(); party++) {
    for (const Event& event : history[party]) {
      text << "\n  party " << party << ", " << event.start << ".." << event.end << ": "
           << kinds[event.kind];
      for (const Case& each : event.cases)
        text << " ch" << each.channel << (each.sends ? "<-" : "->") << each.value;
      if (event.kind == Event::kSelect)
        text << " = " << outcomes[event.outcome + 1] << ", case " << event.chosen;
      if (event.blocked) text << ", asleep since " << event.blocked;
    }
  }
  return text.str();
}

}  // namespace xrt_verify
