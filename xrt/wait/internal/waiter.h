// The one way to wait.
//
//  1. Holding the lock of each thing that it waits for, the blocked party arms its waiter
//     (waiter_arm), appends a node to each thing's queue, unlocks and parks (waiter_park).
//  2. Whoever would end the wait, be it a peer, a close, an interrupt or the deadline, first claims
//     the waiter. One claim succeeds. Only that winner moves a value, and only it wakes the waiter,
//     after it has unlocked.
//  3. The waiter takes its other nodes out of their queues, and never touches the winner's again.
//
// A waiter does not return between a claim and the winner's wake, so its stack and its nodes are
// the winner's to use for that time.

#ifndef XRT_WAIT_INTERNAL_WAITER_H_
#define XRT_WAIT_INTERNAL_WAITER_H_

#include "xrt/wait/internal/backoff.h"
#include "xrt/wait/internal/base.h"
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

// A one-shot flag that ends the waits that answer to it with XWAIT_CANCELLED. Its lock is taken
// after that of the thing waited for. All zeroes is lowered.
typedef struct {
  xrt_lock lock;
  atomic_bool raised;
  xrt_queue waiters;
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

// Who is calling: a coroutine, or else a thread. Passed in registers.
typedef struct {
  xrt_waiter* coroutine;
  xrt_interrupt* interrupt;  // The thread's, or NULL.
} xrt_caller;

#define XRT_PLAIN_THREAD ((xrt_caller){NULL, NULL})

// The claiming side.

// Tries to become the winner, unless the state has one of the bits in `refuse`.
XRT_INLINE bool waiter_claim_unless(xrt_waiter* waiter, xwaitresult outcome, uint32_t refuse) {
  uint32_t state = 0;
  // Pairs with the store in waiter_arm() and with the unpinning of a waiter.
  while (!atomic_compare_exchange_strong(&waiter->state, &state, state | XRT_CLAIMED)) {
    if (state & refuse) return false;
    if (unlikely(state & XRT_PINNED)) {
      xrt_futex_wait(&waiter->state, state, XRT_DEADLINE_NEVER);
      state = 0;
    }
  }
  waiter->outcome = (int8_t)outcome;
  return true;
}

XRT_INLINE bool waiter_claim(xrt_waiter* waiter, xwaitresult outcome) {
  return waiter_claim_unless(waiter, outcome, XRT_CLAIMED);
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
    bool won = waiter_claim(node->waiter, outcome);
    queue_remove(queue, node);
    if (won) {
      node->waiter->index = node->index;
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

XRT_INLINE void wakes_deliver(xrt_wakes wakes) {
  if (!wakes.first) return;
  for (xrt_node* node = wakes.first; node != wakes.last;) {
    xrt_node* next = node->next;  // The node is gone once its waiter is awake.
    waiter_wake(node->waiter);
    node = next;
  }
  waiter_wake(wakes.last->waiter);
}

// Empties `queue` into `wakes`, and returns how many waiters it claimed.
size_t xrt_queue_claim_all(xrt_queue* queue, xwaitresult outcome, xrt_wakes* wakes);

// Raises `interrupt`, whose lock is held, and claims the waiters that answer to it.
void xrt_interrupt_raise(xrt_interrupt* interrupt, xrt_wakes* wakes);

// The waiting side.

XRT_INLINE bool interrupt_is_raised(const xrt_interrupt* interrupt) {
  // Pairs with the store in xrt_interrupt_raise().
  return interrupt && atomic_load(&interrupt->raised);
}

// The last two checks of every wait: XWAIT_CANCELLED, XWAIT_TIMEOUT, or XWAIT_OK to go on waiting.
// Afterwards `*limit` is a deadline, unless the result is XWAIT_CANCELLED.
XRT_INLINE xwaitresult wait_verdict(const xrt_interrupt* interrupt, xrt_limit* limit) {
  bool late = limit_passed(limit);  // First, since a cancel that comes meanwhile beats it.
  if (interrupt_is_raised(interrupt)) return XWAIT_CANCELLED;
  return late ? XWAIT_TIMEOUT : XWAIT_OK;
}

// Joins a thread's waiter to its interrupt, or returns false if that is raised.
bool xrt_waiter_watch(xrt_waiter* waiter);

// Opens `waiter` to claims and returns XWAIT_OK, after which it must park; or gives the verdict.
XRT_INLINE xwaitresult waiter_arm(xrt_waiter* waiter, xrt_limit* limit) {
  xwaitresult verdict = wait_verdict(waiter->interrupt, limit);
  if (verdict != XWAIT_OK) return verdict;
  if (!waiter->interrupt) {
    store_relaxed(&waiter->state, waiter->is_coroutine ? XRT_SHIELDED : 0);
  } else if (!waiter->is_coroutine) {
    store_relaxed(&waiter->state, 0);
    if (!xrt_waiter_watch(waiter)) return XWAIT_CANCELLED;
  } else {
    // We arm and then read the flag; xrt_interrupt_raise() sets the flag and then claims. So at
    // least one of us tries to claim, and if it is the other that succeeds, a wake is on its way.
    atomic_store(&waiter->state, 0);
    if (unlikely(interrupt_is_raised(waiter->interrupt)) && waiter_claim(waiter, XWAIT_CANCELLED)) {
      return XWAIT_CANCELLED;
    }
  }
  return XWAIT_OK;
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
