// The monotonic clock. All times in the platform layer are nanoseconds on it.

#ifndef XRT_PLATFORM_INTERNAL_CLOCK_H_
#define XRT_PLATFORM_INTERNAL_CLOCK_H_

#include <stdbool.h>
#include <stdint.h>

#define XRT_MICROSECOND INT64_C(1000)
#define XRT_MILLISECOND INT64_C(1000000)
#define XRT_SECOND INT64_C(1000000000)

// The deadline that never passes.
#define XRT_NEVER INT64_MAX

// Whether a timeout can be as short as microseconds. Windows' last until its next timer tick.
#ifdef _WIN32
#define XRT_HAS_SHORT_TIMEOUTS false
#else
#define XRT_HAS_SHORT_TIMEOUTS true
#endif

// The real time, also inside a simulation. Always above 0.
int64_t xrt_clock_now(void);

// Whether that has reached `deadline`. It is several times as quick for one that is far away.
bool xrt_clock_has_reached(int64_t deadline);

#endif  // XRT_PLATFORM_INTERNAL_CLOCK_H_
