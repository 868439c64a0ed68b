// The inside of a token.
//
// The flag's lock covers `children`, `watches`, `swept`, and the sibling links of the children. No
// two tokens' locks are ever held together. A child holds a reference to its parent; the parent's
// list holds none, so it may contain a child whose last reference has just gone.

#ifndef XRT_CANCEL_INTERNAL_TOKEN_H_
#define XRT_CANCEL_INTERNAL_TOKEN_H_

#include "xrt/cancel/cancel.h"
#include "xrt/wait/internal/caller.h"
#include "xrt/wait/internal/list.h"

struct xcancel {
  xrt_cancel_flag flag;
  atomic_size_t references;
  atomic_bool requested;  // On this very token.
  bool swept;             // The flags of all its descendants are set too.
  xrt_link sibling;
  xrt_list children;
  xrt_list watches;              // Those not yet started.
  xcancel* next_to_fire;         // Belongs to the request that set this token's flag.
  void (*release)(void* token);  // Frees its memory, after the last reference.
};

// To embed a token, call this, put any permanent waiter in its queue, and then give it a parent.
XRT_INLINE void token_init(xcancel* token, void (*release)(void* token)) {
  *token = (xcancel){.references = 1, .release = release};
}

void xrt_token_adopt(xcancel* parent, xcancel* token);

// Relaxed: the caller has a reference already, so the count cannot reach 0 meanwhile.
XRT_INLINE xcancel* token_ref(xcancel* token) {
  add_relaxed(&token->references, 1);
  return token;
}

// As xrtCancelDestroy() and xrtCancelRequest().
void xrt_token_unref(xcancel* token);
bool xrt_token_request(xcancel* token);

// The parent, or NULL.
XRT_INLINE xcancel* token_parent(const xcancel* token) {
  xrt_cancel_flag* parent = token->flag.parent;
  return parent ? container_of(parent, xcancel, flag) : NULL;
}

// NULL gives NULL.
XRT_INLINE xrt_cancel_flag* token_flag(xcancel* token) { return token ? &token->flag : NULL; }

// A thread whose wait answers to `token`, which may be NULL.
XRT_INLINE xrt_caller thread_with(xcancel* token) { return thread_caller(token_flag(token)); }

// The same for a thread or a coroutine: see any_caller().
XRT_INLINE xrt_caller any_caller_with(xcancel* token) { return any_caller(token_flag(token)); }

#endif  // XRT_CANCEL_INTERNAL_TOKEN_H_
