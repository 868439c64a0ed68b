// A flag that threads can wait for. Waiting blocks the whole thread, also inside a coroutine, which
// should Await a select of xrtChannelCaseEvent() instead, unless its scheduler is cooperative.
//
// Every call fails with XERR_ARGUMENT for a null or misaligned event, and with XERR_STATE for one
// that is zeroed or has been through xrtEventUnit().

#ifndef XRT_EVENT_EVENT_H_
#define XRT_EVENT_EVENT_H_

#include "xrt/wait/wait.h"

#define XRT_FEATURE_EVENT 1

#ifdef __cplusplus
extern "C" {
#endif

#define XRT_EVENT_STORAGE_SIZE 128

// Opaque storage. It must not be copied or moved while in use.
typedef struct xevent {
  uint64_t Storage[XRT_EVENT_STORAGE_SIZE / sizeof(uint64_t)];
} xevent;

// Makes an event in the caller's storage, without allocating. A manual-reset event stays set until
// xrtEventReset(); an auto-reset event is cleared by the one wait that it releases.
bool xrtEventInit(xevent* event, bool manual_reset, bool signaled);

// Undoes xrtEventInit(). Fails harmlessly with XERR_STATE while a waiter is registered, but cannot
// see a wait that has only just begun: join the waiters first.
bool xrtEventUnit(xevent* event);

// As xrtEventInit(), on the heap. Returns NULL with XERR_MEMORY.
xevent* xrtEventCreate(bool manual_reset, bool signaled);

// As xrtEventUnit(), for an event from xrtEventCreate(). NULL is fine.
bool xrtEventDestroy(xevent* event);

// Auto-reset: releases the oldest waiter, or stays set for the next one. Manual-reset: releases all
// present waiters, even if xrtEventReset() follows at once. A released wait sees everything that
// the setter did before.
bool xrtEventSet(xevent* event);

// Clears the event.
bool xrtEventReset(xevent* event);

// XWAIT_OK if the event is set, else XWAIT_TIMEOUT. Never blocks.
xwaitresult xrtEventTryWait(xevent* event);

// Blocks until the event is set (XWAIT_OK) or the time is up (XWAIT_TIMEOUT). Never allocates.
xwaitresult xrtEventWait(xevent* event);
xwaitresult xrtEventWaitFor(xevent* event, int64_t milliseconds);
xwaitresult xrtEventWaitUntil(xevent* event, xdeadline deadline);

#ifdef __cplusplus
}
#endif

#endif  // XRT_EVENT_EVENT_H_
