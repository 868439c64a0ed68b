#include "xrt/platform/internal/back_end.h"
#include "xrt/platform/internal/clock.h"

#ifdef XRT_ON_WINDOWS

#include "xrt/platform/internal/windows_api.h"

int64_t xrt_clock_now(void) {
  LARGE_INTEGER ticks, rate;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&rate);
  // The rate is nearly always this one, which spares the divisions.
  const int64_t usual_rate = 10000000;
  if (rate.QuadPart == usual_rate) return ticks.QuadPart * (XRT_SECOND / usual_rate);
  return ticks.QuadPart / rate.QuadPart * XRT_SECOND +
         ticks.QuadPart % rate.QuadPart * XRT_SECOND / rate.QuadPart;
}

bool xrt_clock_has_reached(int64_t deadline) { return deadline <= xrt_clock_now(); }

#endif  // XRT_ON_WINDOWS
