#include "xrt/cancel/internal/deadlines.h"

// Makes the later of two trees the first child of the other, and returns that. Either may be NULL.
static xrt_timed_token* merge(xrt_timed_token* a, xrt_timed_token* b) {
  if (!a || !b) return a ? a : b;
  xrt_timed_token* parent = b->deadline < a->deadline ? b : a;
  xrt_timed_token* child = parent == a ? b : a;
  child->next = parent->child;
  child->previous = parent;
  if (child->next) child->next->previous = child;
  parent->child = child;
  return parent;
}

// Takes the first tree off a list of siblings, or gives NULL.
static xrt_timed_token* take_first(xrt_timed_token** list) {
  xrt_timed_token* first = *list;
  if (!first) return NULL;
  *list = first->next;
  first->next = first->previous = NULL;
  return first;
}

// In pairs, and then the pairs from last to first: that order keeps removals logarithmic.
static xrt_timed_token* merge_all(xrt_timed_token* siblings) {
  xrt_timed_token *pairs = NULL, *tree = NULL;
  while (siblings) {
    xrt_timed_token* first = take_first(&siblings);
    xrt_timed_token* pair = merge(first, take_first(&siblings));
    pair->next = pairs;
    pairs = pair;
  }
  while (pairs) tree = merge(take_first(&pairs), tree);
  return tree;
}

void xrt_deadlines_add(xrt_deadlines* heap, xrt_timed_token* token) {
  ASSERT_HELD(&heap->lock);
  token->heap = heap;
  token->forks = heap->forks;
  token->child = token->next = token->previous = NULL;
  heap->earliest = merge(heap->earliest, token);
}

bool xrt_deadlines_remove(xrt_deadlines* heap, xrt_timed_token* token) {
  ASSERT_HELD(&heap->lock);
  xrt_timed_token* previous = token->previous;
  if (token->forks != heap->forks || (!previous && token != heap->earliest)) return false;
  if (previous) {
    *(previous->child == token ? &previous->child : &previous->next) = token->next;
    if (token->next) token->next->previous = previous;
    token->previous = NULL;
  } else {
    heap->earliest = NULL;
  }
  heap->earliest = merge(heap->earliest, merge_all(token->child));
  return true;
}

// Removes the earliest token if it is due, and returns a new reference to it. It passes over those
// whose last reference has gone: their releasers are on the way here.
static xcancel* take_due(xrt_deadlines* heap, xdeadline now) {
  xcancel* due = NULL;
  lock_acquire(&heap->lock);
  while (!due && heap->earliest && heap->earliest->deadline <= now) {
    xrt_timed_token* first = heap->earliest;
    xrt_deadlines_remove(heap, first);
    if (!token_try_ref(&first->token)) continue;
    first->heap = NULL;
    due = &first->token;
  }
  lock_release(&heap->lock);
  return due;
}

bool xrt_deadlines_cancel_next(xrt_deadlines* heap, xdeadline now) {
  xcancel* due = take_due(heap, now);
  if (!due) return false;
  xrt_token_request(due, XRT_CAUSE_DEADLINE);
  xrt_token_unref(due);
  return true;
}

void xrt_deadlines_clear(xrt_deadlines* heap) {
  for (xcancel* token; (token = take_due(heap, XRT_DEADLINE_NEVER));) xrt_token_unref(token);
}
