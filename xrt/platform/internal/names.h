// Looking up a host's name.

#ifndef XRT_PLATFORM_INTERNAL_NAMES_H_
#define XRT_PLATFORM_INTERNAL_NAMES_H_

#include <stdbool.h>
#include <stddef.h>

#include "xrt/platform/internal/io.h"

typedef struct {
  void* answers;        // The system's list, or NULL if it has failed.
  const char* failure;  // Then a literal that says why,
  int error;            // and an errno value, or 0.
} xrt_lookup;

// Blocks for as long as the system's resolver takes.
xrt_lookup xrt_lookup_host(const char* host, uint16_t port, bool for_datagrams);

// Copies the first addresses, in the system's order of preference. Returns how many there are in
// all.
size_t xrt_lookup_read(const xrt_lookup* lookup, xrt_address* addresses, size_t most);

// All zeroes is fine.
void xrt_lookup_free(xrt_lookup* lookup);

#endif  // XRT_PLATFORM_INTERNAL_NAMES_H_
