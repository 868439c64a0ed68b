// A place is allowed unless it breaks one of three rules:
//
//  * Coherence. It is no earlier than that of any access to the object that happens before it.
//  * Atomicity. No store comes between an update and the store that it has read.
//  * The seq_cst operations and fences still fit in one total order.
//
// That order agrees with happens-before. And for two accesses to one object, of which A is before B
// in the coherence order, it has these edges:
//
//   If B stores:  A -> B, where the seq_cst fences that happen before A may stand for A, and those
//                 that happen after B may stand for B.
//   If B loads:   the fences that happen before A -> the fences that happen after B.
//
// This is the relation psc of RC11 (Lahav and others, 2017), with all of happens-before in its scb.

#include "xrt/verify/explorer/atomics.h"

#include <cstring>

#include "xrt/verify/explorer/memory.h"
#include "xrt/verify/explorer/parties.h"
#include "xrt/verify/explorer/total_order.h"

namespace xrt_verify {
namespace {

struct PartyState {
  VectorClock clock;
  VectorClock read;    // What its loads have found released, for an acquire fence.
  VectorClock fenced;  // Its clock at its last release fence, for its stores.
};

struct Slot {
  const volatile void* address;
  size_t size;
  Object object;
};

constexpr size_t kSlots = 1 << 10;

bool allows_stale_places = true;
PartyState states[kMaxParties];
TotalOrder total_order;
bool agrees_with_time;
Slot slots[kSlots];  // A hash table.
std::vector<Slot*> used_slots;

bool Acquires(int order) { return order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE; }
bool Releases(int order) { return order >= __ATOMIC_RELEASE; }

Moment Now() { return {running, states[running].clock[running]}; }

void AdvanceTime(int party) {
  Require(++states[party].clock[party] < INT16_MAX, "livelock: the run does not end");
}

// The address's slot, or the empty one that it would get.
Slot& SlotOf(const volatile void* address) {
  for (size_t i = reinterpret_cast<uintptr_t>(address) * 0x9e3779b1U / 4096;; i++) {
    Slot& slot = slots[i % kSlots];
    if (!slot.address || slot.address == address) return slot;
  }
}

// Memory that has been written in another way, as when a struct is initialized, is a new object.
// If that wrote the same value, the old stores stay, but out of reach: they happen before the
// write, or else it is a data race.
Object& ObjectFor(const Operation& operation) {
  Slot& slot = SlotOf(operation.address);
  uint64_t value = Newest(operation.address, operation.size);
  if (!slot.address) {
    Require(used_slots.size() < kSlots / 2, "the scenario has too many atomic objects");
    used_slots.push_back(&slot);
    slot.address = operation.address;
  } else if (slot.size == operation.size && slot.object.stores.back().value == value) {
    return slot.object;
  }
  slot.size = operation.size;
  slot.object.stores.assign(1, {value, {}, false, {}});
  slot.object.accesses.clear();
  return slot.object;
}

// An operation of the running party at one place.
class Placement {
 public:
  Placement(const Operation& operation, Object* object, int place)
      : operation_(operation), object_(*object), place_(place) {
    bool fails = operation.kind == Operation::kCompareAndSwap &&
                 object_.stores[place].value != operation.expected;
    reads_ = operation.kind != Operation::kStore;
    stores_ = operation.kind != Operation::kLoad && !fails;
    order_ = fails ? operation.failure_order : operation.order;
    clock_ = states[running].clock;
    if (reads_ && Acquires(order_)) clock_.Merge(object_.stores[place].released);
  }

  // For a stale place that coherence allows.
  bool IsAllowed() const {
    if (stores_ && object_.stores[place_ + 1].is_update) return false;
    bool has_cycle = false;
    ForEachConstraintOnThePast([&](VectorClock earlier, Moment later) {
      if (earlier.Includes(Now())) earlier.Merge(Predecessors());
      has_cycle = has_cycle || total_order.WithPredecessors(earlier).Includes(later);
    });
    return !has_cycle;
  }

  Outcome Commit() {
    bool is_stale = place_ + 1 < static_cast<int>(object_.stores.size());
    PartyState& self = states[running];
    self.clock = clock_;
    if (reads_) self.read.Merge(object_.stores[place_].released);
    CheckAtomicAccess(operation_.address, operation_.size, stores_, operation_.caller);

    if (IsSeqCst()) total_order.Append(Now(), Predecessors());
    if (is_stale) {
      ForEachConstraintOnThePast([](VectorClock earlier, Moment later) {
        total_order.PutBefore(earlier, later);
        agrees_with_time = false;
      });
    }
    Access access = AsAccess();

    uint64_t before = object_.stores[place_].value;
    uint64_t after = stores_ ? InsertStore(is_stale) : before;
    object_.accesses.push_back(access);
    AdvanceTime(running);
    return {before, after, is_stale};
  }

 private:
  bool IsSeqCst() const { return order_ == __ATOMIC_SEQ_CST; }
  bool Precedes(const Access& access) const { return access.store_number() > place_; }

  Access AsAccess() const {
    VectorClock fences = total_order.FencesIn(clock_), with_fences = fences;
    if (IsSeqCst()) with_fences.Merge(VectorClock(Now()));
    return {Now(), 2 * place_ + (stores_ ? 2 : 1), IsSeqCst(), false, fences, with_fences};
  }

