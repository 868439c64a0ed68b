// The parties, and the search over the choices of who runs next.

#include "xrt/verify/explorer.h"

#include <link.h>

#include <cstring>
#include <random>
#include <sstream>
#include <vector>

#include "xrt/platform/internal/context.h"
#include "xrt/verify/assertion.h"
#include "xrt/verify/runtime.h"

namespace xrt_verify {

int running = -1;

namespace {

constexpr size_t kStackSize = 256 << 10;
constexpr int kTick = kMaxParties;  // The clock, as one more thing that can go next.
constexpr int kMaxSteps = 100000;
constexpr size_t kMaxThreadLocals = 1024;

// All the program's thread-locals, so that each party can have a copy of the library's. Those start
// as zeroes.
struct ThreadLocals {
  char* begin;
  size_t size;
  size_t initialized;  // The bytes at the start that are not zeroes.
};

ThreadLocals FindThreadLocals() {
  ThreadLocals found = {};
  auto visit = [](dl_phdr_info* program, size_t /*size*/, void* result) {
    for (const auto* each = program->dlpi_phdr; each < program->dlpi_phdr + program->dlpi_phnum;
         each++) {
      if (each->p_type != PT_TLS) continue;
      *static_cast<ThreadLocals*>(result) = {static_cast<char*>(program->dlpi_tls_data),
                                             each->p_memsz, each->p_filesz};
    }
    return 1;
  };
  dl_iterate_phdr(visit, &found);
  if (!found.begin || found.size > kMaxThreadLocals) abort();
  return found;
}

const ThreadLocals kThreadLocals = FindThreadLocals();

void Become(uint64_t party, uint64_t seed) {
  memset(kThreadLocals.begin + kThreadLocals.initialized, 0,
         kThreadLocals.size - kThreadLocals.initialized);
  xrt_verify_become(party, seed);
}

// Makes the choices of one run: first those of `path`, then random ones or else the first option.
class Chooser {
 public:
  struct Choice {
    int taken, options;
  };

  // Options from number `free` on cost a preemption.
  int Choose(int options, int free) {
    if (budget == 0) options = free;
    if (options == 1) return 0;
    if (depth_ == path.size()) {
      int taken = 0;
      if (random) taken = static_cast<int>((*random)() % ((*random)() % 8 ? free : options));
      path.push_back({taken, options});
    }
    Choice& choice = path[depth_++];
    if (choice.taken >= options) Fail("the schedule does not fit this scenario");
    budget -= choice.taken >= free;
    return choice.taken;
  }

  void Rewind(int preemptions) {
    depth_ = 0;
    budget = preemptions;
  }

  // Moves on to the next path, depth first.
  bool Advance() {
    while (!path.empty() && ++path.back().taken == path.back().options) path.pop_back();
    return !path.empty();
  }

  std::vector<Choice> path;
  int budget = 0;
  std::mt19937_64* random = nullptr;

