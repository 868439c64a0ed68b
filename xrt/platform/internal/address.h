// Making addresses from numbers and paths, and writing them as text. Nothing here looks up a host.

#ifndef XRT_PLATFORM_INTERNAL_ADDRESS_H_
#define XRT_PLATFORM_INTERNAL_ADDRESS_H_

#include <stdbool.h>
#include <stddef.h>

#include "xrt/platform/internal/io.h"

typedef enum { XRT_IPV4, XRT_IPV6, XRT_UNIX, XRT_OTHER_FAMILY } xrt_family;

// From four decimal numbers with dots between them. Returns false for any other text.
bool xrt_address_from_ipv4(xrt_address* address, const char* text, uint16_t port);

// From the text without brackets and zone. One that stands for an IPv4 address becomes that.
bool xrt_address_from_ipv6(xrt_address* address, const char* text, uint32_t zone, uint16_t port);

// The zone of a network interface, or 0 if there is none of that name.
uint32_t xrt_zone_of_interface(const char* name);

// A path that begins with @ is a name in Linux's abstract namespace. Returns false if it is too
// long.
bool xrt_address_from_path(xrt_address* address, const char* path);

// An IPv4 address in the form that an IPv6 socket takes.
xrt_address xrt_address_as_ipv6(const xrt_address* ipv4);

xrt_family xrt_address_family(const xrt_address* address);

// Its AF_ constant.
int xrt_domain_of(xrt_family family);

// 0 unless it is an IP address.
uint16_t xrt_address_port(const xrt_address* address);

// Writes "1.2.3.4:80", "[::1]:80", "[fe80::1%2]:80" or "unix:PATH", and "" for any other family.
// An IPv4 address in the form for IPv6 is written as IPv4.
void xrt_address_format(const xrt_address* address, char* text, size_t size);

#endif  // XRT_PLATFORM_INTERNAL_ADDRESS_H_
