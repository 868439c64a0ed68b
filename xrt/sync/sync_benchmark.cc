// The locks beside those of pthreads and Abseil. A ratio is xrt's time over the better of theirs.

#include <pthread.h>
#include <semaphore.h>

#include "absl/synchronization/mutex.h"
#include "xrt/bench/bench.h"
#include "xrt/sync/sync.h"

namespace xrt_bench {
namespace {

struct XrtMutex {
  void Lock() { xrtMutexLock(&mutex); }
  void Unlock() { xrtMutexUnlock(&mutex); }
  xmutex mutex = {};
};

struct PthreadMutex {
  void Lock() { pthread_mutex_lock(&mutex); }
  void Unlock() { pthread_mutex_unlock(&mutex); }
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
};

struct AbslMutex {
  void Lock() ABSL_NO_THREAD_SAFETY_ANALYSIS { mutex.lock(); }
  void Unlock() ABSL_NO_THREAD_SAFETY_ANALYSIS { mutex.unlock(); }
  // It is never destroyed: that call differs with NDEBUG, which a prebuilt Abseil has fixed.
  AbslMutex() : mutex() {}
  ~AbslMutex() {}
  union {
    absl::Mutex mutex;
  };
};

// About a nanosecond for each step.
void Compute(int64_t steps) {
  for (uint64_t value = 1; steps > 0; steps--) benchmark::DoNotOptimize(value = value * 31 + 7);
}

// Nanoseconds for each of `rounds`, which the threads share.
double PerRound(int64_t threads, int64_t rounds, const std::function<void(int64_t)>& run) {
  std::vector<std::function<void()>> bodies(threads, [&] { run(rounds / threads); });
  return Nanoseconds([&] { Together(bodies); }) / static_cast<double>(rounds);
}

template <typename Mutex>
double MeasureMutex(int64_t threads, int64_t inside, int64_t outside) {
  struct alignas(64) {
    Mutex mutex;
    int64_t counter = 0;
  } shared;
  return PerRound(threads, 100000000 / (20 + inside + outside), [&](int64_t rounds) {
    while (rounds--) {
      shared.mutex.Lock();
      shared.counter++;
      Compute(inside);
      shared.mutex.Unlock();
      Compute(outside);
    }
  });
}

void Mutex(benchmark::State& state) {
  int64_t threads = state.range(0), inside = state.range(1), outside = state.range(2);
  Compare(
      state, "xrt_ns", [&] { return MeasureMutex<XrtMutex>(threads, inside, outside); }, "best_ns",
      [&] {
        return std::min(MeasureMutex<PthreadMutex>(threads, inside, outside),
                        MeasureMutex<AbslMutex>(threads, inside, outside));
      });
}
BENCHMARK(Mutex)
    ->ArgNames({"threads", "inside", "outside"})
    ->Args({1, 0, 0})
    ->ArgsProduct({{2, 4, 16, 64}, {0, 100, 5000}, {0, 100, 5000}})
    ->Iterations(1);

// One call in `period` writes.
template <typename Read, typename Write>
double MeasureRwLock(int64_t threads, int64_t period, Read read, Write write) {
  return PerRound(threads, 1000000, [&](int64_t rounds) {
    while (rounds--) rounds % period == 0 ? write() : read();
  });
}

void RwLock(benchmark::State& state) {
  constexpr int kInside = 20;
  int64_t threads = state.range(0), period = state.range(1);
  xrwlock ours = {};
  pthread_rwlock_t theirs = PTHREAD_RWLOCK_INITIALIZER;
  auto section = [](auto* object, auto lock, auto unlock) {
    return [=] {
      lock(object);
      Compute(kInside);
      unlock(object);
    };
  };
  Compare(
      state, "xrt_ns",
      [&] {
        return MeasureRwLock(threads, period, section(&ours, xrtRwLockRead, xrtRwLockUnlockRead),
                             section(&ours, xrtRwLockWrite, xrtRwLockUnlockWrite));
      },
      "pthread_ns",
      [&] {
        return MeasureRwLock(threads, period,
                             section(&theirs, pthread_rwlock_rdlock, pthread_rwlock_unlock),
                             section(&theirs, pthread_rwlock_wrlock, pthread_rwlock_unlock));
      });
}
BENCHMARK(RwLock)
    ->ArgNames({"threads", "period"})
    ->ArgsProduct({{1, 2, 16}, {2, 100}})
    ->Iterations(1);

void Semaphore(benchmark::State& state) {
  constexpr int kRounds = 1000000, kInside = 20;
  int64_t threads = state.range(0), permits = state.range(1);
  xsemaphore ours = {};
  sem_t theirs;
  xrtSemaphoreRelease(&ours, permits);
  sem_init(&theirs, 0, permits);
  auto run_ours = [&](int64_t rounds) {
    while (rounds-- && xrtSemaphoreAcquire(&ours, 1, XRT_DEADLINE_NEVER, nullptr) == XWAIT_OK) {
      Compute(kInside);
      xrtSemaphoreRelease(&ours, 1);
    }
  };
  auto run_theirs = [&](int64_t rounds) {
    while (rounds-- && sem_wait(&theirs) == 0) {
      Compute(kInside);
      sem_post(&theirs);
    }
  };
  Compare(
      state, "xrt_ns", [&] { return PerRound(threads, kRounds, run_ours); }, "sem_t_ns",
      [&] { return PerRound(threads, kRounds, run_theirs); });
  sem_destroy(&theirs);
}
BENCHMARK(Semaphore)
    ->ArgNames({"threads", "permits"})
    ->ArgsProduct({{1, 2, 16}, {1, 4}})
    ->Iterations(1);

}  // namespace
}  // namespace xrt_bench
