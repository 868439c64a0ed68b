#include "xrt/verify/soak/stalls.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace xrt_testing {
namespace {

constexpr int kCallsPerStall = 3;
constexpr long kLongestDelay = 20000, kLongestStall = 100000;  // Nanoseconds.

std::atomic<uint64_t> count;  // Relaxed, so that it orders nothing for ThreadSanitizer.

// It sleeps, so that a peer on the same processor runs, and backs off until it sleeps too.
void Stall(int /*signal*/) {
  int saved = errno;
  constexpr uint64_t kStride = 7919;  // A prime, to scatter the lengths.
  timespec length = {0,
                     long(count.fetch_add(1, std::memory_order_relaxed) * kStride % kLongestStall)};
  nanosleep(&length, nullptr);
  errno = saved;
}

void Check(int result, const char* call) {
  if (result != 0) throw std::system_error(errno, std::generic_category(), call);
}

}  // namespace

Stalls::Stalls(uint64_t seed) : random_(seed) {
  [[maybe_unused]] static auto installed = signal(SIGALRM, Stall);
  Check(prctl(PR_SET_TIMERSLACK, 1), "prctl");  // Or no stall would be under 50 microseconds.
  sigevent event = {};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGALRM;
  event._sigev_un._tid = gettid();
  Check(timer_create(CLOCK_MONOTONIC, &event, &timer_), "timer_create");
}

Stalls::~Stalls() { timer_delete(timer_); }

void Stalls::MaybeSoon() {
  if (random_() % kCallsPerStall != 0) return;
  itimerspec once = {{}, {0, long(1 + random_() % kLongestDelay)}};
  Check(timer_settime(timer_, 0, &once, nullptr), "timer_settime");
}

uint64_t Stalls::Count() { return count.load(std::memory_order_relaxed); }

}  // namespace xrt_testing
