// From an address as users write it to the ones that the system takes, in the order to try them.

#ifndef XRT_NET_INTERNAL_RESOLVE_H_
#define XRT_NET_INTERNAL_RESOLVE_H_

#include "xrt/cancel/cancel.h"
#include "xrt/net/internal/endpoint.h"
#include "xrt/platform/internal/socket_setup.h"
#include "xrt/wait/internal/error.h"

// It points into itself, so it must not be copied.
typedef struct {
  xrt_address* addresses;  // At least one.
  size_t count;
  bool has_no_host;
  xrt_address few[2];
} xrt_candidates;

// Returns false with XERR_ARGUMENT.
XRT_INLINE bool parse_or_fail(xrt_endpoint* endpoint, const char* text) {
  const char* fault = text ? xrt_endpoint_parse(endpoint, text) : "the address is null";
  return !fault || fail(XERR_ARGUMENT, fault);
}

// For a listener or a UDP socket to bind. Nothing cancels it. Returns false with the last error
// set.
bool xrt_resolve_local(xrt_candidates* found, const char* text, xrt_socket_kind kind);

// For a socket to connect or send to. A malformed address comes first, and then the token.
xwaitresult xrt_resolve_remote(xrt_candidates* found, const char* text, xrt_socket_kind kind,
                               xdeadline deadline, xcancel* token);

// After either has succeeded. Leaves errno as it is.
void xrt_candidates_free(xrt_candidates* found);

#endif  // XRT_NET_INTERNAL_RESOLVE_H_
