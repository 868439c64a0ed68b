// The inside of a token.
//
// The interrupt's lock covers `children`, `watches`, `swept`, and the sibling links of the
// children. No two tokens' locks are ever held together. A child holds a reference to its parent;
// the parent's list holds none, so it may contain a child whose last reference has just gone.

#ifndef XRT_CANCEL_INTERNAL_TOKEN_H_
#define XRT_CANCEL_INTERNAL_TOKEN_H_

#include "xrt/cancel/cancel.h"
#include "xrt/wait/internal/list.h"
#include "xrt/wait/internal/waiter.h"

struct xcancel {
  xrt_interrupt interrupt;
  atomic_size_t references;
  atomic_bool requested;  // On this very token.
  bool swept;             // All its descendants are raised too.
  xrt_link sibling;
  xrt_list children;
  xrt_list watches;       // Those not yet started.
  xcancel* next_to_fire;  // Belongs to the request that raised this token.
};

// A token is the start of a block from xrt_alloc(), which its last reference frees. To embed one,
// call token_init(), put any permanent waiter in its queue, and then give it a parent.
XRT_INLINE void token_init(xcancel* token) { *token = (xcancel){.references = 1}; }

// The parent, or NULL.
XRT_INLINE xcancel* token_parent(const xcancel* token) {
  xrt_interrupt* parent = token->interrupt.parent;
  return parent ? container_of(parent, xcancel, interrupt) : NULL;
}

void xrt_token_adopt(xcancel* parent, xcancel* token);

// Runs the callbacks of a raised token.
void xrt_token_fire(xcancel* token);

XRT_INLINE xrt_caller thread_with(xcancel* token) {
  return (xrt_caller){token ? &token->interrupt : NULL};
}

#endif  // XRT_CANCEL_INTERNAL_TOKEN_H_
