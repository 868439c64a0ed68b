// A request pushes the flag down to every descendant, so that reading it costs one load.
//
// That takes time, and yet the whole subtree has to be cancelled at one instant. So a request walks
// it twice. The first walk marks every token as pending, which tells a reader to ask the ancestors.
// The second sets their flags from the top down, and its first store is that instant.

#include "xrt/cancel/internal/token.h"
#include "xrt/cancel/internal/watch.h"

// One of a request's two walks.
typedef struct {
  bool sets;     // The second walk.
  xcancel* due;  // The tokens whose callbacks it has to run, with a reference to each.
  xcancel* last_due;
} walk;

// With the token locked: returns a new reference to its first child from `link` on. When the second
// walk finds none, the token is swept. Children without references have no descendants and no
// waits, and are passed over.
static xcancel* next_child(const walk* self, xcancel* token, xrt_link* link) {
  ASSERT_HELD(&token->flag.lock);
  for (; link && !token->swept; link = link->next) {
    xcancel* child = container_of(link, xcancel, sibling);
    if (token_try_ref(child)) return child;
  }
  if (self->sets) token->swept = true;
  return NULL;
}

// What must not happen is that one reader sees an ancestor's flag set, and another then sees this
// one clear. The mark, the setting and both loads are sequentially consistent, so they have that
// order for every thread. Below a token that is set already, none is clear.
static xcancel* mark_token(walk* self, xcancel* token) {
  lock_acquire(&token->flag.lock);
  bool is_set = load_relaxed(&token->flag.state) == XRT_FLAG_SET;
  if (!is_set) store_seq_cst(&token->flag.state, XRT_FLAG_PENDING);
  xcancel* child = is_set ? NULL : next_child(self, token, token->children.first);
  lock_release(&token->flag.lock);
  return child;
}

// A token that another request has set but not yet swept is entered again, not trusted: that is
// why no request can return before all the waits below it have been ended.
static xcancel* set_token(walk* self, xcancel* token) {
  xrt_wakes wakes = {0};
  lock_acquire(&token->flag.lock);
  if (load_relaxed(&token->flag.state) != XRT_FLAG_SET) {
    cancel_flag_set(&token->flag, &wakes);
    if (token->watches.first) {
      *(self->due ? &self->last_due->next_to_fire : &self->due) = token_ref(token);
      self->last_due = token;
    }
  }
  xcancel* child = next_child(self, token, token->children.first);
  lock_release(&token->flag.lock);
  xrt_wakes_deliver(wakes);
  return child;
}

// Visits the tree under `root` depth first, holding a reference to each token on the path. A visit
// returns the first child to go on with, or NULL.
static void walk_tree(walk* self, xcancel* root) {
  for (xcancel* token = root;;) {
    xcancel* next = self->sets ? set_token(self, token) : mark_token(self, token);
    while (!next) {
      if (token == root) return;
      xcancel* parent = token_parent(token);
      lock_acquire(&parent->flag.lock);
      next = next_child(self, parent, token->sibling.next);
      lock_release(&parent->flag.lock);
      xrt_token_unref(token);
      token = parent;
    }
    token = next;
  }
}

xrt_request_result xrt_token_request(xcancel* token, void* cause) {
  token_ref(token);  // Whoever sees the cancellation may drop what was the last reference.
  xrt_request_result result = {.is_cause = xrt_cause_offer(token, cause)};
  // Relaxed: this only picks one request as the first.
  result.is_first = !atomic_exchange_explicit(&token->requested, true, memory_order_relaxed);
  walk marking = {.sets = false}, setting = {.sets = true};
  walk_tree(&marking, token);
  walk_tree(&setting, token);
  for (xcancel* due = setting.due; due;) {
    xcancel* next = due->next_to_fire;
    xrt_token_fire(due);
    xrt_token_unref(due);
    due = next;
  }
  xrt_token_unref(token);
  return result;
}
