// The process's one wake-up call that a signal handler may send, and one thread waits for. No call
// here changes errno or acts on a pthread_cancel().

#ifndef XRT_PLATFORM_INTERNAL_WAKEUP_H_
#define XRT_PLATFORM_INTERNAL_WAKEUP_H_

#include <stdint.h>

// Comes before the rest, and may be repeated, by one thread at a time. Returns 0, or an errno
// value.
int xrt_wakeup_open(void);

// For the child of a fork, which then has to open its own.
void xrt_wakeup_reset(void);

// Ends the present wait, or else the next. Async-signal-safe.
void xrt_wakeup_send(void);

// Returns at the deadline, or earlier. After a send, it sees what the sender did before that.
void xrt_wakeup_wait(int64_t deadline);

#endif  // XRT_PLATFORM_INTERNAL_WAKEUP_H_
