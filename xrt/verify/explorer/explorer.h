// Runs a scenario on the library's real code, through many executions that C11 allows.
//
// The library is compiled with ThreadSanitizer's instrumentation but linked to hooks.cc. So each of
// its atomic operations is a point where the explorer may switch parties (explorer.cc) and chooses
// what is read (atomics.h), and each of its accesses is checked (memory.h). The shims and kernel.cc
// stand in for the system. The parties are fibers of one thread: a run depends on nothing but its
// choices, whose list is its *schedule*.

#ifndef XRT_VERIFY_EXPLORER_EXPLORER_H_
#define XRT_VERIFY_EXPLORER_EXPLORER_H_

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace xrt_verify {

constexpr int kMaxParties = 6;

// The clock stands before this until it ticks, at a point of the explorer's choice. It ticks again
// only for a party that sleeps until later, as the library's own threads do.
constexpr int64_t kDeadline = 1000;

// The body of party 0, which starts the others.
using Scenario = std::function<void()>;

struct Step {
  int party;
  std::string text;
  const void* caller = nullptr;  // A return address in the library, or null.
};

struct Report {
  int64_t runs = 0;
  std::string failure;      // Empty if every run was good.
  std::string schedule;     // Of the run that failed.
  std::vector<Step> trace;  // Of a replay.
  bool is_misfit = false;   // The failure is that of the schedule given to a replay.
};

// Every schedule with at most so many *deviations* from the plainest run. One is a preemption, a
// stale place for an atomic operation, a spurious wake-up, or a tick while some party could run.
Report Explore(const Scenario& scenario, int deviations);

// Random schedules, each from its own seed.
Report Sample(const Scenario& scenario, uint64_t first_seed, int runs);

// Fails, too, unless `schedule` is that of a whole run of this scenario.
Report Replay(const Scenario& scenario, const std::string& schedule);

// From now on no operation takes a stale place, so every run is sequentially consistent.
void ForbidStalePlaces();

// The rest is for use inside a scenario.

void Start(std::function<void()> body);

// Returns once no other party can run: each has ended, or sleeps without a deadline. All that they
// have done then happens before what the caller does.
void AwaitQuiet();

// The same, but a party that has not ended is a deadlock.
void Join();

// Ends the run.
[[noreturn]] void Fail(std::string_view reason);

inline void Require(bool condition, const char* otherwise) {
  if (!condition) Fail(otherwise);
}

// A number below `count`. Every one is explored.
int Choose(int count);

// Seeds the random numbers of the parties that start from now on.
void Seed(uint64_t value);

// Counts events, so that they can be put in order. It orders no memory.
int64_t Stamp();

// Whether the seq_cst operations so far may have their total order in the order in which they ran.
// C11 knows no time, and does not ask for that. A check that compares two parties' stamps does.
bool AgreesWithTime();

// The stamp of the first time that the party has slept since it last asked, or 0. Waiting for a
// lock does not count.
int64_t TakeFirstSleep();

// The stamp of the clock's first tick, or 0.
int64_t TickStamp();

// Runs `body` with no deviation in its atomic operations: for what is only setting up.
void Quietly(const std::function<void()>& body);

// Fails if a block from the allocator has not been freed.
void RequireNoLeak();

// Declares that the caller's deeper frames are gone, so that every use of them must be over.
void Returned();

// Sleeps until the descriptor from xrtCoSchedFd() is readable.
void AwaitReadable();

// For the rest of the run, a contender for a lock sleeps until it is woken, whatever happens.
void RemoveTheLocksTimeLimit();

// Stands for a user's plain variable: it is a data race unless the write happens before the read.
struct Note {
  void Write();
  void Read() const;
};

}  // namespace xrt_verify

#endif  // XRT_VERIFY_EXPLORER_EXPLORER_H_
