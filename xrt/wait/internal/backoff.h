// How a thread passes the time before it sleeps. This is policy only: any answer is correct.

#ifndef XRT_WAIT_INTERNAL_BACKOFF_H_
#define XRT_WAIT_INTERNAL_BACKOFF_H_

#include "xrt/platform/internal/atomics.h"
#include "xrt/wait/wait.h"

// What the thread looks at between steps.
typedef enum {
  XRT_BACKOFF_RING,     // A count that the other side keeps writing: each look slows it down.
  XRT_BACKOFF_HANDOFF,  // A word that is written once, to end the wait: looking is free.
  XRT_BACKOFF_SEAT,     // A seat, whose line the peer needs until it sits down too. Never yields.
  XRT_BACKOFF_GLANCE,   // A queue in which the peer would be, unless it glances too. Never yields.
  XRT_BACKOFF_LOCK,     // A lock.
} xrt_backoff_kind;

// The progress of one wait. Starts as zeroes.
typedef struct {
  xdeadline since;  // On the real clock.
  uint16_t glances;
  uint16_t yields;
  bool begun;
  bool persists;
  bool skips_spinning;
  bool skips_yielding;
} xrt_backoff;

// What a thread has learned from its earlier waits. Starts as zeroes.
typedef struct {
  xdeadline no_yield_until;
  uint16_t waits;
  uint8_t strikes;
  uint8_t sleeps;       // Waits in a row that ended in one.
  uint8_t long_sleeps;  // The same, up to 2.
  bool has_company;     // Another processor may be running a peer.
  uint8_t outspun;      // Waits in a row that spinning did not see out, from one that yielded.
  bool has_yielded;     // Since its last wait began.
  bool has_slept;       // The same.
  bool has_roused;      // Since then it has woken a sleeper; the waker sets this.
} xrt_habits;

// Lets a little time pass and returns true, or returns false at once when it is time to sleep.
bool xrt_backoff_step(xrt_backoff* backoff, xrt_backoff_kind kind);

// Whether spinning is likely to see a wait out.
bool xrt_backoff_pays(void);

// Pauses for about as long as a streaming peer needs for a fair part of a ring of `slots`.
void xrt_backoff_hold(size_t slots);

// Reports that the thread slept from `since`, on the real clock, until now.
void xrt_backoff_slept(xdeadline since);

#endif  // XRT_WAIT_INTERNAL_BACKOFF_H_
