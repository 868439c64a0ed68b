// When a scheduler keeps more records and stacks than its caches hold.
//
// What a spike leaves beyond the caches goes back to the system at once. But work that comes in
// *waves* would then pay microseconds for each coroutine, to make again what was just given back.
// Once that has happened the scheduler keeps records and address space, and once it has happened
// twice in a row, the stacks' memory too. It *sweeps* instead: ten times a second, it gives back
// what has not been needed since the last time.

#ifndef XRT_COSCHED_INTERNAL_WAVES_H_
#define XRT_COSCHED_INTERNAL_WAVES_H_

#include "xrt/wait/internal/limit.h"

#define XRT_SWEEP_INTERVAL (100 * XRT_MILLISECOND)

typedef enum {
  XRT_RECORDS = 1 << 0,
  XRT_STACK_ADDRESSES = 1 << 1,
  XRT_STACK_MEMORY = 1 << 2,
} xrt_resource;

typedef struct {
  unsigned given_back;  // The resources, since one last had to be made again.
  unsigned repeats;     // How often in a row that came soon afterwards.
  bool has_emptied;     // Since the last sweep, the scheduler has kept more with no coroutine left.
  xdeadline given_back_at;
  xdeadline sweep_at;  // Or never.
} xrt_waves;

XRT_INLINE void waves_note_giving_back(xrt_waves* waves, unsigned resources) {
  waves->given_back |= resources;
  waves->given_back_at = xrt_clock_now();
}

// The cache of `resource` was empty. A simulation must not depend on real time, and so never keeps.
XRT_INLINE void waves_note_shortage(xrt_waves* waves, xrt_resource resource, bool is_simulated) {
  if (likely(!(waves->given_back & resource)) || is_simulated) return;
  bool is_soon = xrt_clock_now() - waves->given_back_at < XRT_SWEEP_INTERVAL;
  waves->repeats = is_soon ? waves->repeats + 1 : 0;
  waves->given_back = 0;
}

XRT_INLINE void waves_plan_sweep(xrt_waves* waves) {
  if (unlikely(waves->sweep_at == XRT_DEADLINE_NEVER)) {
    waves->sweep_at = xrt_clock_now() + XRT_SWEEP_INTERVAL;
  }
}

// The cache of `resources` is full. Returns whether to keep more, and otherwise the caller gives
// back.
XRT_INLINE bool waves_keep(xrt_waves* waves, unsigned resources) {
  if (waves->repeats < (resources & XRT_STACK_MEMORY ? 2U : 1U)) {
    waves_note_giving_back(waves, resources);
    return false;
  }
  waves_plan_sweep(waves);
  return true;
}

#endif  // XRT_COSCHED_INTERNAL_WAVES_H_
