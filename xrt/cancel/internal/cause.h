// Why a token was cancelled.
//
// A request that finds its token not yet cancelled stores its cause there, and nowhere else. The
// cause of any other cancelled token is that of the nearest ancestor that has one, and whoever asks
// first looks it up.
//
// What must not happen is that a cause changes, as it would if a request stored its own after that
// look. So a token's field leaves XRT_CAUSE_UNDECIDED by one compare-and-swap: the request's, or
// that of a look on its way up. A request that wins the swap had begun before any ancestor was
// cancelled, and so may count as the earlier.

#ifndef XRT_CANCEL_INTERNAL_CAUSE_H_
#define XRT_CANCEL_INTERNAL_CAUSE_H_

#include "xrt/cancel/cancel.h"
#include "xrt/platform/internal/signals.h"

// The library's own values are addresses in this, which no user can give. A signal's is at its
// number.
extern char xrt_causes[XRT_SIGNAL_NUMBERS + 1];
#define XRT_CAUSE_UNDECIDED ((void*)&xrt_causes[0])
#define XRT_CAUSE_INHERITED ((void*)&xrt_causes[XRT_SIGNAL_NUMBERS])

// For a request, before it cancels anything. Returns whether `cause` has become the token's.
bool xrt_cause_offer(xcancel* token, void* cause);

// The cause of a token that the caller has seen cancelled.
void* xrt_cause_of(xcancel* token);

#endif  // XRT_CANCEL_INTERNAL_CAUSE_H_
