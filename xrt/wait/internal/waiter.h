// The one way to wait.
//
//  1. Holding the lock of each thing that it waits for, the blocked party arms its waiter
//     (xrt_waiter_arm), appends a node to each thing's queue, unlocks and parks (waiter_park).
//  2. Whoever would end the wait, be it a peer, a close, an interrupt or the deadline, first claims
//     the waiter. One claim succeeds. Only that winner moves a value, and only it wakes the waiter,
//     after it has unlocked.
//  3. The waiter takes its other nodes out of their queues, and never touches the winner's again.
//
// A waiter does not return between a claim and the winner's wake, so its stack and its nodes are
// the winner's to use for that time.

#ifndef XRT_WAIT_INTERNAL_WAITER_H_
#define XRT_WAIT_INTERNAL_WAITER_H_

#include "xrt/platform/internal/atomics.h"
#include "xrt/wait/internal/backoff.h"
#include "xrt/wait/internal/limit.h"
#include "xrt/wait/internal/lock.h"
#include "xrt/wait/internal/queue.h"
#include "xrt/wait/wait.h"

typedef struct xrt_waiter xrt_waiter;

// The bits of a waiter's state. It is armed while XRT_CLAIMED is clear.
enum {
  XRT_CLAIMED = 1,
  XRT_SHIELDED = 2,  // An interrupt may not claim it.
  XRT_PINNED = 4,    // Somebody reads what it waits for; claims wait until they have finished.
  XRT_ASLEEP = 8,    // Threads: its winner has to rouse it.
  XRT_WOKEN = 16,    // Threads: its winner has finished with it.
};

// How one kind of party sleeps.
typedef struct {
  // Returns the waiter's outcome, once it is woken or has claimed itself at the deadline.
  xwaitresult (*park)(xrt_waiter* waiter, xdeadline deadline);
  // Called by the winner, from any thread, with no lock held.
  void (*wake)(xrt_waiter* waiter);
} xrt_parker;

// The states of an interrupt, which it only ever goes through in this order.
enum {
  XRT_LOWERED,
  XRT_PENDING,  // It or an ancestor is about to be raised, or an ancestor has just been.
  XRT_RAISED,
};

// A one-shot flag that ends the waits that answer to it with XWAIT_CANCELLED. Its lock is taken
// after that of the thing waited for, and covers changes of its state. All zeroes is lowered.
//
// Interrupts form a tree, and one counts as raised once an ancestor is. So that the usual read is
// one load, none may be raised while it has a descendant that is still lowered.
typedef struct xrt_interrupt {
  xrt_lock lock;
  _Atomic uint8_t state;
  xrt_queue waiters;
  struct xrt_interrupt* parent;  // Constant, and alive as long as this one is.
} xrt_interrupt;

// One thing that a waiter waits for, as a dump shows it.
typedef struct {
  const char* operation;
  enum {
    XRT_WAITS_FOR_NOTHING,
    XRT_WAITS_FOR_CHANNEL,
    XRT_WAITS_FOR_COROUTINE,
    XRT_WAITS_FOR_DESCRIPTOR
  } kind;
  const void* object;      // A channel or a coroutine.
  const char* name;        // A channel's, or NULL.
  size_t count, capacity;  // A channel's.
  int descriptor;
} xrt_wait_info;

// Fills in the thing numbered `index`, or returns false if there are not that many.
typedef bool (*xrt_describe)(const void* subject, size_t index, xrt_wait_info* info);

struct xrt_waiter {
  // What a winner touches comes first, to share a cache line with the node before it.
  _Atomic uint32_t state;
  int8_t outcome;     // An xwaitresult, written by the winner.
  bool is_coroutine;  // It never spins, and stays in its interrupt's queue between waits.
  uint16_t index;     // That of the node that won, written by the winner.
  const xrt_parker* parker;

  xrt_interrupt* interrupt;  // NULL if the wait cannot be cancelled.
  xrt_describe describe;
  const void* subject;
  xrt_backoff backoff;
  xrt_node watch;  // Its place in the interrupt's queue.
};

// Who is calling, in one register: a thread, with its interrupt if it has one, or else the running
// coroutine.
typedef struct {
  xrt_interrupt* interrupt;
} xrt_caller;

#define XRT_PLAIN_THREAD ((xrt_caller){NULL})
#define XRT_COROUTINE ((xrt_caller){(xrt_interrupt*)1})

XRT_INLINE bool is_coroutine(xrt_caller caller) {
  return caller.interrupt == XRT_COROUTINE.interrupt;
}

// The claiming side.

// Tries to become the winner, unless the state has one of the bits in `refuse`.
bool xrt_waiter_claim_unless(xrt_waiter* waiter, xwaitresult outcome, uint32_t refuse);

