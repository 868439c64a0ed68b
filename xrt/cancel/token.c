// The tree of tokens. A request pushes the flag down to every descendant, so that reading it costs
// one load.

#include "xrt/cancel/internal/token.h"

#include "xrt/wait/internal/alloc.h"

void xrt_token_adopt(xcancel* parent, xcancel* token) {
  token->parent = xrtCancelRef(parent);
  lock_acquire(&parent->interrupt.lock);
  token->swept = load_relaxed(&parent->interrupt.raised);
  store_relaxed(&token->interrupt.raised, token->swept);
  list_append(&parent->children, &token->sibling);
  lock_release(&parent->interrupt.lock);
}

xcancel* xrtCancelChild(xcancel* parent) {
  xcancel* token = xrt_alloc(sizeof *token, "out of memory for a cancellation token");
  if (!token) return NULL;
  token_init(token);
  if (parent) xrt_token_adopt(parent, token);
  return token;
}

xcancel* xrtCancelCreate(void) { return xrtCancelChild(NULL); }

xcancel* xrtCancelRef(xcancel* token) {
  if (token) atomic_fetch_add_explicit(&token->references, 1, memory_order_relaxed);
  return token;
}

void xrtCancelDestroy(xcancel* token) {
  // The last decrement pairs with all the earlier ones.
  while (token && atomic_fetch_sub(&token->references, 1) == 1) {
    xcancel* parent = token->parent;
    if (parent) {
      lock_acquire(&parent->interrupt.lock);
      list_remove(&parent->children, &token->sibling);
      lock_release(&parent->interrupt.lock);
    }
    xrt_free(token);
    token = parent;
  }
}

bool xrtCancelRequested(const xcancel* token) {
  return token && interrupt_is_raised(&token->interrupt);
}

// Returns a new reference to the first child of `token` after `previous` (NULL: from the start).
// When there is none left, the token is swept. Children without references have no descendants
// and no waits, and are passed over.
static xcancel* next_child(xcancel* token, const xcancel* previous) {
  xcancel* found = NULL;
  lock_acquire(&token->interrupt.lock);
  xrt_link* link = previous ? previous->sibling.next : token->children.first;
  for (; link && !found && !token->swept; link = link->next) {
    xcancel* child = container_of(link, xcancel, sibling);
    size_t count = load_relaxed(&child->references);
    while (count && !atomic_compare_exchange_weak(&child->references, &count, count + 1)) {
    }
    if (count) found = child;
  }
  if (!found) token->swept = true;
  lock_release(&token->interrupt.lock);
  return found;
}

// Raises `token` and wakes its waits. Returns whether the caller has to run its callbacks.
static bool raise_token(xcancel* token) {
  xrt_wakes wakes = {0};
  lock_acquire(&token->interrupt.lock);
  bool first = !load_relaxed(&token->interrupt.raised);
  if (first) xrt_interrupt_raise(&token->interrupt, &wakes);
  bool watched = token->watches.first != NULL;
  lock_release(&token->interrupt.lock);
  xrt_wakes_deliver(wakes);
  return first && watched;
}

// Raises the tree under `root`, depth first, holding a reference to each token on the path. A
// subtree that another request has raised but not yet swept is walked again, not trusted: that is
// why no request can return before the whole tree is cancelled. Returns the tokens whose callbacks
// are due, with a reference to each.
static xcancel* sweep(xcancel* root) {
  xcancel* due = NULL;
  xcancel** due_end = &due;
  for (xcancel* token = root;;) {
    if (raise_token(token)) {
      *due_end = xrtCancelRef(token);
      due_end = &token->next_to_fire;
    }
    xcancel* next = next_child(token, NULL);
    while (!next) {
      if (token == root) return due;
      xcancel* parent = token->parent;
      next = next_child(parent, token);
      xrtCancelDestroy(token);
      token = parent;
    }
    token = next;
  }
}

bool xrtCancelRequest(xcancel* token) {
  if (!token) return fail(XERR_ARGUMENT, "the token is null");
  xrtCancelRef(token);  // Whoever sees the cancellation may drop what was the last reference.
  bool first = !atomic_exchange_explicit(&token->requested, true, memory_order_relaxed);
  for (xcancel* due = sweep(token); due;) {
    xcancel* next = due->next_to_fire;
    xrt_token_fire(due);
    xrtCancelDestroy(due);
    due = next;
  }
  xrtCancelDestroy(token);
  return first;
}
