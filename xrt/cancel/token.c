// The tree of tokens. A request pushes the flag down to every descendant, so that reading it costs
// one load.
//
// That takes time, and yet the whole subtree has to be cancelled at one instant. So a request walks
// it twice. The first walk marks every token as pending, which tells a reader to ask the ancestors.
// The second raises the tokens from the top down, and its first store is that instant.

#include "xrt/cancel/internal/token.h"

#include "xrt/wait/internal/alloc.h"

void xrt_token_adopt(xcancel* parent, xcancel* token) {
  token->interrupt.parent = &xrtCancelRef(parent)->interrupt;
  lock_acquire(&parent->interrupt.lock);
  uint8_t state =
      interrupt_is_raised(&parent->interrupt) ? XRT_RAISED : load_relaxed(&parent->interrupt.state);
  store_relaxed(&token->interrupt.state, state);
  token->swept = state == XRT_RAISED;
  if (state == XRT_LOWERED) {
    list_append(&parent->children, &token->sibling);
  } else {
    // A walk that is among the children has nothing to do for this one, and must not be kept going
    // by new ones. A walk that has yet to raise the parent starts at the front afterwards.
    list_prepend(&parent->children, &token->sibling);
  }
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
    xcancel* parent = token_parent(token);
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

// One of a request's two walks.
typedef struct {
  bool raises;
  xcancel* due;  // The tokens whose callbacks it has to run, with a reference to each.
  xcancel* last_due;
} walk;

// With the token locked: returns a new reference to its first child from `link` on. When a raising
// walk finds none, the token is swept. Children without references have no descendants and no
// waits, and are passed over.
static xcancel* next_child(const walk* self, xcancel* token, xrt_link* link) {
  for (; link && !token->swept; link = link->next) {
    xcancel* child = container_of(link, xcancel, sibling);
    size_t count = load_relaxed(&child->references);
    while (count && !atomic_compare_exchange_weak(&child->references, &count, count + 1)) {
    }
    if (count) return child;
  }
  if (self->raises) token->swept = true;
  return NULL;
}

// The mark needs no ordering of its own: it happens before the raising, which a reader acquires.
// Below a token that is raised already, none is lowered.
static xcancel* mark_token(walk* self, xcancel* token) {
  lock_acquire(&token->interrupt.lock);
  bool raised = load_relaxed(&token->interrupt.state) == XRT_RAISED;
  if (!raised) store_relaxed(&token->interrupt.state, XRT_PENDING);
  xcancel* child = raised ? NULL : next_child(self, token, token->children.first);
  lock_release(&token->interrupt.lock);
  return child;
}

// A token that another request has raised but not yet swept is entered again, not trusted: that is
// why no request can return before all the waits below it have been ended.
static xcancel* raise_token(walk* self, xcancel* token) {
  xrt_wakes wakes = {0};
  lock_acquire(&token->interrupt.lock);
  if (load_relaxed(&token->interrupt.state) != XRT_RAISED) {
    xrt_interrupt_raise(&token->interrupt, &wakes);
    if (token->watches.first) {
      *(self->due ? &self->last_due->next_to_fire : &self->due) = xrtCancelRef(token);
      self->last_due = token;
    }
  }
  xcancel* child = next_child(self, token, token->children.first);
  lock_release(&token->interrupt.lock);
  xrt_wakes_deliver(wakes);
  return child;
}

// Visits the tree under `root` depth first, holding a reference to each token on the path. A visit
// returns the first child to go on with, or NULL.
static void walk_tree(walk* self, xcancel* root) {
  for (xcancel* token = root;;) {
    xcancel* next = self->raises ? raise_token(self, token) : mark_token(self, token);
    while (!next) {
      if (token == root) return;
      xcancel* parent = token_parent(token);
      lock_acquire(&parent->interrupt.lock);
      next = next_child(self, parent, token->sibling.next);
      lock_release(&parent->interrupt.lock);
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
  walk marking = {.raises = false}, raising = {.raises = true};
  walk_tree(&marking, token);
  walk_tree(&raising, token);
  for (xcancel* due = raising.due; due;) {
    xcancel* next = due->next_to_fire;
    xrt_token_fire(due);
    xrtCancelDestroy(due);
    due = next;
  }
  xrtCancelDestroy(token);
  return first;
}
