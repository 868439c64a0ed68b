// A wait spins, then yields, then sleeps. Spinning catches a peer that is running on another
// processor, and yielding one that is queued on this one; either saves the tens of microseconds
// that a sleep costs. Each can also do harm, so each thread gives it up while it does not pay:
//
//  * Spinning burns time when messages are far apart. After two long sleeps in a row a thread goes
//    straight to sleep, until a wait is short again.
//  * A yield may hand a whole time slice to a thread that is no peer, or is busy computing, whereas
//    a sleeper would be woken ahead of it. But slow yields are harmless when there are simply more
//    threads than processors. A counter of activity tells the two apart: it goes up whenever this
//    process's threads wait for each other, and a slow yield during which it stood still was
//    wasted. Wasted yields that come close together ban yielding, for up to a second.
//  * Two peers can get stuck waking each other, if a wake-up takes longer than they are willing to
//    wait. So a thread that has just woken a sleeper persists for longer, less and less often if
//    that does not help.
//  * A thread whose waits keep ending in a yield shares a processor with its peer. It mostly skips
//    the spinning, and now and then sleeps: a wake-up is the kernel's occasion to find it an idle
//    one.

#include "xrt/wait/internal/backoff.h"

#include "xrt/platform/internal/atomics.h"
#include "xrt/platform/internal/clock.h"
#include "xrt/platform/internal/thread.h"
#include "xrt/wait/internal/self.h"

#define PERSISTENCE (100 * XRT_MICROSECOND)
#define LONG_SLEEP (200 * XRT_MICROSECOND)
#define SLOW_YIELD (500 * XRT_MICROSECOND)
#define CLOSE_TOGETHER (20 * XRT_MILLISECOND)
#define LONGEST_BAN XRT_SECOND

enum {
  MAX_YIELDS = 16,
  LONG_SLEEPS_TO_STOP_SPINNING = 2,
  WAITS_PER_SPIN_TRIAL = 8,  // Once spinning has stopped working.
  WAITS_PER_ACTIVITY = 32,
  WAITS_PER_PROCESSOR_COUNT = 4096,
  BAN_DOUBLINGS_PER_LEVEL = 4,
  MAX_BAN_LEVEL = 3,
};

// What the thread has learned from its earlier waits. The counts wrap.
static _Thread_local struct {
  int64_t no_yield_until;
  uint16_t waits;
  uint8_t ban_level;
  uint8_t sleeps;          // Waits in a row that ended in one.
  uint8_t long_sleeps;     // The same, for long ones.
  uint8_t failed_spins;    // Waits in a row that spinning did not see out, from one that yielded.
  bool is_multiprocessor;  // Another processor may be running a peer.
  bool has_yielded;        // Since its last wait began, as are the next two.
  bool has_slept;
  bool has_woken_a_sleeper;
} history XRT_TLS_MODEL;

// Relaxed: a stale value only makes for a worse guess.
static _Alignas(XRT_CACHE_LINE) _Atomic uint32_t activity;

static void count_wait(const xrt_backoff_style* style) {
  unsigned before = history.waits;
  history.waits += style->weight;
  if (before % WAITS_PER_PROCESSOR_COUNT < style->weight) {
    history.is_multiprocessor = xrt_thread_processors() > 1;
  }
  if (before % WAITS_PER_ACTIVITY < style->weight) add_relaxed(&activity, 1);
}

static bool messages_are_rare(void) { return history.long_sleeps >= LONG_SLEEPS_TO_STOP_SPINNING; }

static void spin_until(int64_t end) {
  do {
    cpu_relax();
  } while (xrt_clock_now() < end);
}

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

static bool is_zero_or_power_of_two(uint8_t count) { return (count & (count - 1)) == 0; }

// Learns from how the last wait ended, and decides what this one will skip.
static void plan(xrt_backoff* backoff) {
  if (!history.has_slept) history.sleeps = history.long_sleeps = 0;
  backoff->persists = history.has_woken_a_sleeper && history.is_multiprocessor &&
                      is_zero_or_power_of_two(history.sleeps);
  bool spin_failed = history.has_yielded || (history.has_slept && history.failed_spins);
  history.failed_spins = spin_failed && history.is_multiprocessor ? history.failed_spins + 1 : 0;
  uint8_t failed = history.failed_spins;
  backoff->skips_spinning = failed > 1 && failed % WAITS_PER_SPIN_TRIAL != 0;
  backoff->skips_yielding = failed >= WAITS_PER_SPIN_TRIAL && is_zero_or_power_of_two(failed);
  history.has_yielded = history.has_slept = history.has_woken_a_sleeper = false;
}

XRT_COLD bool xrt_backoff_step(xrt_backoff* backoff, const xrt_backoff_style* style) {
  // In a simulation no peer runs meanwhile, and the number of checks must not depend on real time.
  if (xrt_self.virtual_clock) return false;
  if (!backoff->begun) {
    backoff->begun = true;
    count_wait(style);
    if (!style->ignores_history) plan(backoff);
  }
  if (messages_are_rare() && !backoff->persists && !style->ignores_history) return false;

  bool spins = history.is_multiprocessor && !backoff->skips_spinning;
  if (spins && backoff->quick_checks < style->quick_checks) {
    backoff->quick_checks++;
    cpu_relax();
    return true;
  }
  int64_t now = xrt_clock_now();
  if (backoff->since == 0) backoff->since = now;
  int64_t spent = now - backoff->since;
  if (spins && spent < style->spin_time) {
    if (style->interval) {
      spin_until(now + style->interval + (style->interval_grows ? spent : 0));
    } else {
      cpu_relax();
    }
    return true;
  }

  if (!style->yields || backoff->skips_yielding) return false;
  bool persists = backoff->persists && spent < PERSISTENCE;
  if (now < history.no_yield_until) return persists;
  if (backoff->yields >= MAX_YIELDS && !persists) return false;
  if (backoff->yields++ == 0) add_relaxed(&activity, 1);
  yield(now);
  return true;
}

bool xrt_backoff_spinning_pays(void) { return history.is_multiprocessor && !messages_are_rare(); }

XRT_COLD void xrt_backoff_pause(int64_t nanoseconds, const xrt_backoff_style* style) {
  count_wait(style);
  if (xrt_backoff_spinning_pays()) spin_until(xrt_clock_now() + nanoseconds);
}

XRT_COLD void xrt_backoff_report_sleep(int64_t since) {
  history.has_slept = true;
  history.sleeps++;
  bool is_long = xrt_clock_now() - since >= LONG_SLEEP;
  history.long_sleeps = is_long ? history.long_sleeps + !messages_are_rare() : 0;
}

void xrt_backoff_report_wake(void) { history.has_woken_a_sleeper = true; }
