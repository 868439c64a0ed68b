// How a thread passes the time before it sleeps. This is policy only: any answer is correct.

#ifndef XRT_WAIT_INTERNAL_BACKOFF_H_
#define XRT_WAIT_INTERNAL_BACKOFF_H_

#include "xrt/wait/internal/base.h"
#include "xrt/wait/wait.h"

// What the thread looks at between steps.
typedef enum {
  XRT_BACKOFF_RING,     // A count that the other side keeps writing: each look slows it down.
  XRT_BACKOFF_HANDOFF,  // A word that is written once, to end the wait: looking is free.
  XRT_BACKOFF_GLANCE,   // A queue in which the peer would be, unless it glances too. Never yields.
  XRT_BACKOFF_LOCK,     // A lock.
} xrt_backoff_kind;

// The progress of one wait. Starts as zeroes.
typedef struct {
  uint16_t pauses;
  uint16_t yields;
} xrt_backoff;

// What a thread has learned from its earlier waits. Starts as zeroes.
typedef struct {
  xdeadline no_yield_until;
  xdeadline last_strike;
  uint32_t waits;
  uint8_t strikes;
  uint8_t long_sleeps;
  uint8_t processors;  // 1, 2 for more, or 0 before the first look.
} xrt_habits;

// Lets a little time pass and returns true, or returns false at once when it is time to sleep.
bool xrt_backoff_step(xrt_backoff* backoff, xrt_backoff_kind kind);

// Reports that the thread slept from `since`, on the real clock, until now.
void xrt_backoff_slept(xdeadline since);

#endif  // XRT_WAIT_INTERNAL_BACKOFF_H_
