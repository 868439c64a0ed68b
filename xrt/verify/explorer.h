// Runs a scenario on the library's real code, through many schedules.
//
// The library is compiled with ThreadSanitizer's instrumentation but linked to the hooks in
// memory.cc, so each of its atomic operations is a point where the explorer may switch parties, and
// each of its accesses is checked. shim.c stands in for its futex, clock, back-off and stack
// mapping. The parties are fibers of one thread: a run depends on nothing but its choices.

#ifndef XRT_VERIFY_EXPLORER_H_
#define XRT_VERIFY_EXPLORER_H_

#include <cstdint>
#include <functional>
#include <string>

namespace xrt_verify {

constexpr int kMaxParties = 6;

// The clock stands before this until it ticks, which it does once, at a point of the explorer's
// choice.
constexpr int64_t kDeadline = 1000;

// The body of party 0, which starts the others.
using Scenario = std::function<void()>;

struct Report {
  int64_t runs = 0;
  std::string failure;   // Empty if every run was good.
  std::string schedule;  // Of the run that failed.
};

// Every schedule with at most `preemptions`. A spurious wake-up counts as one, and so does a tick
// while some party could run.
Report Explore(const Scenario& scenario, int preemptions);

// Random schedules, each from its own seed.
Report Sample(const Scenario& scenario, uint64_t first_seed, int runs);

Report Replay(const Scenario& scenario, const std::string& schedule);

// The rest is for use inside a scenario.

void Start(std::function<void()> body);

// Returns once no other party can run: each has ended, or sleeps without a deadline.
void AwaitQuiet();

// The same, but a party that has not ended is a deadlock.
void Join();

// Ends the run, unless `condition` holds.
void Require(bool condition, const char* otherwise);
[[noreturn]] void Fail(const std::string& reason);

// A number below `count`. Every one is explored.
int Choose(int count);

// Seeds the random numbers of the parties that start from now on.
void Seed(uint64_t value);

// Counts events, so that they can be put in order.
int64_t Stamp();

// The stamp of the clock's tick, or 0.
int64_t TickStamp();

// Runs `body` without preempting it: for setting up what no other party can see yet.
void Quietly(const std::function<void()>& body);

// Fails if a block from the allocator has not been freed.
void RequireNoLeak();

// Declares that the caller's deeper frames are gone, so that every use of them must be over.
void Returned();

}  // namespace xrt_verify

#endif  // XRT_VERIFY_EXPLORER_H_
