#include "xrt/cosched/internal/sim_tcp.h"

#include "xrt/platform/internal/socket.h"

void xrt_sim_tcp_send_at_once(xrt_handle handle) {
  if (xrt_socket_send_at_once(handle)) xrt_running_sched->simulation.tcp.has_sent = true;
}

void xrt_sim_tcp_report_accept(void) { xrt_running_sched->simulation.tcp.has_accepted = true; }

xrt_tcp_wait xrt_sim_tcp_begin_wait(xrt_handle handle, xrt_interest interest) {
  // Acknowledging now releases what the peer holds back, however that was written.
  if (!is_simulated(xrt_running_sched) || !xrt_socket_acknowledge_at_once(handle)) {
    return XRT_TCP_NO_WAIT;
  }
  xrt_simulated_tcp* tcp = &xrt_running_sched->simulation.tcp;
  bool is_connect = interest == XRT_WRITE && !xrt_socket_has_peer(handle);
  tcp->has_sent = true;
  tcp->waits++;
  tcp->connects += is_connect;
  return is_connect ? XRT_TCP_CONNECT_WAIT : XRT_TCP_TRANSFER_WAIT;
}

void xrt_sim_tcp_end_wait(xrt_tcp_wait wait) {
  xrt_simulated_tcp* tcp = &xrt_running_sched->simulation.tcp;
  tcp->waits -= wait != XRT_TCP_NO_WAIT;
  tcp->connects -= wait == XRT_TCP_CONNECT_WAIT;
}
