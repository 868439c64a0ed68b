// The inside of a token.
//
// The flag's lock covers `children`, `watches`, `swept`, and the sibling links of the children. No
// two tokens' locks are ever held together. A child holds a reference to its parent; the parent's
// list holds none, so it may contain a child whose last reference has just gone.

#ifndef XRT_CANCEL_INTERNAL_TOKEN_H_
#define XRT_CANCEL_INTERNAL_TOKEN_H_

#include "xrt/cancel/cancel.h"
#include "xrt/cancel/internal/cause.h"
#include "xrt/wait/internal/caller.h"
#include "xrt/wait/internal/list.h"

struct xcancel {
  xrt_cancel_flag flag;
  atomic_size_t references;
  atomic_bool requested;  // On this very token.
  bool swept;             // The flags of all its descendants are set too.
  _Atomic(void*) cause;   // See cause.h.
  xdeadline deadline;     // The earliest of its own and its ancestors'.
  xrt_link sibling;
  xrt_list children;
  xrt_list watches;              // Those not yet started.
  xcancel* next_to_fire;         // Belongs to the request that set this token's flag.
  void (*release)(void* token);  // Frees its memory, after the last reference.
};

// To embed a token, call this, put any permanent waiter in its queue, and then give it a parent.
XRT_INLINE void token_init(xcancel* token, void (*release)(void* token)) {
  *token = (xcancel){.references = 1,
                     .cause = XRT_CAUSE_UNDECIDED,
                     .deadline = XRT_DEADLINE_NEVER,
                     .release = release};
}

void xrt_token_adopt(xcancel* parent, xcancel* token);

// For an embedded token that is used again, with one parent after another. Both return false, and
// change nothing, where it would not be as good as new: the first if `parent` is being cancelled,
// and the second if the token is, or has another reference. A request on it may overlap with
// either.
bool xrt_token_try_adopt(xcancel* parent, xcancel* token);
bool xrt_token_try_disown(xcancel* token);

// For whoever has found the token in a list that holds no reference: adds one, unless the last has
// gone. Relaxed: the list's lock keeps its memory alive, and has published it.
XRT_INLINE bool token_try_ref(xcancel* token) {
  size_t count = load_relaxed(&token->references);
  while (count &&
         !atomic_compare_exchange_weak_explicit(&token->references, &count, count + 1,
                                                memory_order_relaxed, memory_order_relaxed)) {
  }
  return count != 0;
}

// Relaxed: the caller has a reference already, so the count cannot reach 0 meanwhile.
XRT_INLINE xcancel* token_ref(xcancel* token) {
  add_relaxed(&token->references, 1);
  return token;
}

// As xrtCancelDestroy().
void xrt_token_unref(xcancel* token);

typedef struct {
  bool is_first;  // Of the requests on this very token.
  bool is_cause;  // It was this one that cancelled the token.
} xrt_request_result;

xrt_request_result xrt_token_request(xcancel* token, void* cause);

// The parent, or NULL.
XRT_INLINE xcancel* token_parent(const xcancel* token) {
  xrt_cancel_flag* parent = token->flag.parent;
  return parent ? container_of(parent, xcancel, flag) : NULL;
}

// What must not happen is that a cancelled token is used again. A request holds a reference until
// it has set the flag, so once we have acquired a count of 1, we see the flag of any that has
// begun.
XRT_INLINE bool token_is_as_good_as_new(const xcancel* token) {
  return load_acquire(&token->references) == 1 &&
         load_relaxed(&token->flag.state) == XRT_FLAG_CLEAR;
}

// As xrt_token_try_disown(), also for a token that has no parent.
XRT_INLINE bool token_try_disown(xcancel* token) {
  return token->flag.parent ? xrt_token_try_disown(token) : token_is_as_good_as_new(token);
}

// NULL gives NULL.
XRT_INLINE xrt_cancel_flag* token_flag(xcancel* token) { return token ? &token->flag : NULL; }

// A thread whose wait answers to `token`, which may be NULL.
XRT_INLINE xrt_caller thread_with(xcancel* token) { return thread_caller(token_flag(token)); }

// The same for the callers of those names in caller.h.

XRT_INLINE xrt_caller blocking_caller_with(xcancel* token, xdeadline deadline) {
  return blocking_caller(token_flag(token), limit_until(deadline));
}

XRT_INLINE xrt_caller any_caller_with(xcancel* token) { return any_caller(token_flag(token)); }

#endif  // XRT_CANCEL_INTERNAL_TOKEN_H_
