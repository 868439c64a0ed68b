// The client's end: a race of attempts to connect, one for each address. Nobody else knows their
// sockets until one has won, so their system calls need no pins.

#include <string.h>

#include "xrt/cancel/internal/token.h"
#include "xrt/net/internal/call.h"
#include "xrt/net/internal/readiness.h"
#include "xrt/net/internal/resolve.h"
#include "xrt/platform/internal/socket.h"
#include "xrt/platform/internal/thread_start.h"

enum { STAGGER_MS = 250 };  // RFC 8305's Connection Attempt Delay.

typedef struct {
  const char* text;  // For a dump.
  xrt_socket_kind kind;
  const xrt_address *next, *end;  // The addresses that are yet to be tried.
  xdeadline next_at;              // When the next is due: 0 for at once.

  // The attempts that are under way, oldest first.
  xsocket* sockets[XRT_MAX_WAITED_SOCKETS];
  const xrt_address* addresses[XRT_MAX_WAITED_SOCKETS];
  size_t count;

  xsocket* winner;
  int error;  // The failure to report, or 0.
  const char* failed_step;
} race;

// A machine without IPv6 fails every such address in this way, which says nothing about the server.
static bool is_missing_route(int error) {
  return error == EAFNOSUPPORT || error == EADDRNOTAVAIL || error == ENETUNREACH;
}

static void note_failure(race* self, int error, const char* step) {
  self->next_at = 0;
  if (self->error && (!is_missing_route(self->error) || is_missing_route(error))) return;
  self->error = error;
  self->failed_step = step;
}

static xsocket* take_attempt(race* self, size_t index) {
  xsocket* socket = self->sockets[index];
  for (self->count--; index < self->count; index++) {
    self->sockets[index] = self->sockets[index + 1];
    self->addresses[index] = self->addresses[index + 1];
  }
  return socket;
}

// When nobody listens on a port of this machine, the system may pick that very port for the client,
// and TCP then connects the socket to itself.
static bool is_own_peer(const xsocket* socket) {
  char peer[XRT_NET_ADDRESS_SIZE];
  xrt_address address = xrt_socket_peer_address(socket->shared.handle);
  xrt_address_format(&address, peer, sizeof peer);
  return is_tcp_connection(socket) && strcmp(socket->local, peer) == 0;
}

static void finish_attempt(race* self, xsocket* socket, xrt_attempt outcome) {
  if (outcome == XRT_SUCCEEDED) xrt_net_report_connected(socket);
  if (outcome == XRT_SUCCEEDED && !is_own_peer(socket)) {
    self->winner = socket;
    return;
  }
  note_failure(self, outcome == XRT_SUCCEEDED ? ECONNREFUSED : errno, "connect");
  xrtNetDestroy(socket);
}

typedef enum { TRIED, BACKLOG_IS_FULL, OUT_OF_MEMORY } start_result;

static start_result start_attempt(race* self) {
  const xrt_address* address = self->next;
  xrt_family family = xrt_address_family(address);
  xsocket* socket = xrt_net_allocate();
  if (!socket) return OUT_OF_MEMORY;
  if (self->count == XRT_MAX_WAITED_SOCKETS) xrtNetDestroy(take_attempt(self, 0));
  xrt_handle handle;
  if (!xrt_socket_open(family, self->kind, &handle)) {
    note_failure(self, errno, "socket");
    xrt_net_discard(socket);
    self->next++;
    return TRIED;
  }
  xrt_attempt outcome = xrt_socket_connect(handle, address->storage, address->size);
  int error = errno;
  xrt_net_init(socket, handle, self->kind, address);
  errno = error;
  if (outcome == XRT_FAILED && error == EAGAIN && family == XRT_UNIX) {
    xrtNetDestroy(socket);
    return BACKLOG_IS_FULL;
  }
  self->next++;
  if (outcome == XRT_ADVANCED) {
    self->next_at = xrt_deadline_after(STAGGER_MS);
    self->sockets[self->count] = socket;
    self->addresses[self->count++] = address;
  } else {
    finish_attempt(self, socket, outcome);
  }
  return TRIED;
}

