#include "xrt/cosched/sim.h"

#include "xrt/cosched/internal/sched.h"

enum { CANDIDATES = 64, BUSY_SWITCHES = 65536 };

// Moves one of the first ready coroutines to the front. The bound keeps a switch O(1).
static void reorder(xcosched* sched) {
  xrt_simulation* simulation = &sched->simulation;
  if (++simulation->busy_switches == BUSY_SWITCHES) {
    simulation->busy_switches = 0;
    if (simulation->clock < XRT_DEADLINE_NEVER - XRT_SECOND)
      simulation->clock += BUSY_SWITCHES * XRT_MICROSECOND;
  }
  xrt_run_queue* ready = &sched->ready;
  xcoro *before = NULL, *chosen = NULL;
  uint32_t seen = 1;
  for (xcoro* each = ready->first; each->next && seen < CANDIDATES; each = each->next) {
    if (random_below(++seen) != 0) continue;
    before = each;
    chosen = each->next;
  }
  if (!chosen) return;
  before->next = chosen->next;
  if (ready->last == chosen) ready->last = before;
  chosen->next = ready->first;
  ready->first = chosen;
}

xcosched* xrtCoSchedCreateSim(uint64_t seed) {
  xcosched* sched = xrtCoSchedCreate();
  uint64_t random = seed ^ UINT64_C(0x5851f42d4c957f2d);  // A state of 0 would mean unseeded.
  if (sched)
    sched->simulation =
        (xrt_simulation){.reorder = reorder, .clock = XRT_SECOND, .random = random ? random : 1};
  return sched;
}
