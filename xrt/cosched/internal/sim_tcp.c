#include "xrt/cosched/internal/sim_tcp.h"

#include "xrt/platform/internal/socket.h"

void xrt_sim_tcp_send_at_once(int fd) {
  if (xrt_socket_send_at_once(fd)) xrt_running_sched->simulation.tcp.has_sent = true;
}

void xrt_sim_tcp_report_accept(void) { xrt_running_sched->simulation.tcp.has_accepted = true; }

xwaitresult xrt_sim_tcp_wait(xrt_fd_call* call, bool on_timer) {
  // Acknowledging now releases what the peer holds back, however that was written.
  if (!xrt_socket_acknowledge_at_once(call->fd)) return xrt_reactor_wait(call, on_timer);
  xrt_simulated_tcp* tcp = &xrt_running_sched->simulation.tcp;
  size_t is_connect = call->interest == XRT_WRITE && !xrt_socket_has_peer(call->fd);
  tcp->has_sent = true;
  tcp->waits++;
  tcp->connects += is_connect;
  xwaitresult result = xrt_reactor_wait(call, on_timer);
  tcp->connects -= is_connect;
  tcp->waits--;
  return result;
}
