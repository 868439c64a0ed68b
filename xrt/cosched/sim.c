#include "xrt/cosched/sim.h"

#include "xrt/cosched/internal/sched.h"

enum { CANDIDATES = 64, BUSY_SWITCHES = 65536 };

// The earlier of `until` and the next deadline of a token.
static xdeadline next_stop(const xrt_virtual_clock* clock, xdeadline until) {
  lock_acquire(&clock->deadlines->lock);
  xdeadline earliest = deadlines_earliest(clock->deadlines);
  lock_release(&clock->deadlines->lock);
  return earliest < until ? earliest : until;
}

static bool advance(xrt_virtual_clock* clock, xdeadline until) {
  xdeadline stop = next_stop(clock, until);
  if (stop == XRT_DEADLINE_NEVER) return false;
  if (stop > clock->now) clock->now = stop;
  return xrt_deadlines_cancel_next(clock->deadlines, stop);
}

// Cancels all the tokens whose deadline is not after `until`, each at its own time.
static void advance_fully(xrt_virtual_clock* clock, xdeadline until) {
  while (advance(clock, until)) {
  }
}

// Moves one of the first ready coroutines to the front. The bound keeps a switch O(1).
static void reorder(xcosched* sched) {
  xrt_simulation* simulation = &sched->simulation;
  if (++simulation->busy_switches == BUSY_SWITCHES) {
    simulation->busy_switches = 0;
    xdeadline now = simulation->clock.now;
    if (now < XRT_DEADLINE_NEVER - XRT_SECOND) {
      advance_fully(&simulation->clock, now + BUSY_SWITCHES * XRT_MICROSECOND);
    }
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

// How long the kernel may take, in real time, over what TCP sockets are still waiting for. Loopback
// usually delivers within the sender's system call, but may leave that to a kernel thread.
#define DELIVERY_TIME XRT_MILLISECOND
#define TCP_TIMER_TIME (500 * XRT_MILLISECOND)   // Its timers, corking among them, take 200 ms.
#define RECONNECT_TIME (4500 * XRT_MILLISECOND)  // A connect that met a full backlog tries again.

// The long waits are spent only where they may be needed, since the clock jumps often.
static int64_t time_for_tcp(const xrt_simulated_tcp* tcp, bool is_last_chance) {
  if (tcp->waits == 0) return 0;
  if (tcp->connects && (tcp->has_accepted || is_last_chance)) return RECONNECT_TIME;
  if (is_last_chance) return TCP_TIMER_TIME;
  return tcp->has_sent ? DELIVERY_TIME : 0;
}

// Lets the network settle, which takes no virtual time, and only then moves the clock on.
static bool idle(xcosched* sched, xdeadline deadline) {
  xrt_simulation* simulation = &sched->simulation;
  deadline = next_stop(&simulation->clock, deadline);
  int64_t allowance = time_for_tcp(&simulation->tcp, deadline == XRT_DEADLINE_NEVER);
  for (xdeadline end = xrt_clock_now() + allowance; allowance && xrt_clock_now() < end;) {
    if (!sched->reactor_ops->is_busy(sched->reactor)) break;
    if (!sched->reactor_ops->poll(sched->reactor, end)) return false;
    if (sched->ready.first) return true;
  }
  simulation->tcp.has_sent = simulation->tcp.has_accepted = false;
  if (deadline == XRT_DEADLINE_NEVER) {
    return fail(XERR_STATE, "deadlock: nothing in the simulation is ready, and no timer is left");
  }
  advance_fully(&simulation->clock, deadline);
  simulation->busy_switches = 0;
  return true;
}

xcosched* xrtCoSchedCreateSim(uint64_t seed) {
  xcosched* sched = xrtCoSchedCreate();
  uint64_t random = seed ^ UINT64_C(0x5851f42d4c957f2d);  // A state of 0 would mean unseeded.
  if (!sched) return NULL;
  xrt_virtual_clock clock = {XRT_SECOND, advance, &sched->simulation.deadlines};
  sched->simulation = (xrt_simulation){
      .reorder = reorder, .idle = idle, .clock = clock, .random = random ? random : 1};
  return sched;
}