 private:
  size_t depth_ = 0;
};

struct Party {
  enum { kReady, kAsleep, kAwaitingChange, kAwaitingQuiet, kEnded } state;
  std::function<void()> body;
  void* context;
  const void* word;   // That it sleeps on.
  uint32_t expected;  // A brief wait lasts while the word is this.
  int64_t deadline;
  bool quiet;
  char thread_locals[kMaxThreadLocals];
};

alignas(64) char stacks[kMaxParties][kStackSize];
Party parties[kMaxParties];
int party_count, steps, arriving, assertions_open;
int64_t stamp, tick_stamp;
void* main_context;
uint64_t seed;
Chooser chooser;
std::string failure;

// To -1 ends the run.
void SwitchTo(int next) {
  int self = running;
  if (next == self) return;
  if (self >= 0) memcpy(parties[self].thread_locals, kThreadLocals.begin, kThreadLocals.size);
  if (next >= 0) memcpy(kThreadLocals.begin, parties[next].thread_locals, kThreadLocals.size);
  running = -1;  // The portable switch is itself instrumented.
  arriving = next;
  xrt_context_switch(self < 0 ? &main_context : &parties[self].context,
                     next < 0 ? main_context : parties[next].context);
  running = arriving;
}

void Tick() {
  tick_stamp = Stamp();
  for (int i = 0; i < party_count; i++) {
    if (parties[i].state == Party::kAsleep && parties[i].deadline <= kDeadline)
      parties[i].state = Party::kReady;
  }
}

void NoticeChanges() {
  for (Party* party = parties; party < parties + party_count; party++) {
    if (party->state == Party::kAwaitingChange &&
        *static_cast<const uint32_t*>(party->word) != party->expected) {
      party->state = Party::kReady;
    }
  }
}

// Lets any party run. `reads_clock` makes a tick matter even if nobody sleeps on a deadline.
void Schedule(bool reads_clock) {
  if (++steps > kMaxSteps) Fail("livelock: the run does not end");
  NoticeChanges();
  for (;;) {
    int options[kMaxParties + 1], count = 0;
    bool stays = parties[running].state == Party::kReady, tick_matters = reads_clock;
    if (stays) options[count++] = running;
    for (int i = 0; i < party_count; i++) {
      if (i != running && parties[i].state == Party::kReady) options[count++] = i;
      tick_matters |= parties[i].state == Party::kAsleep && parties[i].deadline <= kDeadline;
    }
    int free = stays || count == 0 ? 1 : count;
    if (tick_matters && !tick_stamp) options[count++] = kTick;
    if (count == 0) {
      if (parties[0].state != Party::kAwaitingQuiet) Fail("deadlock: every party sleeps");
      parties[0].state = Party::kReady;
      continue;
    }
    int next = options[chooser.Choose(count, free)];
    if (next != kTick) return SwitchTo(next);
    Tick();
  }
}

void PartyMain() {
  running = arriving;
  Become(running, seed);
  parties[running].body();
  Returned();
  parties[running].state = Party::kEnded;
  if (running == 0) SwitchTo(-1);
  Schedule(false);
}

void RunOnce(const Scenario& scenario, int preemptions, Report* report) {
  chooser.Rewind(preemptions);
  ResetMemory();
  party_count = steps = 0;
  stamp = tick_stamp = 0;
  seed = 0;
  Start([&] {
    scenario();
    Join();
  });
  SwitchTo(0);
  Become(kMaxParties, 0);
  assertions_open = 0;
  report->runs++;
  if (failure.empty()) return;
  report->failure.swap(failure);
  report->schedule = std::to_string(preemptions);
  for (const Chooser::Choice& choice : chooser.path)
    report->schedule += "." + std::to_string(choice.taken);
}

}  // namespace

Report Explore(const Scenario& scenario, int preemptions) {
  Report report;
  chooser = {};
  do {
    RunOnce(scenario, preemptions, &report);
  } while (report.failure.empty() && chooser.Advance());
  return report;
}

Report Sample(const Scenario& scenario, uint64_t first_seed, int runs) {
  Report report;
  while (report.runs < runs && report.failure.empty()) {
    std::mt19937_64 random(first_seed + report.runs);
    chooser = {};
    chooser.random = &random;
    RunOnce(scenario, kMaxSteps, &report);
  }
  return report;
}

Report Replay(const Scenario& scenario, const std::string& schedule) {
  Report report;
  chooser = {};
  std::istringstream words(schedule);
  int preemptions = 0, taken = 0;
  words >> preemptions;
  while (words.ignore() >> taken) chooser.path.push_back({taken, 0});
  RunOnce(scenario, preemptions, &report);
  return report;
}

void Start(std::function<void()> body) {
  Require(party_count < kMaxParties, "too many parties");
  int self = running, child = party_count++;
  running = -1;
  parties[child] = {Party::kReady,
                    std::move(body),
                    xrt_context_make(stacks[child], kStackSize, PartyMain),
                    nullptr,
                    0,
                    0,
                    false,
                    {}};
  memcpy(parties[child].thread_locals, kThreadLocals.begin, kThreadLocals.size);
  running = self;
  if (self >= 0) Order(self, child);
}

void AwaitQuiet() {
  parties[0].state = Party::kAwaitingQuiet;
  Schedule(false);
  for (int i = 1; i < party_count; i++) {
    if (parties[i].state == Party::kEnded) Order(i, 0);
  }
}

void Join() {
  AwaitQuiet();
  for (int i = 1; i < party_count; i++) {
    Require(parties[i].state == Party::kEnded, "deadlock or lost wake-up: a party sleeps for ever");
  }
}

void Require(bool condition, const char* otherwise) {
  if (!condition) Fail(otherwise);
}

void Fail(const std::string& reason) {
  failure = reason;
  SwitchTo(-1);
  abort();
}

int Choose(int count) { return chooser.Choose(count, count); }

void Seed(uint64_t value) { seed = value; }

int64_t Stamp() { return ++stamp; }

int64_t TickStamp() { return tick_stamp; }

void Quietly(const std::function<void()>& body) {
  parties[running].quiet = true;
  body();
  parties[running].quiet = false;
}

void Returned() { CheckFramesUnused(__builtin_frame_address(0)); }

void MaybePreempt() {
  if (running >= 0 && !parties[running].quiet && !assertions_open) Schedule(false);
}

bool IsAmongThreadLocals(uintptr_t address) {
  return address - reinterpret_cast<uintptr_t>(kThreadLocals.begin) < kThreadLocals.size;
}

int StackOwner(const void* address, bool* dead) {
  uintptr_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(stacks);
  if (offset >= sizeof stacks) return -1;
  int owner = static_cast<int>(offset / kStackSize);
  // A party that stands on a coroutine's stack has its context there.
  uintptr_t top =
      reinterpret_cast<uintptr_t>(parties[owner].context) - reinterpret_cast<uintptr_t>(stacks);
  *dead = owner != running &&
          (parties[owner].state == Party::kEnded || (top < sizeof stacks && offset < top));
  return owner;
}

extern "C" void xrt_verify_begin_assertion() { assertions_open++; }

extern "C" void xrt_verify_end_assertion(int holds, const char* condition) {
  assertions_open--;
  if (!holds) Fail(std::string("assertion failed: ") + condition);
}

extern "C" int64_t xrt_verify_now() {
  if (!tick_stamp) Schedule(true);
  return tick_stamp ? kDeadline : 1;
}

extern "C" bool xrt_verify_sleep(const void* word, uint32_t expected, int64_t deadline) {
  MaybePreempt();
  if (*static_cast<const uint32_t*>(word) != expected) return true;
  if (!tick_stamp || deadline > kDeadline) {
    if (chooser.Choose(2, 1)) return true;  // A spurious wake-up.
    Party& self = parties[running];
    self.state = Party::kAsleep;
    self.word = word;
    self.deadline = deadline;
    Schedule(false);
    if (!self.word) return true;
  }
  return false;
}

extern "C" void xrt_verify_sleep_until_changed(const void* word, uint32_t expected) {
  Party& self = parties[running];
  self.state = Party::kAwaitingChange;
  self.word = word;
  self.expected = expected;
  Schedule(false);
}

extern "C" void xrt_verify_wake(const void* word, int count) {
  MaybePreempt();
  for (; count > 0; count--) {
    int sleepers[kMaxParties], found = 0;
    for (int i = 0; i < party_count; i++) {
      if (parties[i].state == Party::kAsleep && parties[i].word == word) sleepers[found++] = i;
    }
    if (found == 0) return;
    Party& woken = parties[sleepers[count < found ? Choose(found) : 0]];
    woken.state = Party::kReady;
    woken.word = nullptr;
  }
}

}  // namespace xrt_verify
