// Tokens that are waiting for their deadline, earliest first.
//
// It is a pairing heap, whose links lie in the tokens. Unlike a scheduler's timers, it thus has no
// memory to reserve or to leave behind, and a token that goes soon after it came costs a constant.

#ifndef XRT_CANCEL_INTERNAL_DEADLINES_H_
#define XRT_CANCEL_INTERNAL_DEADLINES_H_

#include "xrt/cancel/internal/token.h"

typedef struct xrt_timed_token {
  xcancel token;
  xdeadline deadline;                // Its own.
  struct xrt_deadlines* heap;        // NULL once its deadline is of no more concern to it.
  uint32_t forks;                    // The heap's, when the token joined it.
  struct xrt_timed_token* child;     // The first of those that come no earlier than it.
  struct xrt_timed_token* next;      // Its parent's next child.
  struct xrt_timed_token* previous;  // The one before, or else its parent.
} xrt_timed_token;

// All zeroes is empty. It holds no references.
typedef struct xrt_deadlines {
  xrt_lock lock;   // Held with no other.
  uint32_t forks;  // The child of a fork empties the heap, and counts that here.
  xrt_timed_token* earliest;
} xrt_deadlines;

// With the lock held.

void xrt_deadlines_add(xrt_deadlines* heap, xrt_timed_token* token);

// Returns whether the token was still there.
bool xrt_deadlines_remove(xrt_deadlines* heap, xrt_timed_token* token);

XRT_INLINE xdeadline deadlines_earliest(const xrt_deadlines* heap) {
  return heap->earliest ? heap->earliest->deadline : XRT_DEADLINE_NEVER;
}

// With no lock held.

// Cancels the earliest token and returns true, unless none has its deadline by `now`.
bool xrt_deadlines_cancel_next(xrt_deadlines* heap, xdeadline now);

// Lets go of all the tokens without cancelling them, so that the heap may be freed.
void xrt_deadlines_clear(xrt_deadlines* heap);

#endif  // XRT_CANCEL_INTERNAL_DEADLINES_H_
