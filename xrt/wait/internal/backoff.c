// A wait spins, then yields, then sleeps. Spinning catches a peer that is running on another
// processor, and yielding one that is queued on this one; either saves the tens of microseconds
// that a sleep costs. Each can also do harm, so each thread does it only while it pays:
//
//  * Spinning burns time when messages are far apart. After two long sleeps in a row a thread goes
//    straight to sleep, until a wait is short again.
//  * A check takes a cache line from a peer that is at work on it. So such checks are *spaced*, by
//    about the time that it takes to fetch a line. That differs fourfold between the cores of one
//    machine, so each thread keeps measuring it.
//  * A yield may hand a whole time slice to a thread that is no peer, or is busy computing, whereas
//    a sleeper would be woken ahead of it. So a thread starts without yielding, and takes it up
//    only while its sleeps follow each other within microseconds.
//  * Even then the slices may go to strangers. But slow yields are harmless when there are simply
//    more threads than processors. A counter of activity tells the two apart: it goes up whenever
//    this process's threads wait for each other, and a slow yield during which it stood still was
//    wasted. Wasted yields that come close together ban yielding, for up to a second.
//  * Two peers can get stuck waking each other, if a wake-up takes longer than they are willing to
//    wait. So a thread that sleeps often and has just woken a sleeper persists for longer, less and
//    less often if that does not help.
//  * A thread whose waits keep ending in a yield shares a processor with its peer. It mostly skips
//    the spinning, and now and then sleeps: a wake-up is the kernel's occasion to find it an idle
//    one.
//
// A sleep counts as long or quick for each of the waits that were served before it, or else a long
// queue would look like a quiet one.

#include "xrt/wait/internal/backoff.h"

#include "xrt/platform/internal/atomics.h"
#include "xrt/platform/internal/clock.h"
#include "xrt/platform/internal/thread.h"
#include "xrt/wait/internal/self.h"

#define PERSISTENCE (60 * XRT_MICROSECOND)
#define QUICK_SLEEP (30 * XRT_MICROSECOND)
#define LONG_SLEEP (200 * XRT_MICROSECOND)
#define SLOW_YIELD (500 * XRT_MICROSECOND)
#define CLOSE_TOGETHER (20 * XRT_MILLISECOND)
#define LONGEST_BAN XRT_SECOND

enum {
  MAX_YIELDS = 16,
  LONG_SLEEPS_TO_STOP_SPINNING = 2,
  QUICK_SLEEPS_TO_YIELD = 2,
  MAX_QUICK_SLEEPS = 7,
  WAITS_PER_SPIN_TRIAL = 8,  // Once spinning has stopped working.
  WAITS_PER_ACTIVITY = 32,
  ACTIVITY_PER_UPDATE = 8,  // Each update takes the counter's cache line from another thread.
  WAITS_PER_PROCESSOR_COUNT = 4096,
  BAN_DOUBLINGS_PER_LEVEL = 4,
  MAX_BAN_LEVEL = 3,
  ARRIVALS_PER_SAMPLE = 16,
};

// In nanoseconds.
enum {
  FREE_CHECK_INTERVAL = 25,
  MIN_FETCH_TIME = 40,  // These include a reading of the clock.
  MAX_FETCH_TIME = 440,
  FETCH_TIME_STEP = 8,
  RATE_UNIT = 1024,
};

// What the thread has learned from its earlier waits. The counts wrap.
static _Thread_local struct {
  int64_t no_yield_until;
  int64_t woke_at;      // From its last sleep.
  uint32_t checked_at;  // The low bits of the clock, if the check under way is being timed, or 0.
  uint16_t slow_fetch;  // By how much fetching a peer's cache line exceeds MIN_FETCH_TIME.
  uint16_t pause_rate;  // How many pause instructions take RATE_UNIT.
  uint16_t waits;
  uint16_t vain_persists;  // Chances to persist, since it last saw a wait out.
  uint8_t arrivals;
  uint8_t ban_level;
  uint8_t long_sleeps;     // Waits in a row that ended in one.
  uint8_t quick_sleeps;    // Goes up with one that soon follows the last; a slow one halves it.
  uint8_t failed_spins;    // Waits in a row that spinning did not see out, from one that yielded.
  bool is_multiprocessor;  // Another processor may be running a peer.
  bool sleeps_often;
  bool persists;
  bool is_asleep;
  bool has_given_up;  // Since its last wait began, as are the rest.
  bool has_persisted;
  bool has_yielded;
  bool has_slept;
  bool has_woken_a_sleeper;
} history XRT_TLS_MODEL;

