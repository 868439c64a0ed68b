// Parsing an address as users write it. xrt/net/net.h lists the forms.

#ifndef XRT_NET_INTERNAL_ENDPOINT_H_
#define XRT_NET_INTERNAL_ENDPOINT_H_

#include "xrt/platform/internal/address.h"

enum { XRT_LONGEST_NAME = 253 };  // The DNS's limit, which a final dot does not count towards.

typedef enum { XRT_NUMERIC_OR_PATH, XRT_NAMED_HOST, XRT_NO_HOST } xrt_endpoint_form;

typedef struct {
  xrt_endpoint_form form;
  xrt_address address;              // For XRT_NUMERIC_OR_PATH.
  char name[XRT_LONGEST_NAME + 2];  // For XRT_NAMED_HOST.
  uint16_t port;
} xrt_endpoint;

// Returns NULL, or a literal that says what is wrong with `text`. It reads no further than the
// longest address goes.
const char* xrt_endpoint_parse(xrt_endpoint* endpoint, const char* text);

#endif  // XRT_NET_INTERNAL_ENDPOINT_H_