  // What a seq_cst operation here follows in the total order.
  VectorClock Predecessors() const {
    VectorClock earlier = clock_;
    if (!stores_) return earlier;
    for (const Access& access : object_.accesses) {
      if (!Precedes(access)) earlier.Merge(access.with_fences);
    }
    return earlier;
  }

  // A stale place puts this operation, or its fences, in front of some that have run already.
  template <typename Function>
  void ForEachConstraintOnThePast(Function put_before) const {
    Access self = AsAccess();
    for (const Access& access : object_.accesses) {
      if (!Precedes(access)) continue;
      VectorClock earlier = access.stores() ? self.with_fences : self.fences;
      if (earlier == VectorClock()) continue;
      if (access.stores() && access.is_seq_cst) put_before(earlier, access.moment);
      total_order.ForEachFenceAfter(access.moment,
                                    [&](Moment fence) { put_before(earlier, fence); });
    }
  }

  // Returns the value stored.
  uint64_t InsertStore(bool is_stale) {
    const Store& previous = object_.stores[place_];
    Store store = {operation_.operand, Now(), reads_,
                   Releases(order_) ? clock_ : states[running].fenced};
    if (operation_.combine) store.value = operation_.combine(previous.value, operation_.operand);
    store.value &= UINT64_MAX >> (64 - 8 * operation_.size);
    if (reads_) store.released.Merge(previous.released);  // It continues the release sequence.
    object_.stores.insert(object_.stores.begin() + place_ + 1, store);
    if (is_stale) {
      for (Access& access : object_.accesses) access.rank += Precedes(access) ? 2 : 0;
    } else {
      static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
      memcpy(const_cast<void*>(operation_.address), &store.value, operation_.size);
    }
    return store.value;
  }

  const Operation& operation_;
  Object& object_;
  int place_;
  bool reads_, stores_;
  int order_;
  VectorClock clock_;  // With what it acquires.
};

// The latest place of the accesses that the running party knows of.
int EarliestCoherentPlace(const Object& object, bool is_in_kernel) {
  int place = 0;
  for (const Access& access : object.accesses) {
    if (states[running].clock.Includes(access.moment) || (is_in_kernel && access.is_published)) {
      place = std::max(place, access.store_number());
    }
  }
  return place;
}

int ChoosePlace(const Operation& operation, Object* object) {
  int last = static_cast<int>(object->stores.size()) - 1;
  if (!allows_stale_places || !MayDeviate()) return last;
  if (states[running].clock.Includes(object->stores[last].moment)) return last;
  static std::vector<int> places;
  places.assign(1, last);
  int earliest = EarliestCoherentPlace(*object, operation.is_in_kernel);
  for (int place = last - 1; place >= earliest; place--) {
    if (Placement(operation, object, place).IsAllowed()) places.push_back(place);
  }
  return places[ChooseDeviation(static_cast<int>(places.size()))];
}

// What a seq_cst fence follows in the total order, given all that happens before it.
VectorClock PredecessorsOfFence(const PartyState& self) {
  VectorClock earlier = self.clock;
  for (const Slot* slot : used_slots) {
    for (const Access& known : slot->object.accesses) {
      if (!self.clock.Includes(known.moment)) continue;
      for (const Access& access : slot->object.accesses) {
        if (access.rank >= known.rank) continue;
        earlier.Merge(known.stores() ? access.with_fences : access.fences);
      }
    }
  }
  return earlier;
}

}  // namespace

void ForbidStalePlaces() { allows_stale_places = false; }

Outcome Perform(const Operation& operation) {
  Object* object = &ObjectFor(operation);
  return Placement(operation, object, ChoosePlace(operation, object)).Commit();
}

void Fence(int order) {
  PartyState& self = states[running];
  if (Acquires(order)) self.clock.Merge(self.read);
  if (Releases(order)) self.fenced = self.clock;
  if (order == __ATOMIC_SEQ_CST) {
    total_order.AppendFence(Now(), PredecessorsOfFence(self), self.clock);
  }
  AdvanceTime(running);
}

void PublishToKernel(const volatile void* word) {
  Slot& slot = SlotOf(word);
  if (!slot.address) return;
  for (Access& access : slot.object.accesses) {
    access.is_published |= states[running].clock.Includes(access.moment);
  }
}

bool AgreesWithTime() { return agrees_with_time; }

uint64_t Newest(const volatile void* address, size_t size) {
  if (size == 1) return *static_cast<const volatile uint8_t*>(address);
  if (size == 2) return *static_cast<const volatile uint16_t*>(address);
  if (size == 4) return *static_cast<const volatile uint32_t*>(address);
  return *static_cast<const volatile uint64_t*>(address);
}

const VectorClock& ClockOf(int party) { return states[party].clock; }

void Order(int from, int to) {
  states[to].clock.Merge(states[from].clock);
  AdvanceTime(from);
}

void ResetAtomics() {
  for (Slot* slot : used_slots) slot->address = nullptr;
  used_slots.clear();
  total_order.Clear();
  agrees_with_time = true;
  for (int party = 0; party < kMaxParties; party++) {
    states[party] = {VectorClock({party, 1}), {}, {}};
  }
}

const Object& ObjectAt(const volatile void* address) { return SlotOf(address).object; }

}  // namespace xrt_verify
