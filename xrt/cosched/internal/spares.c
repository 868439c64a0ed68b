// Giving back the records and stacks that a scheduler keeps for future coroutines.

#include "xrt/cosched/internal/sched.h"

enum {
  KEPT_WHEN_EMPTY = 64,
  // Nobody sweeps a scheduler that is not being driven, so it takes more waves to make that keep
  // more. Each further one doubles it.
  REPEATS_TO_KEEP_UNDRIVEN = 4,
  MAX_DOUBLINGS = 7,
};

static void free_spare_records(xcosched* sched, size_t keep) {
  while (sched->spare_count > keep) xrt_coroutine_free(take_spare_record(sched));
}

// The resources of which the scheduler has more than `count` coroutines need.
static unsigned surplus(const xcosched* sched, size_t count) {
  size_t bytes = count * XRT_STACK_DEFAULT;
  return (sched->spare_count > count ? XRT_RECORDS : 0) |
         (sched->stacks.spare_bytes > bytes ? XRT_STACK_ADDRESSES : 0) |
         (sched->stacks.warm_bytes > bytes ? XRT_STACK_MEMORY : 0);
}

void xrt_sched_trim(xcosched* sched, size_t keep) {
  free_spare_records(sched, keep);
  if (keep == 0) xrt_arena_trim(sched->arena);
  xrt_stacks_trim(&sched->stacks, keep * XRT_STACK_DEFAULT);
  if (sched->timers.capacity > keep) xrt_timers_free(&sched->timers);
}

void xrt_sched_trim_empty(xcosched* sched, bool stays_in_loop) {
  xrt_waves* waves = &sched->waves;
  size_t keep = KEPT_WHEN_EMPTY;
  if (waves->repeats > REPEATS_TO_KEEP_UNDRIVEN) {
    keep <<= min_size(waves->repeats - REPEATS_TO_KEEP_UNDRIVEN, MAX_DOUBLINGS);
    if (surplus(sched, KEPT_WHEN_EMPTY)) {
      waves->has_emptied = true;
      waves_plan_sweep(waves);
    }
  } else if (sched->timers.capacity > XRT_MANY_RECORDS) {
    // After a spike, each spare record or stack could keep a whole block of an arena. The timer
    // heap has had room for all that were alive at once.
    keep = 0;
  }
  unsigned resources = surplus(sched, keep);
  if (resources && stays_in_loop && waves_keep(waves, resources)) return;
  xrt_sched_trim(sched, keep);
  if (resources) waves_note_giving_back(waves, resources);  // Afterwards, as that can take long.
}

// The sweeps go on while one would find something, were nothing needed meanwhile. If that ends
// because everything is in use, the waves are not over.
void xrt_sched_sweep(xcosched* sched) {
  xrt_waves* waves = &sched->waves;
  bool has_paused = xrt_clock_now() - waves->sweep_at > XRT_SWEEP_INTERVAL;
  bool stays_busy = sched->alive && !waves->has_emptied;
  size_t keep = stays_busy ? XRT_CACHED : KEPT_WHEN_EMPTY;
  bool had_surplus = surplus(sched, keep);

  size_t needed = sched->spare_count - sched->idle_spares;
  free_spare_records(sched, needed > keep ? needed : keep);
  sched->idle_spares = sched->spare_count;
  bool has_kept_stacks = xrt_stacks_sweep(&sched->stacks, keep * XRT_STACK_DEFAULT);

  bool has_kept = sched->spare_count > keep || has_kept_stacks;
  if (has_paused || (had_surplus && !has_kept)) waves->repeats = 0;
  if (stays_busy && waves->repeats > REPEATS_TO_KEEP_UNDRIVEN)
    waves->repeats = REPEATS_TO_KEEP_UNDRIVEN;
  waves->sweep_at = XRT_DEADLINE_NEVER;
  if (has_kept || (sched->alive && waves->has_emptied)) waves_plan_sweep(waves);
  waves->has_emptied = false;
}
