#include "xrt/net/internal/resolve.h"

#include "xrt/cancel/internal/token.h"
#include "xrt/platform/internal/names.h"
#include "xrt/task/offload.h"
#include "xrt/wait/internal/alloc.h"

// It is on the heap, since the caller may leave while the resolver is still at work.
typedef struct {
  xrt_endpoint endpoint;
  bool for_datagrams;
  xrt_lookup lookup;
} query;

static void* run_query(void* data) {
  query* self = data;
  self->lookup = xrt_lookup_host(self->endpoint.name, self->endpoint.port, self->for_datagrams);
  return NULL;
}

static void free_query(void* data, void* result, bool ran) {
  (void)result, (void)ran;
  xrt_lookup_free(&((query*)data)->lookup);
  xrt_free(data);
}

// A merge of the addresses of the `first` family with the others, each in the order that they have.
// With `in_turn` it takes one of each, as RFC 8305 says; otherwise all of that family come first.
static void put_in_order(const xrt_address* from, size_t count, xrt_family first, bool in_turn,
                         xrt_address* to) {
  size_t next[2] = {0, 0};  // Of the first family, and of the others.
  for (size_t taken = 0, side = 0; taken < count;) {
    while (next[side] < count && (xrt_address_family(&from[next[side]]) != first) != side) {
      next[side]++;
    }
    bool has_one = next[side] < count;
    if (has_one) to[taken++] = from[next[side]++];
    if (in_turn || !has_one) side = !side;
  }
}

// Only a connection can find out which family works. The other kinds agree on IPv4, so that a
// client meets a server of the same name.
static bool take_answers(xrt_candidates* found, const xrt_lookup* lookup, xrt_socket_kind kind) {
  size_t count = xrt_lookup_read(lookup, NULL, 0);
  if (count == 0) return fail_io(lookup->error, lookup->failure);
  xrt_address* ordered = xrt_alloc(2 * count * sizeof *ordered, "out of memory for addresses");
  if (!ordered) return false;
  xrt_address* given = ordered + count;
  xrt_lookup_read(lookup, given, count);
  bool in_turn = kind == XRT_STREAM_SOCKET;
  put_in_order(given, count, in_turn ? xrt_address_family(given) : XRT_IPV4, in_turn, ordered);
  found->addresses = ordered;
  found->count = count;
  return true;
}

static xwaitresult look_up(xrt_candidates* found, const xrt_endpoint* endpoint,
                           xrt_socket_kind kind, xdeadline deadline, xcancel* token) {
  query* self = xrt_alloc(sizeof *self, "out of memory to resolve a name");
  if (!self) return XWAIT_ERROR;
  *self = (query){.endpoint = *endpoint, .for_datagrams = kind == XRT_DATAGRAM_SOCKET};
  xwaitresult result = xrtOffload(run_query, self, NULL, free_query, deadline, token);
  if (result == XWAIT_TIMEOUT || result == XWAIT_CANCELLED) return result;
  if (result == XWAIT_OK && !take_answers(found, &self->lookup, kind)) result = XWAIT_ERROR;
  int saved = errno;
  free_query(self, NULL, true);
  errno = saved;
  return result;
}

// Also fills in `*found`, as far as the text alone goes.
static bool parse(xrt_candidates* found, xrt_endpoint* endpoint, const char* text,
                  xrt_socket_kind kind) {
  if (!parse_or_fail(endpoint, text)) return false;
  if (kind == XRT_DATAGRAM_SOCKET && xrt_address_family(&endpoint->address) == XRT_UNIX) {
    return fail(XERR_ARGUMENT, "UDP needs a host and a port, not a Unix socket's path");
  }
  found->has_no_host = endpoint->form == XRT_NO_HOST;
  found->addresses = found->few;
  found->count = found->has_no_host ? 2 : 1;
  found->few[0] = endpoint->address;
  return true;
}

bool xrt_resolve_local(xrt_candidates* found, const char* text, xrt_socket_kind kind) {
  xrt_endpoint endpoint;
  if (!parse(found, &endpoint, text, kind)) return false;
  if (found->has_no_host) {
    xrt_address_from_ipv6(&found->few[0], "::", 0, endpoint.port);
    xrt_address_from_ipv4(&found->few[1], "0.0.0.0", endpoint.port);
  }
  if (endpoint.form != XRT_NAMED_HOST) return true;
  bool is_coroutine = may_suspend(), was_shielded = is_coroutine && xrtCoShield(true);
  xwaitresult result = look_up(found, &endpoint, kind, XRT_DEADLINE_NEVER, NULL);
  if (is_coroutine) xrtCoShield(was_shielded);
  return result == XWAIT_OK;
}

xwaitresult xrt_resolve_remote(xrt_candidates* found, const char* text, xrt_socket_kind kind,
                               xdeadline deadline, xcancel* token) {
  xrt_endpoint endpoint;
  if (!parse(found, &endpoint, text, kind)) return XWAIT_ERROR;
  if (endpoint.form == XRT_NAMED_HOST) return look_up(found, &endpoint, kind, deadline, token);
  if (found->has_no_host) {
    xrt_address_from_ipv4(&found->few[0], "127.0.0.1", endpoint.port);
    xrt_address_from_ipv6(&found->few[1], "::1", 0, endpoint.port);
  }
  return caller_is_cancelled(any_caller_with(token)) ? XWAIT_CANCELLED : XWAIT_OK;
}

void xrt_candidates_free(xrt_candidates* found) {
  int saved = errno;
  if (found->addresses != found->few) xrt_free(found->addresses);
  errno = saved;
}
