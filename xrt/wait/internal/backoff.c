// A wait spins, then yields, then sleeps. Spinning catches a peer that is running on another
// processor, and yielding one that is queued on this one; either saves the tens of microseconds
// that a sleep costs. Each can also do harm, so each is given up while it does not pay:
//
//  * Spinning burns time when messages are far apart. After two long sleeps in a row a thread goes
//    straight to sleep, until a wait is short again.
//  * A yield may hand a whole time slice to a thread that is no peer, or is busy computing, whereas
//    a sleeper would be woken ahead of it. But slow yields are harmless when there are simply more
//    threads than processors. The pulse tells the two apart: it beats whenever this process's
//    threads wait for each other, and a slow yield during which it stood still is a strike. Strikes
//    that come close together ban yielding, for up to a second.
//  * Two peers can get stuck waking each other, if a wake-up takes longer than they are willing to
//    wait. So a thread that has just woken a sleeper persists for longer, less and less often if
//    that does not help.
//  * A thread whose waits keep ending in a yield shares a processor with its peer. It mostly skips
//    the spinning, and now and then sleeps: a wake-up is the kernel's occasion to find it an idle
//    one.

#include "xrt/wait/internal/backoff.h"

#include "xrt/platform/internal/thread.h"
#include "xrt/wait/internal/limit.h"
#include "xrt/wait/internal/self.h"

// Times are in nanoseconds, because a pause takes from 3 to 50 depending on the processor.
enum {
  MIN_HOLD = 100,
  HOLD_PER_SLOT = 4,
  MAX_HOLD = 2000,
  YIELDS = 16,
  WAITS_PER_TRIAL = 8,  // Of spinning, once it has stopped working.
  PERSISTENCE = 100 * 1000,
  LONG_SLEEP = 200 * 1000,
  SLOW_YIELD = 500 * 1000,
  CLOSE_STRIKES = 20 * 1000 * 1000,
  WAITS_PER_BEAT = 32,
  WAITS_PER_CENSUS = 4096,
};

static const struct {
  uint16_t spin;
  uint8_t weight;   // On the pulse: a wait for a ring stands for many messages.
  uint8_t glances;  // Looks that are one pause apart, before the clock is read at all.
  uint8_t gap;      // Between the later looks.
  bool widens;      // The gap grows by the time spent.
  bool yields;
} styles[] = {
    [XRT_BACKOFF_RING] = {2000, 8, 8, 100, true, true},
    [XRT_BACKOFF_HANDOFF] = {2000, 1, 8, 0, false, true},
    [XRT_BACKOFF_SEAT] = {2000, 1, 0, 45, false, false},
    [XRT_BACKOFF_GLANCE] = {1000, 1, 8, 0, false, false},
    [XRT_BACKOFF_LOCK] = {2000, 1, 8, 100, true, true},
};

static _Alignas(XRT_CACHE_LINE) _Atomic uint32_t pulse;

static void beat(void) { atomic_fetch_add_explicit(&pulse, 1, memory_order_relaxed); }

static void count_wait(xrt_habits* habits, xrt_backoff_kind kind) {
  unsigned before = habits->waits;
  habits->waits += styles[kind].weight;
  if (before % WAITS_PER_CENSUS < styles[kind].weight)
    habits->has_company = xrt_thread_processors() > 1;
  if (before % WAITS_PER_BEAT < styles[kind].weight) beat();
}

// Pauses at least once.
static void pause_until(xdeadline end) {
  do {
    cpu_relax();
  } while (end != 0 && xrt_clock_now() < end);
}

static void yield(xrt_habits* habits, xdeadline before) {
  uint32_t beats = load_relaxed(&pulse);
  habits->has_yielded = true;
  xrt_thread_yield();
  xdeadline now = xrt_clock_now();
  int64_t lost = now - before;
  if (lost < SLOW_YIELD || (load_relaxed(&pulse) - beats) * (int64_t)SLOW_YIELD > lost + SLOW_YIELD)
    return;
  bool again = before - habits->no_yield_until < CLOSE_STRIKES;
  habits->strikes = again ? habits->strikes + (habits->strikes < 3) : 0;
  int64_t ban = again ? lost << (4 * habits->strikes) : 0;
  habits->no_yield_until = now + (ban < XRT_SECOND ? ban : XRT_SECOND);
}

// Whether a count that wraps at 256 is 0, 1, 2, 4, ...
static bool is_milestone(uint8_t count) { return (count & (count - 1)) == 0; }

static void begin(xrt_habits* habits, xrt_backoff* backoff, xrt_backoff_kind kind) {
  backoff->begun = true;
  count_wait(habits, kind);
  if (kind == XRT_BACKOFF_LOCK) return;
  if (!habits->has_slept) habits->sleeps = habits->long_sleeps = 0;
  backoff->persists = habits->has_roused && habits->has_company && is_milestone(habits->sleeps);
  bool outspun = habits->has_yielded || (habits->has_slept && habits->outspun);
  habits->outspun = outspun && habits->has_company ? habits->outspun + 1 : 0;
  backoff->skips_spinning = habits->outspun > 1 && habits->outspun % WAITS_PER_TRIAL != 0;
  backoff->skips_yielding = habits->outspun >= WAITS_PER_TRIAL && is_milestone(habits->outspun);
  habits->has_yielded = habits->has_slept = habits->has_roused = false;
}

bool xrt_backoff_step(xrt_backoff* backoff, xrt_backoff_kind kind) {
  xrt_habits* habits = &xrt_self.habits;
  // In a simulation no peer runs meanwhile, and the number of looks must not depend on real time.
  if (xrt_self.virtual_clock) return false;
  if (!backoff->begun) begin(habits, backoff, kind);
  if (habits->long_sleeps >= 2 && !backoff->persists && kind != XRT_BACKOFF_LOCK) return false;
  bool spins = habits->has_company && !backoff->skips_spinning;
  if (spins && backoff->glances < styles[kind].glances) {
    backoff->glances++;
    cpu_relax();
    return true;
  }
  xdeadline now = xrt_clock_now();
  if (backoff->since == 0) backoff->since = now;
  int64_t spent = now - backoff->since;
  if (spins && spent < styles[kind].spin) {
    pause_until(styles[kind].gap ? now + styles[kind].gap + spent * styles[kind].widens : 0);
    return true;
  }
  if (!styles[kind].yields || backoff->skips_yielding) return false;
  bool persists = backoff->persists && spent < PERSISTENCE;
  if (now < habits->no_yield_until) return persists;
  if (backoff->yields >= YIELDS && !persists) return false;
  if (backoff->yields++ == 0) beat();
  yield(habits, now);
  return true;
}

bool xrt_backoff_pays(void) {
  return xrt_self.habits.has_company && xrt_self.habits.long_sleeps < 2;
}

void xrt_backoff_hold(size_t slots) {
  count_wait(&xrt_self.habits, XRT_BACKOFF_RING);
  if (!xrt_backoff_pays()) return;
  size_t counted = min_size(slots, (MAX_HOLD - MIN_HOLD) / HOLD_PER_SLOT);
  pause_until(xrt_clock_now() + MIN_HOLD + (int64_t)counted * HOLD_PER_SLOT);
}

void xrt_backoff_slept(xdeadline since) {
  xrt_habits* habits = &xrt_self.habits;
  habits->has_slept = true;
  habits->sleeps++;
  bool is_long = xrt_clock_now() - since >= LONG_SLEEP;
  habits->long_sleeps = is_long ? habits->long_sleeps + (habits->long_sleeps < 2) : 0;
}
