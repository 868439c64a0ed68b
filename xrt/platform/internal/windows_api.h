// <windows.h>, for the Windows back ends: that of Windows 10, whatever a user's flags ask for.

#ifndef XRT_PLATFORM_INTERNAL_WINDOWS_API_H_
#define XRT_PLATFORM_INTERNAL_WINDOWS_API_H_

#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0A00
#undef NTDDI_VERSION
#undef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN  // Leaves out the old <winsock.h>, which clashes with <winsock2.h>.

#include <windows.h>

#endif  // XRT_PLATFORM_INTERNAL_WINDOWS_API_H_
