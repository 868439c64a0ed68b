// The parties, and the search over the choices of who runs next.

#include "xrt/verify/explorer/explorer.h"

#include <link.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "xrt/platform/internal/context.h"
#include "xrt/verify/explorer/assertion.h"
#include "xrt/verify/explorer/atomics.h"
#include "xrt/verify/explorer/chooser.h"
#include "xrt/verify/explorer/kernel.h"
#include "xrt/verify/explorer/memory.h"
#include "xrt/verify/explorer/parties.h"
#include "xrt/verify/explorer/shim.h"
#include "xrt/wait/wait.h"

namespace xrt_verify {

int running = -1;

namespace {

constexpr size_t kStackSize = 256 << 10;
constexpr int kTick = kMaxParties;  // The clock, as one more thing that can go next.
constexpr int64_t kStartTime = 1;
constexpr int kMaxSteps = 30000;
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

struct Party {
  enum { kReady, kBlocked, kAwaitingQuiet, kEnded } state;
  std::function<void()> body;
  void* context;
  const std::function<bool()>* is_over;  // These two are for kBlocked.
  int64_t deadline;
  bool quiet;
  char thread_locals[kMaxThreadLocals];
};

alignas(64) char stacks[kMaxParties][kStackSize];
Party parties[kMaxParties];
int party_count, steps, arriving, assertions_open;
int64_t stamp, tick_stamp, now;
void* main_context;
uint64_t seed;
Chooser chooser;
std::string failure;
std::vector<Step>* trace;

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

bool CanRun(const Party& party) {
  if (party.state != Party::kBlocked) return party.state == Party::kReady;
  return HasPassed(party.deadline) || (*party.is_over)();
}

// Lets any party run. `reads_clock` makes a tick matter even if nobody sleeps on a deadline.
void Schedule(bool reads_clock) {
  if (++steps > kMaxSteps) Fail("livelock: the run does not end");
  if (parties[running].state == Party::kReady && !chooser.MayDeviate()) return;
  for (;;) {
    int options[kMaxParties + 1], count = 0;
    bool stays = parties[running].state == Party::kReady;
    int64_t next_time = reads_clock ? kDeadline : XRT_DEADLINE_NEVER;
    if (stays) options[count++] = running;
    for (int i = 0; i < party_count; i++) {
      bool can_run = CanRun(parties[i]);
      if (can_run && !(stays && i == running)) options[count++] = i;
      if (!can_run && parties[i].state == Party::kBlocked) {
        next_time = std::min(next_time, std::max(parties[i].deadline, kDeadline));
      }
    }
    int free = stays || count == 0 ? 1 : count;
    if (next_time != XRT_DEADLINE_NEVER && next_time > now) options[count++] = kTick;
    if (count == 0) {
      if (parties[0].state != Party::kAwaitingQuiet)
        Fail("deadlock or lost wake-up: every party sleeps");
      parties[0].state = Party::kReady;
      continue;
    }
    int next = options[chooser.Choose(count, free)];
    if (next != kTick) return SwitchTo(next);
    now = next_time;
    if (!tick_stamp) tick_stamp = Stamp();
    if (IsTracing()) RecordStep({running, "sees the clock tick"});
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

void RunOnce(const Scenario& scenario, Report* report) {
  chooser.Rewind();
  ResetMemory();
  ResetAtomics();
  ResetKernel();
  party_count = steps = 0;
  stamp = tick_stamp = 0;
  now = kStartTime;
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
  report->schedule = chooser.Schedule();
}

}  // namespace

Report Explore(const Scenario& scenario, int deviations) {
  Report report;
  chooser = Chooser(deviations);
  do {
    RunOnce(scenario, &report);
  } while (report.failure.empty() && chooser.Advance());
  return report;
}

Report Sample(const Scenario& scenario, uint64_t first_seed, int runs) {
  Report report;
  while (report.runs < runs && report.failure.empty()) {
    std::mt19937_64 random(first_seed + report.runs);
    chooser = Chooser(kMaxSteps, &random);
    RunOnce(scenario, &report);
  }
  return report;
}

Report Replay(const Scenario& scenario, const std::string& schedule) {
  Report report;
  report.schedule = schedule;
  chooser = Chooser();
  if (!chooser.Parse(schedule)) {
    report.failure = "a schedule is numbers with a dot between each two";
    report.is_misfit = true;
    return report;
  }
  trace = &report.trace;
  RunOnce(scenario, &report);
  trace = nullptr;
  if (report.failure.empty() && !chooser.IsAtEnd()) report.failure = Chooser::kMisfit;
  report.is_misfit = report.failure == Chooser::kMisfit;
  return report;
}

void Start(std::function<void()> body) {
  Require(party_count < kMaxParties, "too many parties");
  int self = running, child = party_count++;
  running = -1;
  Party& party = parties[child];
  party.state = Party::kReady;
  party.body = std::move(body);
  party.context = xrt_context_make(stacks[child], kStackSize, PartyMain, xrt_float_controls_get());
  party.quiet = false;
  memcpy(party.thread_locals, kThreadLocals.begin, kThreadLocals.size);
  running = self;
  if (self >= 0) Order(self, child);
}

void AwaitQuiet() {
  parties[0].state = Party::kAwaitingQuiet;
  Schedule(false);
  for (int i = 1; i < party_count; i++) Order(i, 0);
}

void Join() {
  AwaitQuiet();
  for (int i = 1; i < party_count; i++) {
    Require(parties[i].state == Party::kEnded, "deadlock or lost wake-up: a party sleeps for ever");
  }
}

void Fail(std::string_view reason) {
  failure = reason;
  SwitchTo(-1);
  abort();
}

int Choose(int count) { return chooser.Choose(count, count); }

void Seed(uint64_t value) { seed = value; }

int64_t Stamp() { return ++stamp; }

int64_t TickStamp() { return tick_stamp; }

void Quietly(const std::function<void()>& body) {
  bool was_quiet = parties[running].quiet;
  parties[running].quiet = true;
  body();
  parties[running].quiet = was_quiet;
}

void Returned() { CheckFramesUnused(__builtin_frame_address(0)); }

void MaybePreempt() {
  if (!parties[running].quiet) Schedule(false);
}

void Block(const std::function<bool()>& is_over, int64_t deadline) {
  Party& self = parties[running];
  self.state = Party::kBlocked;
  self.is_over = &is_over;
  self.deadline = deadline;
  Schedule(false);
  self.state = Party::kReady;
}

bool HasPassed(int64_t deadline) { return deadline <= now; }

bool MayDeviate() { return chooser.MayDeviate() && !parties[running].quiet; }

int ChooseDeviation(int count) { return chooser.Choose(count, 1); }

bool IsInAssertion() { return assertions_open != 0; }

bool IsTracing() { return trace != nullptr; }

void RecordStep(Step step) { trace->push_back(std::move(step)); }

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
  return now;
}

extern "C" int xrt_verify_start_thread(void* (*body)(void*), void* data) {
  Start([=] { body(data); });
  return party_count - 1;
}

extern "C" void xrt_verify_join_thread(int party) {
  Block([=] { return parties[party].state == Party::kEnded; }, XRT_DEADLINE_NEVER);
  Order(party, running);
}

}  // namespace xrt_verify