// Relaxed: a stale value only makes for a worse guess.
static _Alignas(XRT_CACHE_LINE) _Atomic uint32_t activity;

static bool messages_are_rare(void) { return history.long_sleeps >= LONG_SLEEPS_TO_STOP_SPINNING; }

// ---- Spinning. It counts pauses, since reading the clock takes longer than some whole steps.

static void relax(uint32_t pauses) {
  while (pauses--) cpu_relax();
}

// The best of a few tries, since any may be interrupted.
static uint16_t measure_pause_rate(void) {
  enum { TRIES = 3, PAUSES = 32 };
  uint32_t best = PAUSES * RATE_UNIT;
  for (int i = 0; i < TRIES; i++) {
    int64_t start = xrt_clock_now();
    relax(PAUSES);
    uint32_t time = (uint32_t)(xrt_clock_now() - start);
    if (time < best) best = time;
  }
  return (uint16_t)(PAUSES * RATE_UNIT / (best < PAUSES ? PAUSES : best));
}

// About what a peer needs to fetch the line and make its own call. The constants are fitted to
// ping-pong, between cores that share a cache and between cores that do not.
static uint32_t spacing(void) {
  enum { NEAREST = 53, EIGHTHS_OF_FETCH = 5, EIGHT = 8 };
  return NEAREST + history.slow_fetch * EIGHTHS_OF_FETCH / EIGHT;
}

static void spin(xrt_backoff* backoff, const xrt_backoff_style* style) {
  if (!history.pause_rate) history.pause_rate = measure_pause_rate();
  uint32_t time = style->is_spaced ? spacing() : FREE_CHECK_INTERVAL;
  uint32_t lead = backoff->spun == 0 ? backoff->lead : 0;
  backoff->spun += time;
  relax(1 + (time + lead) * history.pause_rate / RATE_UNIT);
  if (style->is_spaced && history.arrivals % ARRIVALS_PER_SAMPLE == 0) {
    history.checked_at = (uint32_t)xrt_clock_now();
  }
}

// Each sample moves the estimate one step towards it, so that it settles on their median.
XRT_COLD void xrt_backoff_report_arrival(void) {
  if (history.arrivals++ % ARRIVALS_PER_SAMPLE != 0 || !history.checked_at) return;
  uint32_t estimate = MIN_FETCH_TIME + history.slow_fetch;
  if ((uint32_t)xrt_clock_now() - history.checked_at > estimate) {
    if (estimate < MAX_FETCH_TIME) history.slow_fetch += FETCH_TIME_STEP;
  } else if (estimate > MIN_FETCH_TIME) {
    history.slow_fetch -= FETCH_TIME_STEP;
  }
}

bool xrt_backoff_spinning_pays(void) { return history.is_multiprocessor && !messages_are_rare(); }

// ---- Yielding.

static void yield(int64_t before) {
  uint32_t activity_before = load_relaxed(&activity);
  history.has_yielded = true;
  xrt_thread_yield();
  int64_t now = xrt_clock_now();
  int64_t lost = now - before;
  if (lost < SLOW_YIELD) return;
  int64_t accounted_for = (load_relaxed(&activity) - activity_before) * SLOW_YIELD;
  if (accounted_for > lost + SLOW_YIELD) return;

  bool again = before - history.no_yield_until < CLOSE_TOGETHER;
  history.ban_level = again ? history.ban_level + (history.ban_level < MAX_BAN_LEVEL) : 0;
  int64_t ban = again ? lost << (BAN_DOUBLINGS_PER_LEVEL * history.ban_level) : 0;
  history.no_yield_until = now + (ban < LONGEST_BAN ? ban : LONGEST_BAN);
}

// The step of a wait that has done its spinning.
static bool yield_or_persist(xrt_backoff* backoff, bool may_persist) {
  int64_t now = xrt_clock_now();
  if (backoff->since == 0) backoff->since = (uint32_t)now;
  bool persists = may_persist && (uint32_t)now - backoff->since < PERSISTENCE;
  history.has_persisted |= persists;
  if (history.quick_sleeps < QUICK_SLEEPS_TO_YIELD || now < history.no_yield_until) return persists;
  if (backoff->yields == MAX_YIELDS && !persists) return false;
  if (backoff->yields == 0) add_relaxed(&activity, 1);
  backoff->yields += backoff->yields < MAX_YIELDS;
  yield(now);
  return true;
}