static void look_at_attempts(race* self) {
  for (size_t i = 0; i < self->count && !self->winner;) {
    const xrt_address* address = self->addresses[i];
    xrt_attempt outcome =
        xrt_socket_finish_connect(self->sockets[i]->shared.handle, address->storage, address->size);
    if (outcome == XRT_WOULD_BLOCK) {
      i++;
    } else {
      finish_attempt(self, take_attempt(self, i), outcome);
    }
  }
}

static bool is_next_due(const race* self) {
  return self->next != self->end && (self->next_at == 0 || self->next_at <= xrt_now());
}

static void describe(const void* subject, xrt_writer* out) {
  out->print(out, "dial ");
  out->print_name(out, ((const race*)subject)->text);
}

// With no attempt under way it is a Unix socket's backlog that is awaited, and no event tells when
// that has room. Returns false with the last error set.
static bool wait_for_news(race* self, xrt_limit limit, xrt_caller caller) {
  xrt_wait_list list = {0};
  xrt_readiness awaited = {.sockets = self->sockets,
                           .count = self->count,
                           .interest = XRT_WRITE,
                           .list = &list,
                           .describe = describe,
                           .subject = self};
  if (self->count == 0) {
    xrt_readiness_pause(&awaited, limit, caller);
    return true;
  }
  if (self->next != self->end && self->next_at < limit.value) limit = limit_until(self->next_at);
  return xrt_readiness_wait(&awaited, limit, caller) != XWAIT_ERROR;
}

static xwaitresult run_race(race* self, xrt_limit limit, xrt_caller caller) {
  for (;;) {
    if (caller_is_cancelled(caller)) return XWAIT_CANCELLED;
    bool is_late = limit_passed(&limit);  // First, so that what came in time is still seen.
    look_at_attempts(self);
    start_result outcome = TRIED;
    while (!self->winner && outcome == TRIED && is_next_due(self)) {
      outcome = start_attempt(self);
      look_at_attempts(self);
    }
    if (self->winner) return XWAIT_OK;
    if (outcome == OUT_OF_MEMORY) return XWAIT_ERROR;
    if (self->count == 0 && self->next == self->end) {
      fail_io(self->error, self->failed_step);
      return XWAIT_ERROR;
    }
    if (is_late) return XWAIT_TIMEOUT;
    if (!wait_for_news(self, limit, caller)) return XWAIT_ERROR;
  }
}

static xwaitresult dial_as(xrt_socket_kind kind, const char* address, xsocket** out,
                           xdeadline deadline, xcancel* token) {
  if (!check_pointers(out)) return XWAIT_ERROR;
  *out = NULL;
  xrt_candidates found;
  xwaitresult result = xrt_resolve_remote(&found, address, kind, deadline, token);
  if (result != XWAIT_OK) return result;

  race self = {
      .text = address, .kind = kind, .next = found.addresses, .end = found.addresses + found.count};
  xrt_caller caller = any_caller_with(token);
  int cancellation = caller_is_coroutine(caller) ? 0 : xrt_thread_defer_cancellation();
  result = run_race(&self, limit_until(deadline), caller);
  if (!caller_is_coroutine(caller)) xrt_thread_restore_cancellation(cancellation);
  while (self.count) xrtNetDestroy(self.sockets[--self.count]);
  xrt_candidates_free(&found);
  *out = self.winner;
  xrt_net_yield_if_due(limit_until(deadline));
  return result;
}

bool xrtNetCheckAddress(const char* address) {
  xrt_endpoint endpoint;
  return parse_or_fail(&endpoint, address);
}

xwaitresult xrtNetDial(const char* address, xsocket** out, xdeadline deadline, xcancel* token) {
  return dial_as(XRT_STREAM_SOCKET, address, out, deadline, token);
}

xwaitresult xrtNetDialUdp(const char* address, xsocket** out, xdeadline deadline, xcancel* token) {
  return dial_as(XRT_DATAGRAM_SOCKET, address, out, deadline, token);
}
