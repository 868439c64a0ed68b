// One round of a soak with no deadlines: its parties, the threads under them, and the watchdog.

#ifndef XRT_VERIFY_SOAK_ROUND_H_
#define XRT_VERIFY_SOAK_ROUND_H_

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <random>

#include "xrt/testing/channel.h"
#include "xrt/testing/coroutine.h"
#include "xrt/verify/soak/stalls.h"

namespace xrt_testing {

class Round {
 public:
  // A thread, or a coroutine on one of two schedulers.
  class Party {
   public:
    size_t Below(size_t bound) { return random_() % bound; }
    bool awaits() const { return scheduler_ >= 0; }

    // Any party may ask, of one that awaits.
    xcosched* sched() const { return sched_; }
    xcoro* coroutine() const { return coroutine_; }

    // Says what it is about to call, for the watchdog, and may set up a stall. `channels` has a bit
    // for each of the round's channels that the call is on.
    void Begin(const char* call, uint32_t channels = 0);

   private:
    friend Round;
    std::function<void(Party&)> body_;
    std::minstd_rand random_;
    int scheduler_;  // Or -1.
    xcosched* sched_;
    xcoro* coroutine_;
    Stalls* stalls_;  // Its thread's.
    // Relaxed, so that they order nothing for ThreadSanitizer.
    std::atomic<const char*> call_ = "its start";  // Null once it has finished.
    std::atomic<uint32_t> channels_ = 0;
  };

  explicit Round(uint64_t seed) : seed_(seed), random_(seed) {}

  size_t Below(size_t bound) { return random_() % bound; }
  const Channel& AddChannel(int capacity) { return channels_.emplace_back(capacity); }
  const Channel& channel(size_t number) const { return channels_[number]; }
  Party& AddParty(std::function<void(Party&)> body);

  void Start();

  // Waits for the parties. A round takes milliseconds, so if one outlasts `patience` it has hung:
  // this then says who waits for what, and aborts.
  void Finish(std::chrono::seconds patience = std::chrono::seconds(20));

 private:
  void RunThread(const std::vector<Party*>& parties);
  void Report() const;

  uint64_t seed_;
  std::mt19937_64 random_;
  std::deque<Channel> channels_;
  std::deque<Party> parties_;

  std::mutex mutex_;
  std::condition_variable changed_;
  size_t starting_ = 0, running_ = 0;  // Threads.
  std::vector<Thread> threads_;
};

}  // namespace xrt_testing

#endif  // XRT_VERIFY_SOAK_ROUND_H_
