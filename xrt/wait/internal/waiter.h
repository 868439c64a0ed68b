// A waiter stands for one blocked call. This is the side of those who end its wait; sequence.h has
// the side of the call itself.
//
// Whoever would end a wait, be it a peer, a close, a cancellation or the deadline, first *claims*
// the waiter with a compare-and-swap. One claim succeeds. Only that *winner* moves a value, and
// only it wakes the waiter, after it has released its locks. The call does not return between the
// claim and the wake, so its stack and its nodes are the winner's to use for that time.
//
// What the winner writes (the outcome, the index, the items) is published by the wake: see each
// parker. What it reads was published by the lock of the queue in which it found the node.

#ifndef XRT_WAIT_INTERNAL_WAITER_H_
#define XRT_WAIT_INTERNAL_WAITER_H_

#include "xrt/platform/internal/atomics.h"
#include "xrt/wait/internal/backoff.h"
#include "xrt/wait/internal/describe.h"
#include "xrt/wait/internal/lock.h"
#include "xrt/wait/internal/queue.h"
#include "xrt/wait/wait.h"

typedef struct xrt_waiter xrt_waiter;

// The bits of a waiter's state. It is *armed* while XRT_CLAIMED is clear.
enum {
  XRT_CLAIMED = 1 << 0,
  XRT_SHIELDED = 1 << 1,  // A cancellation may not claim it.
  XRT_PINNED = 1 << 2,    // A dump is reading what it waits for; claims wait until that is over.
  XRT_ASLEEP = 1 << 3,    // Threads: its winner has to wake it with a system call.
  XRT_WOKEN = 1 << 4,     // Threads: its winner has finished with it.
};

// Returns the waiter's outcome, once it is woken or has claimed itself at the deadline.
typedef xwaitresult (*xrt_park)(xrt_waiter* waiter, xdeadline deadline);

// How one kind of caller sleeps.
typedef struct {
  xrt_park park;
  // Called by the winner, from any thread, with no lock held. It may come before the park.
  void (*wake)(xrt_waiter* waiter);
  // Coroutines: whether it may keep its thread for one more step of a wait's back-off.
  bool (*may_spin)(xrt_waiter* waiter, bool is_first_step);
} xrt_parker;

struct xrt_waiter {
  // What a winner touches comes first, to share a cache line with the node before it.
  xrt_futex state;
  int8_t outcome;    // An xwaitresult, written by the winner.
  bool is_embedded;  // In a coroutine: it stays in its cancel flag's queue between waits.
  uint16_t index;    // That of the node that won, written by the winner.
  const xrt_parker* parker;

  struct xrt_cancel_flag* cancel;  // NULL if the wait cannot be cancelled.
  xrt_describe describe;
  const void* subject;     // For `describe`. Afterwards it is only compared.
  bool is_woken_remotely;  // Coroutines: its last wake came from another thread. Written by that.
  xrt_backoff backoff;
  xrt_node cancel_node;                  // Its place in the cancel flag's queue.
  struct xrt_coroutine_base* coroutine;  // The one that it suspends, or NULL if it blocks a thread.
};

// Tries to become the winner, unless the state has one of the bits in `refuse`.
bool xrt_waiter_claim_unless(xrt_waiter* waiter, xwaitresult outcome, uint32_t refuse);

// The swap acquires the unpinning, so nothing that a dump was reading is freed under it. And it
// releases, to whoever finds the waiter claimed and goes on without it. What must not happen is
// that such a loser then misses what the winner had done before, such as cancel the token.
XRT_INLINE bool waiter_try_claim(xrt_waiter* waiter, xwaitresult outcome) {
  if (unlikely(!compare_and_swap(&waiter->state, 0, XRT_CLAIMED, memory_order_acq_rel)))
    return false;
  waiter->outcome = (int8_t)outcome;
  return true;
}

// The same, also if the waiter is shielded, pinned or asleep.
XRT_INLINE bool waiter_claim(xrt_waiter* waiter, xwaitresult outcome) {
  return likely(waiter_try_claim(waiter, outcome)) ||
         xrt_waiter_claim_unless(waiter, outcome, XRT_CLAIMED);
}

// Whether a claim could succeed. A yes may be stale. A no is right, and stays so until the waiter's
// nodes have left their queues: it was armed before they were queued, and is not armed again first.
// A no acquires the claim, as one that fails does.
XRT_INLINE bool waiter_is_armed(const xrt_waiter* waiter) {
  return !(load_acquire(&waiter->state) & XRT_CLAIMED);
}

XRT_INLINE void waiter_wake(xrt_waiter* waiter) {
  ASSERT_NO_LOCK_HELD();
  XRT_ASSERT(!waiter_is_armed(waiter));
  waiter->parker->wake(waiter);
}

// Claims the node's waiter, and tells it that this node has won.
XRT_INLINE bool node_claim(const xrt_node* node, xwaitresult outcome) {
  xrt_waiter* waiter = node->waiter;
  uint16_t index = node->index;
  if (unlikely(!waiter_claim(waiter, outcome))) return false;
  waiter->index = index;
  return true;
}

// Removes and returns the oldest node whose waiter can be claimed, or NULL. A node is *lost* if its
// waiter was claimed elsewhere. Those in front go too: stepping over them again and again would be
// quadratic.
XRT_INLINE xrt_node* queue_claim(xrt_queue* queue, xwaitresult outcome) {
  for (xrt_node* node; (node = queue_first(queue));) {
    queue_remove_first(queue, node);
    if (likely(node_claim(node, outcome))) return node;
  }
  return NULL;
}

// The nodes claimed under a lock, in order, to be woken after it. All zeroes is empty.
typedef struct {
  xrt_node* first;
  xrt_node* last;
} xrt_wakes;

XRT_INLINE void wakes_add(xrt_wakes* wakes, xrt_node* node) {
  if (wakes->first) {
    wakes->last->next = node;
  } else {
    wakes->first = node;
  }
  wakes->last = node;
}

void xrt_wakes_deliver(xrt_wakes wakes);

// The same, for a hot path that seldom has more than one.
XRT_INLINE void wakes_deliver(xrt_wakes wakes) {
  if (unlikely(wakes.first != wakes.last)) {
    xrt_wakes_deliver(wakes);
  } else if (wakes.first) {
    waiter_wake(wakes.first->waiter);
  }
}

// Keeps an armed waiter from being claimed until it is unpinned, or returns false if it is not
// armed. A peer waits for that with its locks held, so a pin counts as a lock.
XRT_INLINE bool waiter_pin(xrt_waiter* waiter) {
  // Relaxed: the waiter's own thread does this, and it is the unpinning that a claim acquires.
  uint32_t state = load_relaxed(&waiter->state);
  bool pinned = !(state & XRT_CLAIMED) &&
                compare_and_swap(&waiter->state, state, state | XRT_PINNED, memory_order_relaxed);
  count_locks(pinned);
  return pinned;
}

XRT_INLINE void waiter_unpin(xrt_waiter* waiter) {
  count_locks(-1);
  xrt_futex_add_and_wake(&waiter->state, -XRT_PINNED, INT32_MAX, NULL);
}

#endif  // XRT_WAIT_INTERNAL_WAITER_H_
