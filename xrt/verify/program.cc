#include "xrt/verify/program.h"

#include "xrt/verify/explorer/explorer.h"
#include "xrt/xrt.h"

namespace xrt_verify {
namespace {

constexpr uintptr_t kUntouched = 999;
constexpr size_t kBatchSize = 2;

class Execution {
 public:
  explicit Execution(const Program& program)
      : program_(program), history_(program.parties.size() + 2), pending_(program.parties.size()) {}

  void Run() {
    Seed(Choose(program_.seeds));
    Quietly([&] { SetUp(); });
    for (size_t party = 0; party < program_.parties.size(); party++) {
      Start([this, party] {
        for (const Call& call : program_.parties[party]) Make(call, party);
      });
    }
    AwaitQuiet();
    RecordStuckCalls();
    Quietly([&] { TearDown(); });
    RequireNoLeak();
    if (TickStamp()) history_.back().push_back({Event::kTick, TickStamp(), TickStamp()});
    if (!AgreesWithTime()) ForgetWhenCallsBegan();
    if (!IsLinearizable(history_, program_.channels))
      Fail("not linearizable, or a blocked call was overtaken:" + Describe(history_));
  }

 private:
  size_t referee() const { return program_.parties.size(); }

  // The calls must still have one order, but it need only agree with each party's own.
  void ForgetWhenCallsBegan() {
    for (size_t party = 0; party < history_.size(); party++) {
      if (party == referee()) continue;
      for (Event& event : history_[party]) event.start = 0;
    }
  }

  void SetUp() {
    token_ = xrtCancelCreate();
    for (const Model& model : program_.channels) {
      channels_.push_back(xrtChannelCreate(model.capacity));
      for (uintptr_t item : model.items)
        xrtChannelTrySend(channels_.back(), reinterpret_cast<void*>(item));
    }
  }

  void RecordStuckCalls() {
    for (size_t party = 0; party < pending_.size(); party++) {
      if (!pending_[party]) continue;
      Event stuck = *pending_[party];
      stuck.kind = Event::kStuck;
      stuck.start = stuck.end = Stamp();
      history_[referee()].push_back(stuck);
      for (size_t other = 0; other < party; other++) {
        Require(!pending_[other] || !CouldMeet(stuck, *pending_[other]),
                "lost wake-up: a sender and a receiver both sleep");
      }
    }
  }

  static bool CouldMeet(const Event& a, const Event& b) {
    for (const Case& one : a.cases) {
      for (const Case& other : b.cases) {
        if (one.channel == other.channel && one.sends != other.sends) return true;
      }
    }
    return false;
  }

  void TearDown() {
    int count = static_cast<int>(channels_.size());
    for (int i = 0; i < count; i++) Make({Api::kClose, {{i, false}}}, referee());
    Join();
    for (int i = 0; i < count; i++) {
      do {
        Make({Api::kPointer, {{i, false}}}, referee());
      } while (history_[referee()].back().outcome == XWAIT_OK);
      Require(xrtChannelDestroy(channels_[i]), "a registration was left behind");
    }
    xrtCancelDestroy(token_);
  }

  void Make(const Call& call, size_t party) {
    std::vector<Event>& events = history_[party];
    Event event = {Event::kSelect, Stamp(), 0, call.cases};
    if (call.api == Api::kCancel) {
      events.push_back({Event::kCancelBegins, event.start, event.start});
      xrtCancelRequest(token_);
      event = {Event::kCancelEnds, Stamp()};
    } else if (call.api == Api::kClose) {
      event.kind = Event::kClose;
      xrtChannelClose(channels_[call.cases[0].channel]);
    } else if (call.api == Api::kCount) {
      event.kind = Event::kCount;
      event.cases[0].value = xrtChannelCount(channels_[call.cases[0].channel]);
    } else {
      return Transfer(call, event, party);
    }
    event.end = Stamp();
    events.push_back(event);
  }

  void Transfer(const Call& call, Event event, size_t party) {
    event.is_try = call.timeout == Timeout::kTry;
    event.has_deadline = call.timeout == Timeout::kDeadline;
    event.cancellable = call.who != Who::kThread;
    event.in_order = call.api == Api::kPriority;
    uintptr_t items[4];  // One for each case, or a batch.
    size_t count = call.api == Api::kBatch ? kBatchSize : call.cases.size(), moved = 0;
    for (size_t i = 0; i < count; i++)
      items[i] = call.cases[i % call.cases.size()].sends ? ++last_value_ : kUntouched;
    auto invoke = [&] {
      for (size_t i = 0; i < count; i++) {
        if (items[i] != kUntouched) notes_[items[i]].Write();
      }
      event.outcome = Invoke(call, items, &event.chosen, &moved);
      Returned();
    };
    if (party != referee()) pending_[party] = &event;
    call.who == Who::kAwait ? InCoroutine(token_, invoke) : invoke();
    if (party != referee()) pending_[party] = nullptr;
    event.end = Stamp();
    event.blocked = TakeFirstSleep();

    for (size_t i = 0; i < moved; i++) {
      Event part = event;
      part.outcome = XWAIT_OK;
      part.cases[0].value = items[i];
      Record(part, party);
      event.blocked = 0;  // A batch joins the back of the queue again for the rest.
    }
    if (moved && event.outcome == XWAIT_OK) return;
    bool committed = event.outcome == XWAIT_OK || event.outcome == XWAIT_CLOSED;
    for (size_t i = 0; i < event.cases.size(); i++) {
      event.cases[i].value = items[moved + i];
      Require(event.cases[i].sends || (committed && i == event.chosen) || items[i] == kUntouched,
              "an output was written though nothing was received");
    }
    Record(event, party);
  }

