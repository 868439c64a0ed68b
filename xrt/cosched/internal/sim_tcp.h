// TCP over loopback in a simulation.
//
// Other local descriptors are ready as soon as the other end's system call returns. TCP holds small
// writes back until an acknowledgement comes, and delays those, on timers that run in real time. So
// in a simulation both delays are switched off, and sim.c is told when to allow for what is left.

#ifndef XRT_COSCHED_INTERNAL_SIM_TCP_H_
#define XRT_COSCHED_INTERNAL_SIM_TCP_H_

#include "xrt/cosched/internal/reactor.h"

// Before a write to `fd`.
void xrt_sim_tcp_send_at_once(int fd);

// After an accept, which makes room in a backlog.
void xrt_sim_tcp_report_accept(void);

// xrt_reactor_wait() for a simulation.
xwaitresult xrt_sim_tcp_wait(xrt_fd_call* call, bool on_timer);

#endif  // XRT_COSCHED_INTERNAL_SIM_TCP_H_
