// Stalls a thread at a random instruction, as losing its processor would, but far more often.
//
// A signal also ends a sleep, and so would make good a wake-up that was lost. That is why the timer
// does not repeat: only a thread that is making calls sets it, to a few microseconds ahead.

#ifndef XRT_VERIFY_SOAK_STALLS_H_
#define XRT_VERIFY_SOAK_STALLS_H_

#include <cstdint>
#include <ctime>
#include <random>

namespace xrt_testing {

// Belongs to the thread that makes it.
class Stalls {
 public:
  explicit Stalls(uint64_t seed);
  Stalls(const Stalls&) = delete;
  ~Stalls();

  // Now and then, sets the timer.
  void MaybeSoon();

  // How many there have been in the process.
  static uint64_t Count();

 private:
  std::minstd_rand random_;
  timer_t timer_;
};

}  // namespace xrt_testing

#endif  // XRT_VERIFY_SOAK_STALLS_H_
