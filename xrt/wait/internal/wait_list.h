// A lock and a queue of waiters: all that a thing to wait for needs, beside its own state, which
// the same lock covers. All zeroes is empty.
//
//   To wait:  lock; if the thing is ready, take it and unlock; else xrt_wait_list_wait().
//   To wake:  lock; make it ready, or claim a waiter and give it to that one; unlock; deliver.
//
// To free the thing, lock it first, and refuse unless the list is idle. Locking lets a waker whose
// effect has been seen get out, and a waiter that has won never touches the list again. A thing
// that is freed without a call, such as a semaphore, is safe if only the lock or a wake shows an
// effect.

#ifndef XRT_WAIT_INTERNAL_WAIT_LIST_H_
#define XRT_WAIT_INTERNAL_WAIT_LIST_H_

#include "xrt/wait/internal/caller.h"

typedef struct {
  xrt_lock lock;
  xrt_queue queue;
  // The nodes whose owners may still take the lock. A lost node counts even if it has been removed.
  uint32_t registered;
} xrt_wait_list;

// What one wait asks for. Most leave all but the first two as zeroes.
typedef struct {
  xrt_describe describe;  // For dumps. It may be NULL only for a thread.
  const void* subject;    // For that.
  void* data;             // Goes into the node, for the winner.
  bool goes_first;        // It joins the front of the queue, having waited there before.
  // Called with `data` and no lock held, once the wait is registered; so not if it ends before.
  void (*on_registered)(void* data);
  const xrt_parker* thread_parker;  // For a thread that sleeps on more than its waiter.
} xrt_wait_request;

// With the lock held, which it releases: waits to be claimed, and returns the outcome that the
// winner gave, XWAIT_CANCELLED or XWAIT_TIMEOUT.
xwaitresult xrt_wait_list_wait(xrt_wait_list* list, const xrt_wait_request* request,
                               xrt_limit limit, xrt_caller caller);

// With the lock held: claims the oldest waiter that is still armed, with XWAIT_OK or XWAIT_CLOSED,
// and adds it to `wakes`. Returns its node, or NULL.
xrt_node* xrt_wait_list_claim(xrt_wait_list* list, xwaitresult outcome, xrt_wakes* wakes);

// With the lock held: the oldest node whose waiter was still armed, or NULL. Those in front go.
xrt_node* xrt_wait_list_first(xrt_wait_list* list);

// With the lock held: claims that very node, as above. It leaves the queue even if that fails.
bool xrt_wait_list_claim_first(xrt_wait_list* list, xwaitresult outcome, xrt_wakes* wakes);

// Claims all of them.
void xrt_wait_list_claim_all(xrt_wait_list* list, xwaitresult outcome, xrt_wakes* wakes);

// With the lock held: releases it, and then wakes.
void xrt_wait_list_unlock_and_wake(xrt_wait_list* list, xrt_wakes wakes);

// Locks, claims all, unlocks and wakes: for a thing that has no state to change with it.
void xrt_wait_list_wake_all(xrt_wait_list* list, xwaitresult outcome);

// With the lock held.
XRT_INLINE bool wait_list_is_idle(const xrt_wait_list* list) {
  ASSERT_HELD(&list->lock);
  return list->registered == 0;
}

// For a select, whose nodes are its own: see source.h.

// With the lock held: queues the node of a waiter that has been armed.
void xrt_wait_list_register(xrt_wait_list* list, xrt_node* node);

// With no lock held: takes back a node that has not won.
void xrt_wait_list_unregister(xrt_wait_list* list, xrt_node* node);

#endif  // XRT_WAIT_INTERNAL_WAIT_LIST_H_