// ---- A wait.

static void count_wait(const xrt_backoff_style* style) {
  unsigned before = history.waits;
  history.waits += style->weight;
  if (before % (WAITS_PER_ACTIVITY * ACTIVITY_PER_UPDATE) >= style->weight) return;
  add_relaxed(&activity, ACTIVITY_PER_UPDATE);
  if (before % WAITS_PER_PROCESSOR_COUNT < style->weight) {
    history.is_multiprocessor = xrt_thread_processors() > 1;
  }
}

// At once, then a little later, and then too seldom to show in the tail of the latency.
static bool is_time_to_persist(uint16_t chances) {
  enum { SECOND_TRY = 8, THIRD_TRY = 64, LATER_TRIES = 512 };
  return chances == SECOND_TRY || chances == THIRD_TRY || chances % LATER_TRIES == 0;
}

static void learn_from_last_wait(void) {
  // A coroutine that gives up spinning leaves the rest of its wait to its scheduler.
  if (history.has_given_up && !history.has_yielded && !history.has_slept) return;
  if (!history.has_slept) {
    history.long_sleeps = 0;
    if (history.has_persisted) history.vain_persists = 0;
  }
  history.persists = history.has_woken_a_sleeper && history.is_multiprocessor &&
                     history.sleeps_often && is_time_to_persist(history.vain_persists++);
  bool spin_failed = history.has_yielded || (history.has_slept && history.failed_spins);
  history.failed_spins = spin_failed && history.is_multiprocessor ? history.failed_spins + 1 : 0;
  history.has_persisted = history.has_yielded = history.has_slept = history.has_woken_a_sleeper =
      false;
}

static void plan(xrt_backoff* backoff) {
  learn_from_last_wait();
  uint8_t failed = history.failed_spins;
  backoff->skips_spinning = failed > 1 && failed % WAITS_PER_SPIN_TRIAL != 0;
  backoff->skips_yielding |= failed >= WAITS_PER_SPIN_TRIAL && is_zero_or_power_of_two(failed);
}

static bool step(xrt_backoff* backoff, const xrt_backoff_style* style, bool may_persist) {
  history.checked_at = 0;
  if (history.is_multiprocessor && !backoff->skips_spinning && backoff->spun < style->spin_time) {
    spin(backoff, style);
    return true;
  }
  return style->yields && !backoff->skips_yielding && yield_or_persist(backoff, may_persist);
}

XRT_COLD bool xrt_backoff_step(xrt_backoff* backoff, const xrt_backoff_style* style) {
  // In a simulation no peer runs meanwhile, and the number of checks must not depend on real time.
  if (xrt_self.virtual_clock) return false;
  bool learns = !style->ignores_history;
  if (learns && history.is_asleep) return false;
  if (!backoff->has_begun) {
    backoff->has_begun = true;
    count_wait(style);
    if (learns) plan(backoff);
  }
  bool persists = learns && history.persists;
  bool goes_on = (!learns || persists || !messages_are_rare()) && step(backoff, style, persists);
  if (learns) history.has_given_up = !goes_on;
  return goes_on;
}

// ---- Sleeping.

XRT_COLD int64_t xrt_backoff_begin_sleep(void) {
  if (history.is_asleep) return XRT_INNER_SLEEP;
  history.is_asleep = true;
  return xrt_clock_now();
}

XRT_COLD void xrt_backoff_end_sleep(const xrt_backoff* backoff, int64_t since) {
  if (since == XRT_INNER_SLEEP) return;
  int64_t now = xrt_clock_now();
  int64_t messages = backoff->ahead + 1;
  if (history.woke_at == 0) history.woke_at = since;
  history.is_asleep = false;
  history.has_slept = true;
  bool is_long = now - since >= LONG_SLEEP * messages;
  history.long_sleeps = is_long ? history.long_sleeps + !messages_are_rare() : 0;
  if (now - history.woke_at < QUICK_SLEEP * messages) {
    history.quick_sleeps += history.quick_sleeps < MAX_QUICK_SLEEPS;
  } else if (now - since >= QUICK_SLEEP * messages) {
    history.quick_sleeps /= 2;
  }
  history.sleeps_often = now - history.woke_at < LONG_SLEEP * messages;
  history.woke_at = now;
}

void xrt_backoff_report_wake(void) { history.has_woken_a_sleeper = true; }