XRT_INLINE bool waiter_claim(xrt_waiter* waiter, xwaitresult outcome) {
  // Pairs with the store in xrt_waiter_arm() and with the unpinning of a waiter.
  if (unlikely(!compare_and_swap(&waiter->state, 0, XRT_CLAIMED))) {
    return xrt_waiter_claim_unless(waiter, outcome, XRT_CLAIMED);
  }
  waiter->outcome = (int8_t)outcome;
  return true;
}

// Whether a claim could succeed. A no stays true until the waiter's nodes have left their queues.
XRT_INLINE bool waiter_is_armed(const xrt_waiter* waiter) {
  return !(load_relaxed(&waiter->state) & XRT_CLAIMED);
}

XRT_INLINE void waiter_wake(xrt_waiter* waiter) { waiter->parker->wake(waiter); }

// Removes and returns the oldest node whose waiter can be claimed, or NULL. Lost nodes before it go
// too: stepping over them again and again would be quadratic.
XRT_INLINE xrt_node* queue_claim(xrt_queue* queue, xwaitresult outcome) {
  for (xrt_node* node; (node = queue_first(queue));) {
    xrt_waiter* waiter = node->waiter;
    uint16_t index = node->index;
    queue_remove_first(queue, node);
    if (likely(waiter_claim(waiter, outcome))) {
      waiter->index = index;
      return node;
    }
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

// Empties `queue` into `wakes`, and returns how many waiters it claimed.
size_t xrt_queue_claim_all(xrt_queue* queue, xwaitresult outcome, xrt_wakes* wakes);

// Raises `interrupt`, whose lock is held, and claims the waiters that answer to it.
void xrt_interrupt_raise(xrt_interrupt* interrupt, xrt_wakes* wakes);

// The waiting side.

// Whether `interrupt` or an ancestor is raised. Walks up the tree as far as it is pending.
bool xrt_interrupt_walk(const xrt_interrupt* interrupt);

XRT_INLINE bool interrupt_is_raised(const xrt_interrupt* interrupt) {
  // Pairs with xrt_interrupt_raise().
  return likely(interrupt) && unlikely(atomic_load(&interrupt->state) != XRT_LOWERED) &&
         xrt_interrupt_walk(interrupt);
}

// The last two checks of every wait: XWAIT_CANCELLED, XWAIT_TIMEOUT, or XWAIT_OK to go on waiting.
// Afterwards `*limit` is a deadline.
xwaitresult xrt_wait_verdict(const xrt_interrupt* interrupt, xrt_limit* limit);

// Opens `waiter` to claims and returns XWAIT_OK, after which it must park; or gives the verdict.
xwaitresult xrt_waiter_arm(xrt_waiter* waiter, xrt_limit* limit);

// A coroutine stays in its interrupt's queue, so arming it takes no lock: it opens its waiter and
// then reads the flag, while xrt_interrupt_raise() sets the flag and then claims. At least one of
// the two tries to claim, and if it is the other that succeeds, a wake is on its way. False if
// cancelled.
XRT_INLINE bool coroutine_waiter_arm(xrt_waiter* waiter) {
  store_seq_cst(&waiter->state, waiter->interrupt ? 0 : XRT_SHIELDED);  // Pairs with the claims.
  return likely(!interrupt_is_raised(waiter->interrupt)) ||
         !xrt_waiter_claim_unless(waiter, XWAIT_CANCELLED, XRT_CLAIMED);
}

// Waits for the outcome. XWAIT_OK and XWAIT_CLOSED come from node `waiter->index`, which has left
// its queue; every other node may still be in its own.
XRT_INLINE xwaitresult waiter_park(xrt_waiter* waiter, xrt_limit deadline) {
  return waiter->parker->park(waiter, deadline.value);
}

// The outcome of a wait that has ended. Cancellation beats the deadline even if it came second.
XRT_INLINE xwaitresult waiter_outcome(const xrt_waiter* waiter) {
  if (unlikely(waiter->outcome == XWAIT_TIMEOUT) && interrupt_is_raised(waiter->interrupt)) {
    return XWAIT_CANCELLED;
  }
  return (xwaitresult)waiter->outcome;
}

XRT_INLINE bool outcome_is_from_node(xwaitresult outcome) {
  return outcome == XWAIT_OK || outcome == XWAIT_CLOSED;
}

// The whole protocol for a wait in one queue. Called with `lock` held; returns with it released.
// `*registered` counts the nodes whose owners may still take the lock: a winner subtracts its own.
xwaitresult xrt_wait_in(xrt_queue* queue, xrt_lock* lock, uint32_t* registered, xrt_waiter* waiter,
                        xrt_limit limit);

#endif  // XRT_WAIT_INTERNAL_WAITER_H_
