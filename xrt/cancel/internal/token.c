#include "xrt/cancel/internal/token.h"

// Threads that keep making children of one token get far more done in turns of some microseconds
// than by taking its cache lines from each other at every call. So one that meets another gives it
// a lead.
static XRT_NOINLINE void lock_contended_parent(xcancel* parent) {
  xrt_backoff_step(&(xrt_backoff){.lead = 2 * XRT_SPIN_TIME}, &XRT_BACKOFF_FOR_HOLDER);
  lock_acquire(&parent->flag.lock);
}

XRT_INLINE void lock_parent(xcancel* parent) {
  if (unlikely(!lock_try(&parent->flag.lock))) lock_contended_parent(parent);
}

static void set_parent(xcancel* token, xcancel* parent) {
  token->flag.parent = parent ? &token_ref(parent)->flag : NULL;
  token->deadline = parent ? parent->deadline : XRT_DEADLINE_NEVER;
}

// The accesses to the states are relaxed: the parent's changes only under its lock, and nobody else
// can reach the new token before that is released.
void xrt_token_adopt(xcancel* parent, xcancel* token) {
  lock_parent(parent);
  set_parent(token, parent);
  uint8_t state =
      cancel_flag_is_set(&parent->flag) ? XRT_FLAG_SET : load_relaxed(&parent->flag.state);
  store_relaxed(&token->flag.state, state);
  token->swept = state == XRT_FLAG_SET;
  if (state == XRT_FLAG_CLEAR) {
    list_append(&parent->children, &token->sibling);
  } else {
    // A walk that is among the children has nothing to do for this one, and must not be kept going
    // by new ones. A walk that has yet to set the parent's flag starts at the front afterwards.
    list_prepend(&parent->children, &token->sibling);
  }
  lock_release(&parent->flag.lock);
}

bool xrt_token_try_adopt(xcancel* parent, xcancel* token) {
  lock_acquire(&parent->flag.lock);
  bool is_clear = load_relaxed(&parent->flag.state) == XRT_FLAG_CLEAR;
  if (is_clear) {
    set_parent(token, parent);
    list_append(&parent->children, &token->sibling);
  }
  lock_release(&parent->flag.lock);
  return is_clear;
}

// A request on an ancestor takes its reference under the parent's lock.
bool xrt_token_try_disown(xcancel* token) {
  xcancel* parent = token_parent(token);
  lock_acquire(&parent->flag.lock);
  bool is_free = token_is_as_good_as_new(token);
  if (is_free) list_remove(&parent->children, &token->sibling);
  lock_release(&parent->flag.lock);
  if (!is_free) return false;
  set_parent(token, NULL);
  xrt_token_unref(parent);
  return true;
}

void xrt_token_unref(xcancel* token) {
  // Each decrement releases its owner's uses of the token, and the last acquires them all, so none
  // comes after the freeing.
  while (token && atomic_fetch_sub_explicit(&token->references, 1, memory_order_acq_rel) == 1) {
    xcancel* parent = token_parent(token);
    if (parent) {
      lock_parent(parent);
      list_remove(&parent->children, &token->sibling);
      lock_release(&parent->flag.lock);
    }
    token->release(token);
    token = parent;
  }
}
