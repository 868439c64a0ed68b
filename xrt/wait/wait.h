// What every layer shares: wait results, time, the last error and the allocator.
//
// Rules for every wait in the library:
//
//  * A `...For` call takes milliseconds from now and a `...Until` call takes a deadline. -1 means
//    never in both, and so does a timeout too large to add. Any other negative timeout is
//    XERR_ARGUMENT, even if the operation is ready.
//  * A wait checks, in this order: can the operation commit, is the object closed, is the caller
//    cancelled, has the deadline passed. So a zero timeout is a try, and a loop over a channel that
//    is always ready has to test its token itself, or select on it: see xrt/cancel/case.h.
//  * A wait never times out early. Signals and the wall clock have no effect on it.
//  * Whoever has seen the effect of another party's last call on an object (its value, its taking
//    of ours, its close, set, cancel, wake or post) may free the object at once, even if that call
//    has not returned yet.
//
// No call is async-signal-safe: see xrtCancelOnSignal(). The child of a fork may use the objects
// that no other thread was using.

#ifndef XRT_WAIT_WAIT_H_
#define XRT_WAIT_WAIT_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define XRT_FEATURE_WAIT 1

// Marks a function whose result says whether it did anything, so that ignoring it draws a warning.
#if defined(__cplusplus) && __cplusplus >= 201703L
#define XRT_NODISCARD [[nodiscard]]
#elif defined(__GNUC__)
#define XRT_NODISCARD __attribute__((warn_unused_result))
#else
#define XRT_NODISCARD
#endif

#ifdef __cplusplus
extern "C" {
#endif

// How a wait ended. Only XWAIT_OK means that the operation took place.
typedef enum {
  XWAIT_ERROR = -1,  // See xrtGetError().
  XWAIT_OK,
  XWAIT_TIMEOUT,
  XWAIT_CANCELLED,
  XWAIT_CLOSED
} xwaitresult;

// Nanoseconds on the monotonic clock.
typedef int64_t xdeadline;

// The timeout that never expires.
#define XRT_WAIT_FOREVER INT64_C(-1)
// The deadline that never passes.
#define XRT_DEADLINE_NEVER INT64_MAX

// The present time.
xdeadline xrtMonotonicNow(void);

// The time `milliseconds` from now. -1 and anything too large to add give XRT_DEADLINE_NEVER; other
// negative values give 0, which has always passed.
xdeadline xrtDeadlineAfter(int64_t milliseconds);

// Why a call failed.
typedef enum {
  XERR_NONE,
  XERR_ARGUMENT,  // The arguments make no sense.
  XERR_RANGE,     // A size or count is past a stated limit.
  XERR_STATE,     // The object, or the calling thread, is in no state for this call.
  XERR_MEMORY,    // Memory ran out; nothing has changed.
  XERR_AGAIN,     // The same call may succeed later.
  XERR_CLOSED,    // The scheduler, the pool, the topic or the socket has been closed.
  XERR_IO         // A system call failed; see xrtErrorCode().
} xerrkind;

// A failure. Full, empty, timed out, cancelled and closed are results, not failures.
typedef struct xerror xerror;

// The last failure of the running thread or coroutine, or NULL. Success does not clear it. The
// library owns it, and overwrites it at the caller's next failure.
const xerror* xrtGetError(void);

// The kind of `error`; XERR_NONE for NULL.
xerrkind xrtErrorKind(const xerror* error);

// The cause of `error` in English; "" for NULL. Valid as long as `error` is.
const char* xrtErrorMessage(const xerror* error);

// The errno value behind `error`; 0 for NULL and where no system call failed.
int xrtErrorCode(const xerror* error);

// Forgets the last failure of the running thread or coroutine.
void xrtClearError(void);

// A source of heap memory, callable from any thread. Blocks are aligned as malloc's are, and NULL
// reports failure. Realloc and Free are never given NULL.
typedef struct {
  void* Context;
  void* (*Alloc)(void* context, size_t size);
  void* (*Realloc)(void* context, void* block, size_t size);
  void (*Free)(void* context, void* block);
} xallocator;

// Makes a copy of `allocator` the source of all the library's heap memory, in place of malloc.
// Coroutine stacks are mapped, not allocated. Fails with XERR_ARGUMENT if it or one of its
// functions is NULL, and with XERR_STATE once the library has allocated.
bool xrtSetAllocator(const xallocator* allocator);

#ifdef __cplusplus
}
#endif

#endif  // XRT_WAIT_WAIT_H_
