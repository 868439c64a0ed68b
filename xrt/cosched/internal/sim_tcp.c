#undef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE

#include "xrt/cosched/internal/sim_tcp.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

// Fails unless `fd` is a TCP socket.
static bool switch_on(int fd, int option) {
  return setsockopt(fd, IPPROTO_TCP, option, &(int){1}, sizeof(int)) == 0;
}

void xrt_sim_tcp_send_at_once(int fd) {
  if (switch_on(fd, TCP_NODELAY)) xrt_self.sched->simulation.tcp.has_sent = true;
}

void xrt_sim_tcp_note_accept(void) { xrt_self.sched->simulation.tcp.has_accepted = true; }

static bool has_peer(int fd) {
  struct sockaddr_storage peer;
  return getpeername(fd, (struct sockaddr*)&peer, &(socklen_t){sizeof peer}) == 0;
}

xwaitresult xrt_sim_tcp_wait(xrt_fd_call* call, bool nap) {
  // Acknowledging now releases what the peer holds back, however that was written.
  if (!switch_on(call->fd, TCP_QUICKACK)) return xrt_reactor_wait(call, nap);
  xrt_simulated_tcp* tcp = &xrt_self.sched->simulation.tcp;
  size_t is_connect = call->interest == XRT_WRITE && !has_peer(call->fd);
  tcp->has_sent = true;
  tcp->waits++;
  tcp->connects += is_connect;
  xwaitresult result = xrt_reactor_wait(call, nap);
  tcp->connects -= is_connect;
  tcp->waits--;
  return result;
}
