// How a thread passes the time before it sleeps. This is policy only: any answer is correct.

#ifndef XRT_WAIT_INTERNAL_BACKOFF_H_
#define XRT_WAIT_INTERNAL_BACKOFF_H_

#include "xrt/platform/internal/base.h"

// How one kind of wait backs off, which depends on what its checks cost the peer. Times are in
// nanoseconds, because a pause instruction takes from 3 to 50 depending on the processor.
typedef struct {
  uint16_t spin_time;    // How long it spins, after the quick checks.
  uint8_t quick_checks;  // Those that are one pause apart, before the clock is read at all.
  uint8_t interval;      // Between the later checks.
  bool interval_grows;   // By the time spent so far.
  bool yields;           // After spinning.
  bool ignores_history;  // Its length says nothing of how far apart messages are, or the reverse.
  uint8_t weight;        // For how many messages it stands, as a sign of activity. At least 1.
} xrt_backoff_style;

enum { XRT_SPIN_TIME = 2000, XRT_QUICK_CHECKS = 8, XRT_CHECK_INTERVAL = 100 };

// For a word that is written once, to end the wait: checking it is free.
static const xrt_backoff_style XRT_BACKOFF_FOR_WAKE = {
    .spin_time = XRT_SPIN_TIME, .quick_checks = XRT_QUICK_CHECKS, .yields = true, .weight = 1};

// For another thread to finish a few instructions, as when it holds a lock.
static const xrt_backoff_style XRT_BACKOFF_FOR_HOLDER = {.spin_time = XRT_SPIN_TIME,
                                                         .quick_checks = XRT_QUICK_CHECKS,
                                                         .interval = XRT_CHECK_INTERVAL,
                                                         .interval_grows = true,
                                                         .yields = true,
                                                         .ignores_history = true,
                                                         .weight = 1};

// For a count that a peer keeps updating, which each check slows down. One such wait stands for
// many messages.
enum { XRT_MESSAGES_PER_WAIT = 8 };
static const xrt_backoff_style XRT_BACKOFF_FOR_COUNT = {.spin_time = XRT_SPIN_TIME,
                                                        .quick_checks = XRT_QUICK_CHECKS,
                                                        .interval = XRT_CHECK_INTERVAL,
                                                        .interval_grows = true,
                                                        .yields = true,
                                                        .weight = XRT_MESSAGES_PER_WAIT};

// For what will happen in a moment, or else not for a long time.
static const xrt_backoff_style XRT_BACKOFF_BRIEFLY = {
    .spin_time = XRT_SPIN_TIME / 2, .quick_checks = XRT_QUICK_CHECKS, .weight = 1};

// The progress of one wait. Starts as zeroes.
typedef struct {
  int64_t since;  // On the real clock.
  uint16_t quick_checks;
  uint16_t yields;
  bool begun;
  bool persists;
  bool skips_spinning;
  bool skips_yielding;
} xrt_backoff;

// Lets a little time pass and returns true, or returns false at once when it is time to sleep.
bool xrt_backoff_step(xrt_backoff* backoff, const xrt_backoff_style* style);

// Whether spinning is likely to see a wait out.
bool xrt_backoff_spinning_pays(void);

// Spins for `nanoseconds`, if spinning pays. It counts as a wait in that style.
void xrt_backoff_pause(int64_t nanoseconds, const xrt_backoff_style* style);

// Reports that the thread slept from `since`, on the real clock, until now.
void xrt_backoff_report_sleep(int64_t since);

// Reports that the thread has woken a sleeper.
void xrt_backoff_report_wake(void);

#endif  // XRT_WAIT_INTERNAL_BACKOFF_H_
