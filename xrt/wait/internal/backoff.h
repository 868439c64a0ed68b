// How a thread passes the time before it sleeps. This is policy only: any answer is correct.

#ifndef XRT_WAIT_INTERNAL_BACKOFF_H_
#define XRT_WAIT_INTERNAL_BACKOFF_H_

#include "xrt/platform/internal/base.h"

// How one kind of wait backs off, which depends on what its checks cost the peer. Times are in
// nanoseconds, because a pause instruction takes from 3 to 50 depending on the processor.
typedef struct {
  uint16_t spin_time;
  bool is_spaced;        // A check takes a cache line that the peer needs, so they are kept apart.
  bool yields;           // After spinning.
  bool ignores_history;  // Its length says nothing of how far apart messages are, or the reverse.
  uint8_t weight;        // For how many messages it stands, as a sign of activity. At least 1.
} xrt_backoff_style;

enum { XRT_SPIN_TIME = 2000 };

// For a word that is written once, to end the wait: checking it is free.
static const xrt_backoff_style XRT_BACKOFF_FOR_WAKE = {
    .spin_time = XRT_SPIN_TIME, .yields = true, .weight = 1};

// For another thread to finish a few instructions, as when it holds a lock.
static const xrt_backoff_style XRT_BACKOFF_FOR_HOLDER = {.spin_time = XRT_SPIN_TIME,
                                                         .is_spaced = true,
                                                         .yields = true,
                                                         .ignores_history = true,
                                                         .weight = 1};

// For a count that a peer keeps updating. One such wait stands for many messages.
enum { XRT_MESSAGES_PER_WAIT = 8 };
static const xrt_backoff_style XRT_BACKOFF_FOR_COUNT = {
    .spin_time = XRT_SPIN_TIME, .is_spaced = true, .yields = true, .weight = XRT_MESSAGES_PER_WAIT};

// For what will happen in a moment, or else not for a long time.
static const xrt_backoff_style XRT_BACKOFF_BRIEFLY = {
    .spin_time = XRT_SPIN_TIME / 2, .is_spaced = true, .weight = 1};

// The progress of one wait. Starts as zeroes, but for what the caller knows of the first three.
typedef struct {
  uint16_t lead;   // Nanoseconds that the peer should have for its work, before the first check.
  uint16_t ahead;  // How many waits will be served before this one.
  bool skips_yielding;
  bool skips_spinning;
  bool has_begun;
  uint8_t yields;
  uint32_t spun;   // For how many nanoseconds.
  uint32_t since;  // The low bits of the real clock when it had done its spinning, or 0.
} xrt_backoff;

// For trying less and less often what keeps failing. As the count wraps, it never stops trying.
XRT_INLINE bool is_zero_or_power_of_two(uint8_t count) { return (count & (count - 1)) == 0; }

// Lets a little time pass and returns true, or returns false at once when it is time to sleep.
bool xrt_backoff_step(xrt_backoff* backoff, const xrt_backoff_style* style);

// Sleeps for so many nanoseconds, or until `deadline` if that comes first. Nobody wakes it.
void xrt_backoff_nap(int64_t duration, int64_t deadline);

// Whether spinning is likely to see a wait out.
bool xrt_backoff_spinning_pays(void);

// Reports, right after a spaced step, that one check has found what another thread wrote.
void xrt_backoff_report_arrival(void);

// These two enclose a wait's sleep, and the second takes what the first has returned. A wait in
// between, such as a select's on its event, is part of that sleep and does not back off.
enum { XRT_INNER_SLEEP = -1 };
int64_t xrt_backoff_begin_sleep(void);
void xrt_backoff_end_sleep(const xrt_backoff* backoff, int64_t since);

// Reports that the thread has woken a sleeper.
void xrt_backoff_report_wake(void);

#endif  // XRT_WAIT_INTERNAL_BACKOFF_H_
