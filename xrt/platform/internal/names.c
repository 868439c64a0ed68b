#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/names.h"

#include <stdio.h>
#include <string.h>

#include "xrt/platform/internal/system_sockets.h"

#ifndef EAI_SYSTEM
#define EAI_SYSTEM (-1)  // Winsock never gives this.
#endif

static xrt_lookup failed(int code, int error) {
  // A resolver that cannot open its files may report that as a name that it does not know.
  if (code == EAI_SYSTEM || error == EMFILE || error == ENFILE) {
    return (xrt_lookup){.failure = "resolve the name (getaddrinfo)", .error = error};
  }
  switch (code) {
    case EAI_MEMORY:
      return failed(EAI_SYSTEM, ENOMEM);
    case EAI_AGAIN:
      return failed(EAI_SYSTEM, EAGAIN);
    case EAI_FAIL:
      return (xrt_lookup){.failure = "resolve the name (getaddrinfo): the name server has failed"};
    default:
      return (xrt_lookup){.failure = "resolve the name (getaddrinfo): no such host"};
  }
}

// It does not ask for AI_ADDRCONFIG, with which a machine that has only loopback knows no name.
xrt_lookup xrt_lookup_host(const char* host, uint16_t port, bool for_datagrams) {
  char service[sizeof "65535"];
  snprintf(service, sizeof service, "%d", port);
  struct addrinfo* answers;
  struct addrinfo hints = {.ai_flags = AI_NUMERICSERV,
                           .ai_family = AF_UNSPEC,
                           .ai_socktype = for_datagrams ? SOCK_DGRAM : SOCK_STREAM};
  xrt_sockets_start();
  errno = 0;
  int code = getaddrinfo(host, service, &hints, &answers);
  return code == 0 ? (xrt_lookup){.answers = answers} : failed(code, errno);
}

size_t xrt_lookup_read(const xrt_lookup* lookup, xrt_address* addresses, size_t most) {
  size_t count = 0;
  for (const struct addrinfo* each = lookup->answers; each; each = each->ai_next, count++) {
    if (count >= most) continue;
    addresses[count] = (xrt_address){.size = (uint32_t)each->ai_addrlen};
    memcpy(addresses[count].storage, each->ai_addr, each->ai_addrlen);
  }
  return count;
}

void xrt_lookup_free(xrt_lookup* lookup) {
  if (lookup->answers) freeaddrinfo(lookup->answers);
}
