// Locks and counters that threads and tasks share. xrt/sync/sync.h has the rules.
//
// None of them allocates, or can be copied or moved. A call that waits blocks a thread and suspends
// a task, and a lock may be held across a suspension. A call that returns nothing ignores
// cancellation. One that returns a Status gives up as its Until says, and when its task is
// cancelled, and has then taken nothing. Unlocking what is not locked, or taking a count out of its
// range, ends the program.

#ifndef XRT_CXX_SYNC_H_
#define XRT_CXX_SYNC_H_

#include <cstddef>
#include <mutex>
#include <shared_mutex>
#include <type_traits>
#include <utility>

#include "xrt/cxx/case.h"
#include "xrt/cxx/deadline.h"
#include "xrt/cxx/status.h"
#include "xrt/cxx/token.h"
#include "xrt/sync/case.h"
#include "xrt/sync/sync.h"

namespace xrt {
namespace detail {

// A C object that starts as zeroes and stays where it is.
template <typename Native>
class Pinned {
 public:
  constexpr Pinned() noexcept = default;
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;

  // Lends the C object.
  Native* native_handle() noexcept { return &native_; }

 private:
  Native native_ = {};
};

}  // namespace detail

// A mutex for std::scoped_lock, std::lock_guard and std::unique_lock. It is not recursive.
class Mutex : public detail::Pinned<xmutex> {
 public:
  // Waits until it has the mutex.
  void lock() noexcept { xrtMutexLock(native_handle()); }
  [[nodiscard]] Status lock(Until until) noexcept {
    return Status(
        xrtMutexLockUntil(native_handle(), until.native_deadline(), until.native_token()));
  }

  // The standard library's spellings. The timed ones also give up if the task is cancelled.
  [[nodiscard]] bool try_lock() noexcept { return try_lock_until(Deadline::from_native(0)); }
  [[nodiscard]] bool try_lock_for(Deadline timeout) noexcept { return try_lock_until(timeout); }
  [[nodiscard]] bool try_lock_until(Deadline time) noexcept { return lock(time) == Status::ok; }

  // Never waits.
  void unlock() noexcept { detail::require(xrtMutexUnlock(native_handle())); }
};

// A lock for one writer, as Mutex is, or for many readers, with std::shared_lock. A waiting writer
// holds back new readers.
class RWLock : public detail::Pinned<xrwlock> {
 public:
  // As Mutex's.
  void lock() noexcept { xrtRwLockWrite(native_handle()); }
  [[nodiscard]] Status lock(Until until) noexcept {
    return Status(
        xrtRwLockWriteUntil(native_handle(), until.native_deadline(), until.native_token()));
  }
  [[nodiscard]] bool try_lock() noexcept { return try_lock_until(Deadline::from_native(0)); }
  [[nodiscard]] bool try_lock_for(Deadline timeout) noexcept { return try_lock_until(timeout); }
  [[nodiscard]] bool try_lock_until(Deadline time) noexcept { return lock(time) == Status::ok; }
  void unlock() noexcept { detail::require(xrtRwLockUnlockWrite(native_handle())); }

  // The same for a reader's share.
  void lock_shared() noexcept { xrtRwLockRead(native_handle()); }
  [[nodiscard]] Status lock_shared(Until until) noexcept {
    return Status(
        xrtRwLockReadUntil(native_handle(), until.native_deadline(), until.native_token()));
  }
  [[nodiscard]] bool try_lock_shared() noexcept {
    return try_lock_shared_until(Deadline::from_native(0));
  }
  [[nodiscard]] bool try_lock_shared_for(Deadline timeout) noexcept {
    return try_lock_shared_until(timeout);
  }
  [[nodiscard]] bool try_lock_shared_until(Deadline time) noexcept {
    return lock_shared(time) == Status::ok;
  }
  void unlock_shared() noexcept { detail::require(xrtRwLockUnlockRead(native_handle())); }
};

// A condition variable.
class Condition : public detail::Pinned<xcond> {
 public:
  // Unlocks the mutex and waits to be notified (ok), in one step. It returns with the mutex held,
  // whatever the status. It is an error if `lock` does not hold one.
  Status wait(std::unique_lock<Mutex>& lock, Until until = {}) noexcept {
    if (!lock.owns_lock()) return detail::own_error(XERR_STATE);
    return Status(xrtCondWait(native_handle(), lock.mutex()->native_handle(),
                              until.native_deadline(), until.native_token()));
  }

  // Waits until `ready()`, which it calls with the mutex held. Only ok means that this holds, so
  // test the status even with no Until: a task may be cancelled.
  template <typename Predicate, std::enable_if_t<std::is_invocable_v<Predicate&>, int> = 0>
  [[nodiscard]] Status wait(std::unique_lock<Mutex>& lock, Predicate ready, Until until = {}) {
    for (Status status; !ready(); status = wait(lock, until)) {
      if (!status) return status;
    }
    return Status::ok;
  }

  // End the oldest wait, or all of them. They never wait, and the mutex need not be held.
  void notify_one() noexcept { xrtCondSignal(native_handle()); }
  void notify_all() noexcept { xrtCondBroadcast(native_handle()); }
};

// A counting semaphore. Waiters are served in order.
class Semaphore : public detail::Pinned<xsemaphore> {
 public:
  explicit Semaphore(std::size_t permits = 0) noexcept { release(permits); }

  // Waits until it has taken one permit, or `count` at once.
  [[nodiscard]] Status acquire(Until until = {}) noexcept { return acquire(1, until); }
  [[nodiscard]] Status acquire(std::size_t count, Until until = {}) noexcept {
    return Status(
        xrtSemaphoreAcquire(native_handle(), count, until.native_deadline(), until.native_token()));
  }

  // Neither waits. The first says whether it has taken the permits.
  [[nodiscard]] bool try_acquire(std::size_t count = 1) noexcept {
    return acquire(count, Deadline::from_native(0)) == Status::ok;
  }
  void release(std::size_t count = 1) noexcept {
    detail::require(xrtSemaphoreRelease(native_handle(), count));
  }
};

// A case of a select that takes `count` permits, and calls `handler()`.
template <typename Handler>
[[nodiscard]] auto on_acquire(Semaphore& semaphore, std::size_t count, Handler handler) {
  return xrt::on_native(xrtSemaphoreCaseAcquire(semaphore.native_handle(), count),
                        std::move(handler));
}

// A count of unfinished work. For tasks, a Group does more.
class WaitGroup : public detail::Pinned<xwaitgroup> {
 public:
  explicit WaitGroup(std::size_t count = 0) noexcept { add(count); }

  // Add to the count, and take one off. They never wait.
  void add(std::size_t count = 1) noexcept {
    detail::require(xrtWaitGroupAdd(native_handle(), count));
  }
  void done() noexcept { detail::require(xrtWaitGroupDone(native_handle())); }

  // Waits until the count is zero.
  void wait() noexcept { xrtWaitGroupWait(native_handle()); }
  [[nodiscard]] Status wait(Until until) noexcept {
    return Status(
        xrtWaitGroupWaitUntil(native_handle(), until.native_deadline(), until.native_token()));
  }
};

// Waits for the deadline (ok), unless the token or the task is cancelled first (cancelled).
inline Status sleep(Until until) noexcept {
  // Waiting for a permit that never comes works on a thread as in a task, and hears both tokens.
  xsemaphore empty = {};
  const Status status(
      xrtSemaphoreAcquire(&empty, 1, until.native_deadline(), until.native_token()));
  return status == Status::timeout ? Status::ok : status;
}

}  // namespace xrt

#endif  // XRT_CXX_SYNC_H_
