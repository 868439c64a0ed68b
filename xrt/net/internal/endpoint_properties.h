// What has to hold for any text at all that is given to the parser. The test and the fuzzer share
// it.

#ifndef XRT_NET_INTERNAL_ENDPOINT_PROPERTIES_H_
#define XRT_NET_INTERNAL_ENDPOINT_PROPERTIES_H_

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#endif

#include <cstring>
#include <string>

#include "xrt/net/net.h"

extern "C" {
#include "xrt/net/internal/endpoint.h"
}

namespace xrt_testing {

// The one spelling of what `endpoint` stands for.
inline std::string Canonical(const xrt_endpoint& endpoint) {
  if (endpoint.form != XRT_NUMERIC_OR_PATH)
    return endpoint.name + (":" + std::to_string(endpoint.port));
  char text[2 * XRT_NET_ADDRESS_SIZE];
  xrt_address_format(&endpoint.address, text, sizeof text);
  return text;
}

// Returns the property that `text` breaks, or null.
inline const char* BrokenProperty(const std::string& text) {
  xrt_endpoint parsed, again;
  if (const char* fault = xrt_endpoint_parse(&parsed, text.c_str())) {
    return *fault ? nullptr : "a refusal says why";
  }
  std::string canonical = Canonical(parsed);
  if (xrt_endpoint_parse(&again, canonical.c_str()) || again.form != parsed.form ||
      again.port != parsed.port || std::strcmp(again.name, parsed.name) != 0 ||
      again.address.size != parsed.address.size ||
      std::memcmp(again.address.storage, parsed.address.storage, parsed.address.size) != 0) {
    return "what is written parses to the same";
  }
  if (parsed.form == XRT_NUMERIC_OR_PATH && canonical.size() >= XRT_NET_ADDRESS_SIZE) {
    return "an address fits the public size";
  }
  if (text.rfind("unix:", 0) == 0) return canonical == text ? nullptr : "a path is kept as it is";

  size_t colon = text.rfind(':');
  if (std::stoul(text.substr(colon + 1)) != parsed.port) return "the port is the number at the end";
  if (parsed.form == XRT_NUMERIC_OR_PATH) {
    return xrt_address_port(&parsed.address) == parsed.port ? nullptr : "the address has that port";
  }
  if (text.substr(0, colon) != parsed.name) return "a name is kept as it is";
#ifdef _WIN32
  bool is_number = inet_addr(parsed.name) != INADDR_NONE;
#else
  in_addr number;
  bool is_number = inet_aton(parsed.name, &number);
#endif
  return is_number ? "no name is a number to the resolver" : nullptr;
}

}  // namespace xrt_testing

#endif  // XRT_NET_INTERNAL_ENDPOINT_PROPERTIES_H_
