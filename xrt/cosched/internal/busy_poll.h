// Whether a scheduler that has nothing to run goes on polling for a moment, before it sleeps. This
// is policy only: any answer is correct.
//
// Waking a thread takes longer than a round trip between two that are awake. But polling in vain
// burns time, and may keep the very peer from the processor. So each try in vain doubles the number
// of waits that go straight to sleep, and each that succeeds halves it.

#ifndef XRT_COSCHED_INTERNAL_BUSY_POLL_H_
#define XRT_COSCHED_INTERNAL_BUSY_POLL_H_

#include "xrt/cosched/internal/sched.h"

// Starts as zeroes.
typedef struct {
  uint16_t waits_to_skip;
  uint8_t doublings;
  bool has_succeeded;  // At the last try.
} xrt_busy_poll;

// As xrt_sched_spin(), for a scheduler that waits for descriptors.
bool xrt_busy_poll_spin(xrt_busy_poll* self, xcosched* sched, xdeadline deadline);

#endif  // XRT_COSCHED_INTERNAL_BUSY_POLL_H_
