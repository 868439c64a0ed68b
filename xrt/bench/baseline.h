// For timing xrt beside a plain queue, on a quiet, a crowded and a one-core machine.

#ifndef XRT_BENCH_BASELINE_H_
#define XRT_BENCH_BASELINE_H_

#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "xrt/bench/bench.h"
#include "xrt/channel/channel.h"

namespace xrt_bench {

// The baseline. Its capacity 0 is a slot that the sender waits to see emptied.
class MutexQueue {
 public:
  explicit MutexQueue(size_t capacity) : capacity_(capacity) {}

  void Send(int64_t item) {
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [&] { return items_.size() < std::max<size_t>(capacity_, 1); });
    items_.push_back(item);
    uint64_t number = ++sent_;
    lock.unlock();
    has_item_.notify_one();
    if (capacity_) return;
    lock.lock();
    taken_.wait(lock, [&] { return sent_ - items_.size() >= number; });
  }

  int64_t Recv() {
    std::unique_lock lock(mutex_);
    has_item_.wait(lock, [&] { return !items_.empty(); });
    int64_t item = items_.front();
    items_.pop_front();
    lock.unlock();
    has_room_.notify_one();
    taken_.notify_all();
    return item;
  }

 private:
  size_t capacity_;
  uint64_t sent_ = 0;
  std::deque<int64_t> items_;
  std::mutex mutex_;
  std::condition_variable has_room_, has_item_, taken_;
};

class Channel {
 public:
  explicit Channel(size_t capacity) { xrtChannelInit(&channel_, capacity); }
  ~Channel() { xrtChannelUnit(&channel_); }
  xchannel* get() { return &channel_; }
  void Send(int64_t item) { xrtChannelSend(&channel_, reinterpret_cast<void*>(item)); }
  int64_t Recv() {
    void* item = nullptr;
    xrtChannelRecv(&channel_, &item);
    return reinterpret_cast<int64_t>(item);
  }

 private:
  xchannel channel_;
};

enum Setting { kQuiet, kCrowded, kOneCore };

// While it lives, each core has a busy process, or new threads share one core.
class Machine {
 public:
  explicit Machine(int64_t setting) {
    sched_getaffinity(0, sizeof cores_, &cores_);
    for (int core = 0; core < CPU_SETSIZE && setting != kQuiet; core++) {
      if (!CPU_ISSET(core, &cores_)) continue;
      if (setting == kOneCore) {
        Pin(core);
        return;
      }
      busy_.push_back(fork());
      if (busy_.back() != 0) continue;
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      for (Pin(core);;) benchmark::ClobberMemory();
    }
  }
  ~Machine() {
    for (pid_t process : busy_) {
      if (process > 0 && kill(process, SIGKILL) == 0) waitpid(process, nullptr, 0);
    }
    sched_setaffinity(0, sizeof cores_, &cores_);
  }

 private:
  static void Pin(int core) {
    cpu_set_t one = {};
    CPU_SET(core, &one);
    sched_setaffinity(0, sizeof one, &one);
  }

  cpu_set_t cores_;
  std::vector<pid_t> busy_;
};

// A quarter of a second of messages `gap` microseconds apart. Returns the CPU time.
template <typename Queue>
double Trickle(int64_t gap, bool computes, std::vector<double>* latencies) {
  Queue queue(1024);
  int64_t count = 250000 / gap;
  double before = CpuNanoseconds();
  Together({[&] {
              for (int64_t i = 0; i < count; i++) {
                for (xdeadline end = xrtMonotonicNow() + gap * 1000; xrtMonotonicNow() < end;) {
                  if (!computes) usleep(gap);
                }
                queue.Send(xrtMonotonicNow());
              }
            },
            [&] {
              for (int64_t i = 0; i < count; i++) {
                xdeadline sent = queue.Recv();
                latencies->push_back(static_cast<double>(xrtMonotonicNow() - sent));
              }
            }});
  return CpuNanoseconds() - before;
}

template <typename Queue>
void Latency(benchmark::State& state) {
  Machine machine(state.range(0));
  std::vector<double> ours, theirs;
  Compare(
      state, "xrt_cpu_ns", [&] { return Trickle<Queue>(state.range(1), state.range(2), &ours); },
      "mutex_cpu_ns", [&] { return Trickle<MutexQueue>(state.range(1), state.range(2), &theirs); });
  for (double percent : {50.0, 99.0, 99.9}) {
    state.counters[absl::StrCat("xrt_p", percent)] = Percentile(ours, percent);
    state.counters[absl::StrCat("mutex_p", percent)] = Percentile(theirs, percent);
  }
}

inline constexpr auto kLatencyRows = [](auto* rows) {
  rows->ArgNames({"setting", "gap_us", "computes"})->Iterations(1);
  rows->Args({kQuiet, 1000, 0})->Args({kCrowded, 1000, 0});
  rows->Args({kQuiet, 50, 1})->Args({kOneCore, 50, 1});
};

}  // namespace xrt_bench

#endif  // XRT_BENCH_BASELINE_H_
