// Cancellation tokens. A token is cancelled once and for good, and takes all its descendants with
// it, at one instant: whoever has seen one of them cancelled, by any call, sees them all cancelled.
// Any number of waits may share one. Every call may be made from any thread.

#ifndef XRT_CANCEL_CANCEL_H_
#define XRT_CANCEL_CANCEL_H_

#include "xrt/wait/wait.h"

#define XRT_FEATURE_CANCEL 1
#define XRT_FEATURE_CANCEL_CAUSE 1  // Causes, deadlines and signals.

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

// ---- Causes. A token's cause is that of whatever cancelled it first, be that a request on it or
// on an ancestor. It never changes, and whoever sees the token cancelled sees it.

#ifdef __cplusplus
#define XRT_CAUSE_(number) (reinterpret_cast<void*>(static_cast<intptr_t>(number)))
#else
#define XRT_CAUSE_(number) ((void*)(intptr_t)(number))
#endif

// The library's own causes. They point to nothing.
#define XRT_CAUSE_DEADLINE XRT_CAUSE_(-0x2001)
#define XRT_CAUSE_SIGNAL XRT_CAUSE_(-0x2002)
#define XRT_CAUSE_FAILURE XRT_CAUSE_(-0x2003)  // A task of its group has failed.

// As xrtCancelRequest(), but true only if this very call cancelled the token, and so gave it
// `cause`. That is borrowed: what it points to must outlive the token and its descendants.
bool xrtCancelRequestCause(xcancel* token, void* cause);

// The cause; NULL after a plain request, for a token that is not cancelled, and for NULL.
void* xrtCancelCause(const xcancel* token);

// ---- Deadlines and signals. One thread of the library's cancels all these tokens, and so runs
// their callbacks, which therefore must not wait at all. It blocks signals, starts with the first
// such token, and ends within seconds of the last. If it cannot start, these return NULL with
// XERR_IO.
//
// The child of a fork starts its own for the tokens that it makes. Those that it inherits can be
// used and released, but neither a deadline nor a signal cancels them there.

// As xrtCancelChild(), but also cancelled at `deadline`, with XRT_CAUSE_DEADLINE: never early, and
// whether or not anybody waits. If that has passed, it is cancelled already. Releasing the token
// takes its timer away. One that is made inside a simulation follows that one's clock.
xcancel* xrtCancelChildUntil(xcancel* parent, xdeadline deadline);

// The earliest of the token's own deadline and its ancestors'; XRT_DEADLINE_NEVER for none and
// NULL.
xdeadline xrtCancelDeadline(const xcancel* token);

// As xrtCancelChild(), but also cancelled by any of `count` signals, with XRT_CAUSE_SIGNAL. A
// signal cancels all the tokens that list it and gets its earlier handler back, so a second Ctrl-C
// kills. Releasing the last of them puts that back too. Some thread has to leave the signal
// unblocked.
//
// The token is cancelled a moment after the handler has run. Until it and its descendants have been
// released, it catches each of its signals once, even if it is cancelled already or the signal was
// being ignored. System calls that the handler interrupts are restarted where they can be.
//
// An empty list, or a signal that cannot be caught, is XERR_ARGUMENT; over 128 are XERR_RANGE.
// Windows has SIGINT (Ctrl-C), SIGBREAK (Ctrl-Break) and SIGTERM (a closed console, or a shutdown).
xcancel* xrtCancelOnSignal(xcancel* parent, const int* numbers, size_t count);

// The signal that is the token's cause, or 0.
int xrtCancelSignal(const xcancel* token);

// ---- Callbacks.

// Has `proc(data)` called at most once, with no lock held: by the thread that cancels `token`, or
// before this returns if it is cancelled already. The watch keeps the token alive until
// xrtCancelUnwatch(). Returns NULL with XERR_ARGUMENT (no token or no callback) or XERR_MEMORY.
//
// A callback may run inside the coroutine that cancels. Only an Await call suspends that: any other
// call blocks the thread, as if there were no coroutine, even on a cooperative scheduler.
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
