// Locks and counters that threads and coroutines share.
//
// Each type is opaque storage. All zeroes is ready for use, there is nothing to undo, and no call
// allocates. It must not be copied or moved while in use. It may be freed on arrival, as
// xrt/wait/wait.h says: whoever gets a lock, say, need not wait for its unlocker's call to return.
//
// A call that waits blocks a thread and suspends a coroutine, and a lock may be held across a
// suspension. Inside a token's callback, a call blocks the thread, coroutine or not.
//
// A scheduler's thread must not block on anything that its own coroutines use, even briefly: it may
// be passed to one of them, which then cannot run. That goes for a callback, a post, and all code
// between two steps of the scheduler. There, make a try, or spawn a coroutine for the work.
// Likewise, a coroutine whose turn has come holds up the waiters behind it until it runs.
//
// There are two kinds of wait:
//
//  * One that returns bool ignores cancellation, and fails only for a bad argument. So clean-up
//    code can rely on it.
//  * One that returns xwaitresult may give up, and has then taken nothing: with XWAIT_CANCELLED for
//    `token`, which may be NULL, or for the coroutine's own unless that is shielded; or with
//    XWAIT_TIMEOUT. If it can succeed at once, it does. A deadline that has passed makes it a try,
//    which never suspends. Those behind a waiter that gives up go on as if it had not been there.
//
// A call counts as a waiter once it has registered, which may follow a short spin; or a pause of up
// to a millisecond, on a thread whose last release was of the same object and found waiters.
//
// Unlocks, signals, releases and counting never suspend. Every call fails with XERR_ARGUMENT for a
// null or misaligned object.

#ifndef XRT_SYNC_SYNC_H_
#define XRT_SYNC_SYNC_H_

#include "xrt/cancel/cancel.h"

#define XRT_FEATURE_SYNC 1

#ifdef __cplusplus
extern "C" {
#endif

// ---- A mutex. It is not recursive, and has no owner: anybody may unlock it.

#define XRT_MUTEX_STORAGE_SIZE 48

typedef struct xmutex {
  uint64_t Storage[XRT_MUTEX_STORAGE_SIZE / sizeof(uint64_t)];
} xmutex;

// Waits until it has the mutex. A newcomer may take it ahead of a waiter, but no waiter starves;
// except that a coroutine that never suspends keeps the others of its scheduler from running.
bool xrtMutexLock(xmutex* mutex);
XRT_NODISCARD xwaitresult xrtMutexLockUntil(xmutex* mutex, xdeadline deadline, xcancel* token);

// The next holder sees all that was done before. XERR_STATE if it is not locked.
bool xrtMutexUnlock(xmutex* mutex);

// ---- A lock for many readers or one writer. Waiters are served in order, so a waiting writer
// holds back new readers, and a reader that locks a second time may wait for ever.

#define XRT_RWLOCK_STORAGE_SIZE 64

typedef struct xrwlock {
  uint64_t Storage[XRT_RWLOCK_STORAGE_SIZE / sizeof(uint64_t)];
} xrwlock;

// Waits until it has a share of the lock.
bool xrtRwLockRead(xrwlock* lock);
XRT_NODISCARD xwaitresult xrtRwLockReadUntil(xrwlock* lock, xdeadline deadline, xcancel* token);

// Waits until it has the lock to itself.
bool xrtRwLockWrite(xrwlock* lock);
XRT_NODISCARD xwaitresult xrtRwLockWriteUntil(xrwlock* lock, xdeadline deadline, xcancel* token);

// XERR_STATE if it is not locked in that way.
bool xrtRwLockUnlockRead(xrwlock* lock);
bool xrtRwLockUnlockWrite(xrwlock* lock);

// ---- A condition variable.

#define XRT_COND_STORAGE_SIZE 48

typedef struct xcond {
  uint64_t Storage[XRT_COND_STORAGE_SIZE / sizeof(uint64_t)];
} xcond;

// Unlocks `mutex` and waits for a signal (XWAIT_OK), in one step. It returns with the mutex held
// whatever the result, so it may return long after its deadline. A signal is never spent on a wait
// that gives up. Others may have had the mutex since the signal: test the condition again.
// XERR_STATE if `mutex` is not locked.
XRT_NODISCARD xwaitresult xrtCondWait(xcond* cond, xmutex* mutex, xdeadline deadline,
                                      xcancel* token);

// End the oldest wait, or all of them; with none they do nothing. The mutex need not be held.
bool xrtCondSignal(xcond* cond);
bool xrtCondBroadcast(xcond* cond);

// ---- A counting semaphore. It starts with no permits. xrt/sync/case.h has its case for a select.

#define XRT_SEMAPHORE_STORAGE_SIZE 64

typedef struct xsemaphore {
  uint64_t Storage[XRT_SEMAPHORE_STORAGE_SIZE / sizeof(uint64_t)];
} xsemaphore;

// Waits until it has taken `count` permits, all at once. Waiters are served in order, so one that
// needs many holds back later calls, tries too. A count of 0 succeeds at once.
XRT_NODISCARD xwaitresult xrtSemaphoreAcquire(xsemaphore* semaphore, size_t count,
                                              xdeadline deadline, xcancel* token);

// Adds `count` permits. Whoever takes one sees all that was done before. XERR_RANGE if there would
// be more than SIZE_MAX.
bool xrtSemaphoreRelease(xsemaphore* semaphore, size_t count);

// ---- A count of unfinished work, to wait for. It may be used again once it has reached zero.

#define XRT_WAITGROUP_STORAGE_SIZE 48

typedef struct xwaitgroup {
  uint64_t Storage[XRT_WAITGROUP_STORAGE_SIZE / sizeof(uint64_t)];
} xwaitgroup;

// Adds to the count. XERR_RANGE if that would pass SIZE_MAX.
bool xrtWaitGroupAdd(xwaitgroup* group, size_t count);

// Takes one off. At zero that ends all present waits, even if an Add follows at once. XERR_STATE if
// the count is zero already.
bool xrtWaitGroupDone(xwaitgroup* group);

// Waits until the count is zero, and then sees all that was done before each Done.
bool xrtWaitGroupWait(xwaitgroup* group);
XRT_NODISCARD xwaitresult xrtWaitGroupWaitUntil(xwaitgroup* group, xdeadline deadline,
                                                xcancel* token);

#ifdef __cplusplus
}
#endif

#endif  // XRT_SYNC_SYNC_H_
