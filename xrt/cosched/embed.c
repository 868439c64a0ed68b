#include "xrt/cosched/embed.h"

#include "xrt/cosched/internal/reactor.h"

#ifdef XRT_FEATURE_COROUTINE_EMBED

int xrtCoSchedFd(xcosched* sched) {
  if (!check_owner(sched)) return -1;
  int fd;
  if (!is_simulated(sched)) return xrt_reactor_share(sched, &fd) ? fd : -1;
  fail(XERR_STATE, "a simulation's clock cannot drive a real event loop");
  return -1;
}

#endif  // XRT_FEATURE_COROUTINE_EMBED
