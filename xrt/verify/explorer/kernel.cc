#include "xrt/verify/explorer/kernel.h"

#include <utility>

#include "xrt/verify/explorer/atomics.h"
#include "xrt/verify/explorer/parties.h"
#include "xrt/verify/explorer/shim.h"
#include "xrt/verify/explorer/sockets.h"
#include "xrt/wait/wait.h"

namespace xrt_verify {
namespace {

// A party as the futex knows it.
struct Sleeper {
  const void* word;  // Null unless it sleeps and has not been woken.
  int64_t deadline;
  int64_t first_sleep;  // See TakeFirstSleep().
};

Sleeper sleepers[kMaxParties];
bool lock_has_time_limit;
uint32_t unread_writes[kMaxParties];

// Whether the party is to go to sleep. The kernel's load is a relaxed one, and may be stale.
bool FindsUnchanged(void* word, uint32_t expected) {
  MaybePreempt();
  Operation load = {Operation::kLoad, word, sizeof expected, __ATOMIC_RELAXED};
  load.is_in_kernel = true;
  Outcome outcome = Perform(load);
  if (outcome.before != expected) return false;
  bool is_spurious = MayDeviate() && ChooseDeviation(2);
  if (IsTracing()) {
    const char* sleeps = outcome.is_stale ? "sleeps, on a STALE value" : "sleeps";
    RecordStep({running, is_spurious ? "wakes for no reason" : sleeps});
  }
  return !is_spurious;
}

// Returns whether it was woken. Once `gives_up` holds it may end by itself, or still be woken.
template <typename Function>
bool Sleep(const void* word, int64_t deadline, Function gives_up) {
  Sleeper& self = sleepers[running];
  self.word = word;
  self.deadline = deadline;
  Block([&] { return !self.word || gives_up(); }, deadline);
  bool was_woken = !self.word;
  self.word = nullptr;
  if (!was_woken && IsTracing()) RecordStep({running, "has slept until its time limit"});
  return was_woken;
}

// The last access to `object` by `by.party` before `by.time`, among its stores or among its loads.
const Access* LastAccess(const Object& object, Moment by, bool stores) {
  for (auto access = object.accesses.rbegin(); access != object.accesses.rend(); ++access) {
    if (access->moment.party == by.party && access->moment.time < by.time &&
        access->stores() == stores) {
      return &*access;
    }
  }
  return nullptr;
}

// The one race that the time limit on a lock's sleep is for: see the table in lock.c.
bool ReleaseMissedMark(int contender, const Object& state, const Object& mark) {
  // The contender has set the mark, and the kernel has found the lock held.
  Moment now = {contender, ClockOf(contender)[contender]};
  const Access* marking = LastAccess(mark, now, true);
  auto held = state.stores.begin() + LastAccess(state, now, false)->store_number();

  // That holder has since stored the state, and woken nobody.
  auto release = std::find_if(held, state.stores.end(),
                              [&](const Store& store) { return store.value != held->value; });
  if (!marking || release == state.stores.end() || release->is_update) return false;

  // Its load missed the mark, and nothing but its own store of that word came after the load.
  const Access* load = LastAccess(mark, release->moment, false);
  return load && load->rank < marking->rank && load->moment.time + 2 == release->moment.time;
}

}  // namespace

void ResetKernel() {
  std::fill_n(sleepers, kMaxParties, Sleeper{});
  lock_has_time_limit = true;
  std::fill_n(unread_writes, kMaxParties, 0);
  ResetSockets();
}

int64_t TakeFirstSleep() { return std::exchange(sleepers[running].first_sleep, 0); }

void RemoveTheLocksTimeLimit() { lock_has_time_limit = false; }

extern "C" bool xrt_verify_sleep(void* word, uint32_t expected, int64_t deadline) {
  if (!FindsUnchanged(word, expected)) return true;
  if (HasPassed(deadline)) return false;
  if (!sleepers[running].first_sleep) sleepers[running].first_sleep = Stamp();
  return Sleep(word, deadline, [] { return false; });
}

// The real sleep ends after a millisecond whatever has happened, which would hide any missing wake.
extern "C" void xrt_verify_sleep_on_lock(void* state, uint32_t expected, const void* mark) {
  if (!FindsUnchanged(state, expected)) return;
  Sleep(state, XRT_DEADLINE_NEVER, [=, self = running] {
    return lock_has_time_limit && ReleaseMissedMark(self, ObjectAt(state), ObjectAt(mark));
  });
}

extern "C" void xrt_verify_sleep_until_changed(const void* word, uint32_t value) {
  Block([=] { return Newest(word, sizeof value) != value; }, XRT_DEADLINE_NEVER);
}

extern "C" void xrt_verify_wake(const void* word, int count) {
  MaybePreempt();
  PublishToKernel(word);
  for (; count > 0; count--) {
    int candidates[kMaxParties], found = 0;
    for (int party = 0; party < kMaxParties; party++) {
      if (sleepers[party].word == word && !HasPassed(sleepers[party].deadline)) {
        candidates[found++] = party;
      }
    }
    if (found == 0) return;
    int woken = candidates[count < found ? Choose(found) : 0];
    sleepers[woken].word = nullptr;
    if (IsTracing()) RecordStep({running, "wakes party " + std::to_string(woken)});
  }
}

extern "C" int xrt_verify_descriptor() { return running; }

extern "C" void xrt_verify_write(int fd) {
  MaybePreempt();
  unread_writes[fd]++;
}

extern "C" uint32_t xrt_verify_read(int fd) {
  MaybePreempt();
  return std::exchange(unread_writes[fd], 0);
}

extern "C" bool xrt_verify_poll(int64_t deadline) {
  MaybePreempt();
  auto is_over = [self = running] { return unread_writes[self] || xrt_verify_event(self); };
  if (!is_over() && !HasPassed(deadline)) Block(is_over, deadline);
  return unread_writes[running] != 0;
}

void AwaitReadable() { xrt_verify_poll(XRT_DEADLINE_NEVER); }

}  // namespace xrt_verify
