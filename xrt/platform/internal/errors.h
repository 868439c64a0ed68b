// The library reports every system's failures as errno values.

#ifndef XRT_PLATFORM_INTERNAL_ERRORS_H_
#define XRT_PLATFORM_INTERNAL_ERRORS_H_

#include <stddef.h>

// Writes what `code` means, as strerror() words it.
void xrt_describe_errno(int code, char* text, size_t size);

// Windows only: the errno value for a Winsock error. One that has no counterpart stays as it is,
// which is above 10,000 and so no errno value's number.
int xrt_errno_of_winsock(int error);

#endif  // XRT_PLATFORM_INTERNAL_ERRORS_H_
