#undef _GNU_SOURCE
#define _GNU_SOURCE

#include "xrt/platform/internal/address.h"

#include <stdio.h>
#include <string.h>

#include "xrt/platform/internal/system_sockets.h"

#ifdef XRT_USE_POSIX
#include <net/if.h>
#endif

// An address is copied into this, since C lets no storage be read through another struct's type.
typedef union {
  struct sockaddr any;
  struct sockaddr_in ipv4;
  struct sockaddr_in6 ipv6;
  struct sockaddr_un local;
} any_sockaddr;

// An IPv4 address is written for IPv6 as ::ffff:1.2.3.4.
static const unsigned char IPV4_PREFIX[12] = {[10] = 0xff, [11] = 0xff};

static xrt_address wrap(const void* sockaddr, size_t size) {
  xrt_address address = {.size = (uint32_t)size};
  memcpy(address.storage, sockaddr, size);
  return address;
}

static any_sockaddr unwrap(const xrt_address* address) {
  any_sockaddr copy;
  memset(&copy, 0, sizeof copy);
  memcpy(&copy, address->storage, address->size < sizeof copy ? address->size : sizeof copy);
  return copy;
}

static bool stands_for_ipv4(const struct sockaddr_in6* ipv6) {
  return memcmp(ipv6->sin6_addr.s6_addr, IPV4_PREFIX, sizeof IPV4_PREFIX) == 0;
}

static struct sockaddr_in ipv4_within(const struct sockaddr_in6* ipv6) {
  struct sockaddr_in ipv4 = {.sin_family = AF_INET, .sin_port = ipv6->sin6_port};
  memcpy(&ipv4.sin_addr, ipv6->sin6_addr.s6_addr + sizeof IPV4_PREFIX, sizeof ipv4.sin_addr);
  return ipv4;
}

bool xrt_address_from_ipv4(xrt_address* address, const char* text, uint16_t port) {
  struct sockaddr_in ipv4 = {.sin_family = AF_INET, .sin_port = htons(port)};
  if (inet_pton(AF_INET, text, &ipv4.sin_addr) != 1) return false;
  *address = wrap(&ipv4, sizeof ipv4);
  return true;
}

bool xrt_address_from_ipv6(xrt_address* address, const char* text, uint32_t zone, uint16_t port) {
  struct sockaddr_in6 ipv6 = {
      .sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_scope_id = zone};
  if (inet_pton(AF_INET6, text, &ipv6.sin6_addr) != 1) return false;
  struct sockaddr_in ipv4 = ipv4_within(&ipv6);
  *address = stands_for_ipv4(&ipv6) ? wrap(&ipv4, sizeof ipv4) : wrap(&ipv6, sizeof ipv6);
  return true;
}

uint32_t xrt_zone_of_interface(const char* name) {
#ifdef XRT_USE_POSIX
  return if_nametoindex(name);
#else
  (void)name;
  return 0;  // Windows writes zones as numbers.
#endif
}

bool xrt_address_from_path(xrt_address* address, const char* path) {
  struct sockaddr_un local = {.sun_family = AF_UNIX};
  size_t length = strlen(path);
  if (length >= sizeof local.sun_path) return false;
  memcpy(local.sun_path, path, length);
  // An abstract name begins with a zero byte, and does not end in one.
  bool is_abstract = path[0] == '@';
  if (is_abstract) local.sun_path[0] = 0;
  *address = wrap(&local, offsetof(struct sockaddr_un, sun_path) + length + !is_abstract);
  return true;
}

xrt_address xrt_address_as_ipv6(const xrt_address* ipv4) {
  struct sockaddr_in from = unwrap(ipv4).ipv4;
  struct sockaddr_in6 ipv6 = {.sin6_family = AF_INET6, .sin6_port = from.sin_port};
  memcpy(ipv6.sin6_addr.s6_addr, IPV4_PREFIX, sizeof IPV4_PREFIX);
  memcpy(ipv6.sin6_addr.s6_addr + sizeof IPV4_PREFIX, &from.sin_addr, sizeof from.sin_addr);
  return wrap(&ipv6, sizeof ipv6);
}

xrt_family xrt_address_family(const xrt_address* address) {
  switch (unwrap(address).any.sa_family) {
    case AF_INET:
      return XRT_IPV4;
    case AF_INET6:
      return XRT_IPV6;
    case AF_UNIX:
      return XRT_UNIX;
    default:
      return XRT_OTHER_FAMILY;
  }
}

int xrt_domain_of(xrt_family family) {
  static const int domains[] = {[XRT_IPV4] = AF_INET,
                                [XRT_IPV6] = AF_INET6,
                                [XRT_UNIX] = AF_UNIX,
                                [XRT_OTHER_FAMILY] = AF_UNSPEC};
  return domains[family];
}

uint16_t xrt_address_port(const xrt_address* address) {
  any_sockaddr each = unwrap(address);
  if (each.any.sa_family == AF_INET) return ntohs(each.ipv4.sin_port);
  return each.any.sa_family == AF_INET6 ? ntohs(each.ipv6.sin6_port) : 0;
}

static void format_ipv4(struct sockaddr_in ipv4, char* text, size_t size) {
  char host[INET_ADDRSTRLEN];
  inet_ntop(AF_INET, &ipv4.sin_addr, host, sizeof host);
  snprintf(text, size, "%s:%d", host, ntohs(ipv4.sin_port));
}

static void format_ipv6(const struct sockaddr_in6* ipv6, char* text, size_t size) {
  char host[INET6_ADDRSTRLEN];
  inet_ntop(AF_INET6, &ipv6->sin6_addr, host, sizeof host);
  if (ipv6->sin6_scope_id) {
    snprintf(text, size, "[%s%%%u]:%d", host, (unsigned)ipv6->sin6_scope_id,
             ntohs(ipv6->sin6_port));
  } else {
    snprintf(text, size, "[%s]:%d", host, ntohs(ipv6->sin6_port));
  }
}

// The path may fill its array, with no zero after it. A socket that was never bound has none.
static void format_path(const struct sockaddr_un* local, char* text, size_t size) {
  const char* path = local->sun_path;
  bool is_abstract = !path[0] && path[1];
  snprintf(text, size, "unix:%s%.*s", is_abstract ? "@" : "",
           (int)sizeof local->sun_path - is_abstract, path + is_abstract);
}

void xrt_address_format(const xrt_address* address, char* text, size_t size) {
  any_sockaddr each = unwrap(address);
  if (each.any.sa_family == AF_INET) {
    format_ipv4(each.ipv4, text, size);
  } else if (each.any.sa_family == AF_INET6 && stands_for_ipv4(&each.ipv6)) {
    format_ipv4(ipv4_within(&each.ipv6), text, size);
  } else if (each.any.sa_family == AF_INET6) {
    format_ipv6(&each.ipv6, text, size);
  } else if (each.any.sa_family == AF_UNIX) {
    format_path(&each.local, text, size);
  } else {
    text[0] = 0;
  }
}
