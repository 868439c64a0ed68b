// TCP over loopback in a simulation.
//
// Other local descriptors are ready as soon as the other end's system call returns. TCP holds small
// writes back until an acknowledgement comes, and delays those, on timers that run in real time. So
// in a simulation both delays are switched off, and sim.c is told when to allow for what is left.

#ifndef XRT_COSCHED_INTERNAL_SIM_TCP_H_
#define XRT_COSCHED_INTERNAL_SIM_TCP_H_

#include "xrt/cosched/internal/reactor.h"

// Before a write to `handle`.
void xrt_sim_tcp_send_at_once(xrt_handle handle);

// After anything else that the peer will notice, by any thread or coroutine.
XRT_INLINE void sim_tcp_report_send(void) {
  if (xrt_running_sched) xrt_running_sched->simulation.tcp.has_sent = true;
}

// After an accept, which makes room in a backlog.
void xrt_sim_tcp_report_accept(void);

// These two enclose any wait for a descriptor, and do nothing unless it is a simulation's for TCP.
typedef enum { XRT_TCP_NO_WAIT, XRT_TCP_TRANSFER_WAIT, XRT_TCP_CONNECT_WAIT } xrt_tcp_wait;
xrt_tcp_wait xrt_sim_tcp_begin_wait(xrt_handle handle, xrt_interest interest);
void xrt_sim_tcp_end_wait(xrt_tcp_wait wait);

#endif  // XRT_COSCHED_INTERNAL_SIM_TCP_H_