  void Record(const Event& event, size_t party) {
    const Case& chosen = event.cases[event.chosen];
    if (event.outcome == XWAIT_OK && !chosen.sends) {
      Require(chosen.value < std::size(notes_), "a value was received that nobody sent");
      notes_[chosen.value].Read();
    }
    history_[party].push_back(event);
  }

  xwaitresult Invoke(const Call& call, uintptr_t* items, size_t* chosen, size_t* moved) {
    xdeadline deadline = call.timeout == Timeout::kForever ? XRT_DEADLINE_NEVER
                         : call.timeout == Timeout::kTry   ? 0
                                                           : kDeadline;
    xcancel* token = call.who == Who::kWithToken ? token_ : nullptr;
    bool awaits = call.who == Who::kAwait, sends = call.cases[0].sends;
    xchannel* channel = channels_[call.cases[0].channel];
    void** pointers = reinterpret_cast<void**>(items);
    if (call.api == Api::kPointer && sends) {
      return awaits ? xrtChannelSendAwaitUntil(channel, *pointers, deadline)
                    : xrtChannelSendUntilCancel(channel, *pointers, deadline, token);
    }
    if (call.api == Api::kPointer) {
      return awaits ? xrtChannelRecvAwaitUntil(channel, pointers, deadline)
                    : xrtChannelRecvUntilCancel(channel, pointers, deadline, token);
    }
    if (call.api == Api::kValue && sends) {
      return awaits ? xrtChannelSendValueAwait(channel, items, deadline)
                    : xrtChannelSendValue(channel, items, deadline, token);
    }
    if (call.api == Api::kValue) {
      return awaits ? xrtChannelRecvValueAwait(channel, items, deadline)
                    : xrtChannelRecvValue(channel, items, deadline, token);
    }
    if (call.api == Api::kBatch && sends) {
      return awaits ? xrtChannelSendManyAwait(channel, items, kBatchSize, moved, deadline)
                    : xrtChannelSendMany(channel, items, kBatchSize, moved, deadline, token);
    }
    if (call.api == Api::kBatch) {
      return awaits ? xrtChannelRecvManyAwait(channel, items, kBatchSize, moved, deadline)
                    : xrtChannelRecvMany(channel, items, kBatchSize, moved, deadline, token);
    }
    xchannelcase cases[4];
    size_t count = call.cases.size();
    bool in_order = call.api == Api::kPriority;
    for (size_t i = 0; i < count;
         i++) {  // Value cases with one policy, and pointer cases with the other.
      channel = channels_[call.cases[i].channel];
      if (call.cases[i].sends) {
        cases[i] = in_order ? xrtChannelCaseSendValue(channel, &items[i])
                            : xrtChannelCaseSend(channel, pointers[i]);
      } else {
        cases[i] = in_order ? xrtChannelCaseRecvValue(channel, &items[i])
                            : xrtChannelCaseRecv(channel, &pointers[i]);
      }
    }
    xchannelselectresult result =
        awaits ? (in_order ? xrtChannelSelectPriorityAwait : xrtChannelSelectAwaitUntil)(
                     cases, count, deadline)
               : (in_order ? xrtChannelSelectPriority : xrtChannelSelectUntilCancel)(
                     cases, count, deadline, token);
    if (result.Wait == XWAIT_OK) *chosen = result.Index;
    return result.Result == XCHANNEL_CLOSED ? XWAIT_CLOSED : result.Wait;
  }

  const Program& program_;
  History history_;  // The parties, then the referee, then the clock.
  std::vector<const Event*> pending_;
  std::vector<xchannel*> channels_;
  xcancel* token_ = nullptr;
  uintptr_t last_value_ = 100;
  Note notes_[200];  // By value. Its sender writes each, and its receiver reads it.
};

}  // namespace

void Program::Run() const { Execution(*this).Run(); }

std::string Program::Name() const {
  const char* apis[] = {"pointer",  "value", "batch",  "select",
                        "priority", "close", "cancel", "count"};
  const char* whos[] = {"", "+token", "+await"};
  const char* timeouts[] = {"", "+try", "+deadline"};
  std::string name;
  for (const Model& channel : channels)
    name +=
        "[" + std::to_string(channel.items.size()) + "/" + std::to_string(channel.capacity) + "]";
  for (const std::vector<Call>& calls : parties) {
    name += " |";
    for (const Call& call : calls) {
      name += std::string(" ") + apis[int(call.api)] + whos[int(call.who)] +
              timeouts[int(call.timeout)];
      for (const Case& each : call.cases)
        name += (each.sends ? ":s" : ":r") + std::to_string(each.channel);
    }
  }
  return name;
}

void InCoroutine(xcancel* token, const std::function<void()>& body) {
  xcosched* sched = nullptr;
  Quietly([&] {
    sched = xrtCoSchedCreate();
    xcoroargs args = {0, token, nullptr, {}};
    auto call = [](void* function) -> void* {
      (*static_cast<const std::function<void()>*>(function))();
      return nullptr;
    };
    Require(xrtCoGo(sched, call, const_cast<std::function<void()>*>(&body), &args),
            "the spawn failed");
  });
  Require(xrtCoSchedRun(sched), "the run failed");
  Quietly([&] { Require(xrtCoSchedDestroy(sched), "the scheduler was not empty"); });
}

}  // namespace xrt_verify
