// A scheduler's timers, for its thread only: a heap by deadline, and among equals by age. Room is
// reserved beforehand, so that starting a timer cannot fail.

#ifndef XRT_COSCHED_INTERNAL_TIMERS_H_
#define XRT_COSCHED_INTERNAL_TIMERS_H_

#include "xrt/platform/internal/atomics.h"
#include "xrt/wait/wait.h"

// All zeroes is stopped.
typedef struct {
  size_t position;  // In the heap, counted from 1.
} xrt_timer;

typedef struct {
  xdeadline deadline;
  uint64_t age;
  xrt_timer* timer;
} xrt_timer_entry;

// All zeroes is empty.
typedef struct {
  xrt_timer_entry* heap;
  size_t count;
  size_t capacity;
  uint64_t started;
} xrt_timers;

// Doubles the room, or fails with XERR_MEMORY.
bool xrt_timers_grow(xrt_timers* timers);

// Frees the room. No timer is running.
void xrt_timers_free(xrt_timers* timers);

void xrt_timer_start(xrt_timers* timers, xrt_timer* timer, xdeadline deadline);
void xrt_timer_stop(xrt_timers* timers, xrt_timer* timer);

XRT_INLINE xdeadline timer_deadline(const xrt_timers* timers, const xrt_timer* timer) {
  return timer->position ? timers->heap[timer->position - 1].deadline : XRT_DEADLINE_NEVER;
}

XRT_INLINE xdeadline timers_earliest(const xrt_timers* timers) {
  return timers->count ? timers->heap[0].deadline : XRT_DEADLINE_NEVER;
}

#endif  // XRT_COSCHED_INTERNAL_TIMERS_H_
