#include "xrt/cosched/embed.h"

#include "xrt/cosched/internal/reactor.h"

int xrtCoSchedFd(xcosched* sched) {
  if (!check_owner(sched)) return -1;
  if (!is_simulated(sched)) return xrt_reactor_share(sched);
  fail(XERR_STATE, "a simulation's clock cannot drive a real event loop");
  return -1;
}
