// Cancellation tokens. A token is cancelled once and for good, and takes all its descendants with
// it, at one instant: whoever has seen one of them cancelled, by any call, sees them all cancelled.
// Any number of waits may share one. Every call may be made from any thread.

#ifndef XRT_CANCEL_CANCEL_H_
#define XRT_CANCEL_CANCEL_H_

#include "xrt/wait/wait.h"

#define XRT_FEATURE_CANCEL 1

#ifdef __cplusplus
extern "C" {
#endif

// A reference-counted token. Where a wait takes one, NULL is a token that is never cancelled.
typedef struct xcancel xcancel;

// A callback's registration on a token.
typedef struct xcancelwatch xcancelwatch;

// What a watch calls.
typedef void (*xcancelproc)(void* data);

// A new token, with one reference for the caller. Returns NULL with XERR_MEMORY.
xcancel* xrtCancelCreate(void);

// As xrtCancelCreate(), but cancelled when `parent` is, which may be already. It keeps `parent`
// alive, and leaves nothing in it when released. `parent` may be NULL.
xcancel* xrtCancelChild(xcancel* parent);

// Adds a reference and returns `token`. NULL gives NULL.
xcancel* xrtCancelRef(xcancel* token);

// Drops a reference, without cancelling anything; the last one frees the token. NULL is fine.
void xrtCancelDestroy(xcancel* token);

// Cancels `token` and its descendants, ends their waits, and then runs their callbacks. Returns
// true for the first request on this very token, even if an ancestor had cancelled it. NULL is
// XERR_ARGUMENT.
bool xrtCancelRequest(xcancel* token);

// Whether `token` or an ancestor has been cancelled; false for NULL. A caller who sees true also
// sees what the requester did before. One load at any depth, except while a request on an ancestor
// is under way: then it looks at the tokens in between.
bool xrtCancelRequested(const xcancel* token);

// Has `proc(data)` called at most once, with no lock held: by the thread that cancels `token`, or
// before this returns if it is cancelled already. The watch keeps the token alive until
// xrtCancelUnwatch(). Returns NULL with XERR_ARGUMENT (no token or no callback) or XERR_MEMORY.
//
// A callback may run inside the coroutine that cancels. Only an Await call suspends that: the calls
// of xrt/sync/sync.h block the thread, as if there were no coroutine.
xcancelwatch* xrtCancelWatch(xcancel* token, xcancelproc proc, void* data);

// Whether the callback has started; false for NULL.
bool xrtCancelTriggered(const xcancelwatch* watch);

// Frees the watch; the callback does not start afterwards. Blocks while it is running on another
// thread, and may be called from the callback itself. NULL is fine.
void xrtCancelUnwatch(xcancelwatch* watch);

#ifdef __cplusplus
}
#endif

#endif  // XRT_CANCEL_CANCEL_H_
